#!/usr/bin/env bash
# Keeps the exported Go API compatible with that of every release.
#
#   hack/api.sh check          fails if code that was written against a release would no longer compile
#   hack/api.sh record NAME    stores the API as it is now, as that of the release NAME
#
# hack/released-api/NAME holds one file for each public package: the output of apidiff -w, compressed with gzip.
# hack/released-api/breaks.txt has the lines of apidiff that are meant. Each needs an upgrade step in CHANGELOG.md.
set -euo pipefail
cd "$(dirname "$0")/.."

readonly public_packages=(./cli ./dispatch ./input/v1beta1 ./versions/...)

hack/install-tools.sh api
export_data=$(mktemp)
trap 'rm -f "$export_data"' EXIT

check() {
  local file package changes status=0
  for file in hack/released-api/*/*.export.gz; do
    gunzip <"$file" >"$export_data"
    package=$(head -n 1 "$export_data")
    # apidiff exits with 0 whatever it finds, so its output is the result.
    changes=$(bin/apidiff -incompatible "$export_data" "$package" | { grep -vxFf hack/released-api/breaks.txt || true; })
    if [[ -n $changes ]]; then
      printf '%s is not compatible with %s:\n%s\n' "$package" "$file" "$changes" >&2
      status=1
    fi
  done
  return "$status"
}

record() {
  local folder=hack/released-api/$1 module package name
  module=$(go list -m)
  mkdir "$folder"
  for package in $(go list "${public_packages[@]}" | grep -v /internal/); do
    name=${package#"$module/"}
    # Without -trimpath, export data holds the paths of the machine that wrote it.
    GOFLAGS=-trimpath bin/apidiff -w "$export_data" "$package"
    gzip -9 --no-name <"$export_data" >"$folder/${name//\//-}.export.gz"
  done
}

case "${1:-} $#" in
"check 1") check ;;
"record 2") record "$2" ;;
*)
  echo "usage: $0 check | record NAME" >&2
  exit 2
  ;;
esac
