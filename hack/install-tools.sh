#!/usr/bin/env bash
# Installs the programs that the checks need, and links them into ./bin.
#
#   hack/install-tools.sh [GROUP...]    (default: lint api crossplane cluster functions release)
#
#   lint           golangci-lint and actionlint
#   api            apidiff
#   crossplane     the Crossplane CLI
#   cluster        Crossplane core, the Kubernetes API server and etcd
#   functions      function-patch-and-transform and function-environment-configs
#   prometheus     the Prometheus server
#   promtool       promtool: the one on $PATH, or else that of Debian or Ubuntu
#   python         Python, with gRPC and click
#   old-core       the oldest Crossplane core that the end-to-end tests run
#   go-templating  function-go-templating
#   release        this program's last release, built from Git history
#
# It needs Go. The groups lint, cluster, prometheus and python also need micromamba. Each version of a program is installed once, under $TOOLS_CACHE.
set -euo pipefail

readonly last_release=f7b645f
readonly cli_version=v2.5.0
readonly core_version=v2.4.3
readonly old_core_version=v1.20.1
readonly incumbent_version=v0.11.3
readonly go_templating_version=v0.13.3
readonly environment_configs_version=v0.9.3
readonly kubernetes_version=1.34.3
readonly etcd_version=3.4.16
readonly prometheus_version=2.34.0
readonly python_version=3.11
readonly golangci_version=2.12.2
readonly actionlint_version=1.7.12
# A newer apidiff must still be able to read the export data in hack/released-api.
readonly apidiff_version=v0.0.0-20261121134650-e1094eeca1b5
# Crossplane and the other functions need a newer Go than this module.
readonly newer_go=go1.27.3

bin=$(cd "$(dirname "$0")/.." && pwd)/bin
cache=${TOOLS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/function-versioned/tools}
mkdir -p "$bin" "$cache"
cache=$(cd "$cache" && pwd)
export CGO_ENABLED=0 GOWORK=off

# once NAME COMMAND... runs COMMAND in the new folder $cache/NAME, unless it has
# succeeded there before. It sets $dir to that folder.
once() {
  dir=$cache/$1
  shift
  [[ -e $dir/.installed ]] && return
  echo "Installing ${dir##*/}" >&2
  rm -rf "$dir"
  mkdir "$dir"
  (cd "$dir" && GOBIN=$dir/bin "$@")
  touch "$dir/.installed"
}

link() { ln -sfn "$dir/$1" "$bin/${2:-${1##*/}}"; }

conda() { micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$PWD/env" "$@"; }

# go_tool PACKAGE@VERSION [BUILD FLAG...] builds a program as a tool of the current module. A plain go install would refuse
# it, because its go.mod has replace directives.
go_tool() { go get -tool "$1" && go install "${@:2}" tool; }

# build_core MODULE VERSION VARIABLE builds Crossplane core and copies its CRDs. Core must know its own version to check the
# one that a package asks for, so the linker writes it to VARIABLE.
build_core() {
  local module=$1 version=$2 variable=$3 source
  export GOTOOLCHAIN=$newer_go
  go mod init core &&
    go_tool "$module/cmd/crossplane@$version" -ldflags "-X $variable=$version" &&
    source=$(go list -m -f '{{.Dir}}' "$module") &&
    mkdir crds && cp "$source"/cluster/crds/*.yaml crds
}

# build_function NAME@VERSION [MODULE@VERSION...] builds a function. The given modules replace versions that its release
# requires but that cannot be downloaded.
build_function() {
  export GOTOOLCHAIN=$newer_go
  go mod init function || return
  for module in "${@:2}"; do
    go mod edit -require "$module" -replace "${module%@*}=$module" || return
  done
  go_tool "github.com/crossplane-contrib/$1"
}

# conda-forge has no promtool, and its source takes minutes to build. This unpacks the distribution's package, and needs no root.
# Older releases have it in the package prometheus.
unpack_promtool() {
  local apt=(apt-get -qq -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD/cache")
  mkdir -p lists/partial cache && "${apt[@]}" update &&
    { "${apt[@]}" download promtool 2>/dev/null || "${apt[@]}" download prometheus; } &&
    dpkg-deb --extract ./*.deb . && rm -r lists cache ./*.deb
}

# build_release COMMIT builds this program as it was. It leaves cgo at its default, to share the build cache with go test.
build_release() {
  local repository=${bin%/*}
  if ! git -C "$repository" cat-file -e "$1^{commit}"; then
    echo "$0: the upgrade tests build release $1, which is not in this clone's history: run git fetch --unshallow" >&2
    return 1
  fi
  unset CGO_ENABLED
  mkdir source && git -C "$repository" archive "$1" | tar -x -C source &&
    go build -C source -buildvcs=false -o ../function-versioned . && rm -r source
}

install_function() {
  once "$1" build_function "$@" github.com/crossplane/crossplane-runtime/v2@v2.4.3
  link "bin/${1%@*}"
}

[[ $# -gt 0 ]] || set -- lint api crossplane cluster functions release
for group; do
  case $group in
  lint)
    once "lint-$golangci_version-$actionlint_version" conda "golangci-lint=$golangci_version" "actionlint=$actionlint_version"
    link env/bin/golangci-lint
    link env/bin/actionlint
    ;;
  api)
    once "apidiff-$apidiff_version" go install "golang.org/x/exp/cmd/apidiff@$apidiff_version"
    link bin/apidiff
    ;;
  crossplane)
    once "crossplane-cli-$cli_version" go install "github.com/crossplane/cli/v2/cmd/crossplane@$cli_version"
    link bin/crossplane
    ;;
  cluster)
    once "crossplane-core-$core_version" build_core github.com/crossplane/crossplane/v2 "$core_version" \
      github.com/crossplane/crossplane-runtime/v2/pkg/version.version
    link bin/crossplane crossplane-core
    link crds crossplane-crds
    once "kubernetes-$kubernetes_version-$etcd_version" conda \
      "kubernetes-server=$kubernetes_version" "kubernetes-client=$kubernetes_version" "etcd=$etcd_version"
    for program in etcd kube-apiserver kube-controller-manager kubectl; do link "env/bin/$program"; done
    ;;
  functions)
    install_function "function-patch-and-transform@$incumbent_version"
    install_function "function-environment-configs@$environment_configs_version" github.com/crossplane/crossplane/apis/v2@v2.4.0
    ;;
  prometheus)
    once "prometheus-$prometheus_version" conda "prometheus=$prometheus_version"
    link env/bin/prometheus
    ;;
  python)
    once "python-$python_version" conda "python=$python_version" grpcio protobuf click
    link env/bin/python
    ;;
  promtool)
    if installed=$(command -v promtool) && [[ $installed != "$bin/promtool" ]]; then
      ln -sfn "$installed" "$bin/promtool"
    else
      once promtool unpack_promtool
      link usr/bin/promtool
    fi
    ;;
  old-core)
    once "crossplane-core-$old_core_version" build_core github.com/crossplane/crossplane "$old_core_version" \
      github.com/crossplane/crossplane/internal/version.version
    link bin/crossplane crossplane-old-core
    link crds crossplane-old-crds
    ;;
  go-templating)
    install_function "function-go-templating@$go_templating_version" github.com/crossplane/crossplane/apis/v2@v2.4.0
    ;;
  release)
    once "function-versioned-$last_release" build_release "$last_release"
    link function-versioned function-versioned-release
    ;;
  *)
    echo "$0: unknown group '$group': the top of this script lists the groups" >&2
    exit 2
    ;;
  esac
done
