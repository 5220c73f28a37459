#!/usr/bin/env bash
# Runs the project's checks, installing what they need.
#
#   hack/check.sh [CHECK...]
#
# With no argument it runs the checks in the list at the end of this file. CONTRIBUTING.md describes those, and the slow ones.
set -euo pipefail
cd "$(dirname "$0")/.."

readonly tags=e2e

check_build() {
  go build ./...
  go vet -tags "$tags" ./...
}

# This compares the files' contents instead of asking Git, so that it also works with uncommitted changes.
check_generated() {
  local before
  before=$(checksums)
  go generate ./...
  if ! diff <(echo "$before") <(checksums); then
    echo "go generate changed these files: commit them" >&2
    return 1
  fi
  go mod tidy -diff
}

checksums() { git ls-files -z --cached --others --exclude-standard -- input package internal/offline/composition | sort -z | xargs -0 cksum; }

check_lint() {
  hack/install-tools.sh lint
  # Each checkout has its own cache. A shared one would report findings in another checkout's files, ignoring their //nolint.
  GOLANGCI_LINT_CACHE=$PWD/bin/lint-cache bin/golangci-lint run --build-tags "$tags" ./...
  bin/actionlint .github/workflows/*.yml example/pull-request/preview.yml
}

check_api() { hack/api.sh check; }

check_alerts() {
  hack/install-tools.sh promtool
  bin/promtool test rules deploy/alerts_test.yaml
}

check_test() { go test ./...; }

check_simulation() {
  go test -count=1 ./test/simulation -run 'TestSimulation|TestPipelines' -seeds 240
  go test -count=1 ./internal/command/forecast -run TestTheForecastAgreesWithTheSimulation -seeds 24
}

check_mutations() { go test -count=1 -timeout 40m ./test/simulation -v -run TestEachBrokenRuleIsCaught -mutate -seeds 240; }

check_race() { go test -race -short . ./dispatch ./internal/{base/cache,engine,server/...,protocol/wire} ./versions/...; }

check_differential() {
  hack/install-tools.sh functions
  INCUMBENT=$PWD/bin/function-patch-and-transform go test -count=1 -timeout 30m ./versions/v1
  ENVIRONMENT_CONFIGS=$PWD/bin/function-environment-configs go test -count=1 ./internal/offline/envconfig
}

check_e2e() {
  hack/install-tools.sh crossplane cluster functions prometheus release python
  # The scenarios mostly wait for Crossplane, so more of them can run at once than there are cores.
  local run=(go test -count=1 -timeout 40m -parallel 8 -tags "$tags" ./test/e2e) failed
  "${run[@]}" | tee bin/e2e.log && return
  # Crossplane's own caches and status writes can race with a test. So one that has failed gets a second run, which it must pass.
  failed=$(sed -n 's/^--- FAIL: \(\w*\).*/\1/p' bin/e2e.log | paste -sd '|')
  if [[ -z $failed ]] || grep -q '^panic:' bin/e2e.log; then
    return 1
  fi
  echo "Running again: $failed"
  "${run[@]}" -run "^($failed)\$"
}

check_old-core() {
  hack/install-tools.sh crossplane cluster functions old-core release
  for cache in false true; do
    go test -count=1 -timeout 40m -parallel 8 -tags "$tags" ./test/e2e -run TestControlPlane -old-core -response-cache="$cache"
  done
  go test -count=1 -timeout 40m -tags "$tags" ./test/e2e -run TestConvert -old-core
}

check_go-templating() {
  hack/install-tools.sh cluster functions go-templating old-core
  go test -count=1 -timeout 20m -tags "$tags" ./test/e2e -run 'TestGoTemplating|TestPipeline' -go-templating
  go test -count=1 -timeout 20m -tags "$tags" ./test/e2e -run TestPipeline -go-templating -old-core
}

check_upgrades() {
  hack/install-tools.sh cluster release
  go test -count=1 -timeout 20m -parallel 8 -tags "$tags" ./test/e2e -run TestUpgrades -histories
}

check_size() {
  hack/install-tools.sh cluster
  go test -count=1 -timeout 40m -tags "$tags" ./test/e2e -v -run TestEditionsAtSize -fleet 200
}

[[ $# -gt 0 ]] || set -- build generated lint api alerts test simulation race differential e2e
for name; do
  if ! declare -F "check_$name" >/dev/null; then
    echo "$0: unknown check '$name'" >&2
    exit 2
  fi
  echo "== $name (at ${SECONDS}s)"
  "check_$name"
done
