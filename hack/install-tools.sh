#!/usr/bin/env bash
# Installs the programs that the checks need, and links them into ./bin.
#
#   hack/install-tools.sh [lint] [crossplane] [cluster] [incumbent]    (default: all)
#
# It needs Go, and micromamba for lint and cluster. Each version is installed
# once, under $TOOLS_CACHE.
set -euo pipefail

readonly cli_version=v2.5.0
readonly core_version=v2.4.3
readonly incumbent_version=v0.11.3
readonly kubernetes_version=1.34.3
readonly etcd_version=3.4.16
readonly golangci_version=2.12.2
readonly actionlint_version=1.7.12
# Crossplane and function-patch-and-transform need a newer Go than this module.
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

# go_tool PACKAGE@VERSION builds in the current module, since go install refuses
# a module that has replace directives.
go_tool() { go get -tool "$1" && go install tool; }

build_core() {
  local module=github.com/crossplane/crossplane/v2 source
  export GOTOOLCHAIN=$newer_go
  go mod init core &&
    go_tool "$module/cmd/crossplane@$core_version" &&
    source=$(go list -m -f '{{.Dir}}' "$module") &&
    mkdir crds && cp "$source"/cluster/crds/*.yaml crds
}

build_incumbent() {
  # The crossplane-runtime v2.4.2 that its release asks for cannot be downloaded.
  local runtime=github.com/crossplane/crossplane-runtime/v2
  export GOTOOLCHAIN=$newer_go
  go mod init incumbent &&
    go mod edit -require "$runtime@v2.4.3" -replace "$runtime=$runtime@v2.4.3" &&
    go_tool "github.com/crossplane-contrib/function-patch-and-transform@$incumbent_version"
}

[[ $# -gt 0 ]] || set -- lint crossplane cluster incumbent
for group; do
  case $group in
  lint)
    once "lint-$golangci_version-$actionlint_version" conda "golangci-lint=$golangci_version" "actionlint=$actionlint_version"
    link env/bin/golangci-lint
    link env/bin/actionlint
    ;;
  crossplane)
    once "crossplane-cli-$cli_version" go install "github.com/crossplane/cli/v2/cmd/crossplane@$cli_version"
    link bin/crossplane
    ;;
  cluster)
    once "crossplane-core-$core_version" build_core
    link bin/crossplane crossplane-core
    link crds crossplane-crds
    once "kubernetes-$kubernetes_version-$etcd_version" conda \
      "kubernetes-server=$kubernetes_version" "kubernetes-client=$kubernetes_version" "etcd=$etcd_version"
    for program in etcd kube-apiserver kube-controller-manager kubectl; do link "env/bin/$program"; done
    ;;
  incumbent)
    once "incumbent-$incumbent_version" build_incumbent
    link bin/function-patch-and-transform
    ;;
  *)
    echo "$0: unknown group '$group': choose from lint, crossplane, cluster and incumbent" >&2
    exit 2
    ;;
  esac
done
