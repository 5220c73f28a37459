#!/usr/bin/env bash
# Runs the project's checks, installing what they need.
#
#   hack/check.sh [build] [generated] [lint] [api] [test] [race] [differential] [e2e]    (default: all)
set -euo pipefail
cd "$(dirname "$0")/.."

readonly tags=e2e

check_build() {
  go build ./...
  go vet -tags "$tags" ./...
}

# Compares contents, not commits, so that it also works on uncommitted changes.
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

checksums() { git ls-files -z --cached --others --exclude-standard -- input package | sort -z | xargs -0 cksum; }

check_lint() {
  hack/install-tools.sh lint
  # A cache that checkouts share gives findings in the files of another, where no //nolint is seen.
  GOLANGCI_LINT_CACHE=$PWD/bin/lint-cache bin/golangci-lint run --build-tags "$tags" ./...
  bin/actionlint
}

check_api() { hack/api.sh check; }

check_test() { go test ./...; }

check_race() { go test -race -short . ./dispatch ./internal/{base/cache,engine,server/...,protocol/wire} ./versions/...; }

check_differential() {
  hack/install-tools.sh functions
  INCUMBENT=$PWD/bin/function-patch-and-transform go test -count=1 -timeout 30m ./versions/v1
}

check_e2e() {
  hack/install-tools.sh crossplane cluster functions
  go test -count=1 -timeout 40m -tags "$tags" ./test/...
}

[[ $# -gt 0 ]] || set -- build generated lint api test race differential e2e
for name; do
  if ! declare -F "check_$name" >/dev/null; then
    echo "$0: unknown check '$name'" >&2
    exit 2
  fi
  echo "== $name (at ${SECONDS}s)"
  "check_$name"
done
