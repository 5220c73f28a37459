name: CI

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # The upgrade tests build the last release.
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          check-latest: true
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v4
        with:
          path: ~/.cache/function-versioned/tools
          key: tools-${{ runner.arch }}-${{ hashFiles('hack/install-tools.sh') }}
      - name: Let the end-to-end tests make their own network namespace
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: hack/check.sh

  vulnerabilities:
    runs-on: ubuntu-24.04
    steps:
      - uses: golang/govulncheck-action@v1
        with:
          go-version-input: "1.26"
          check-latest: true

  arm64:
    runs-on: ubuntu-24.04-arm
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          check-latest: true
      - run: CGO_ENABLED=0 go run . package --output function-versioned.xpkg

  dockerfile:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: docker build --tag function-versioned .
      - run: docker run --rm function-versioned versions

  # Set the variable XPKG_REPOSITORY, such as registry.example.org/acme/function-versioned,
  # and the secrets XPKG_USERNAME and XPKG_PASSWORD.
  publish:
    if: github.ref_type == 'tag' && vars.XPKG_REPOSITORY != ''
    needs: [check, arm64, dockerfile]
    runs-on: ubuntu-24.04
    env:
      REPOSITORY: ${{ vars.XPKG_REPOSITORY }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          check-latest: true
      - name: Build
        run: for arch in amd64 arm64; do CGO_ENABLED=0 GOARCH=$arch go build -trimpath -ldflags=-s -o "bin/$arch" .; done
      - name: Log in
        env:
          USERNAME: ${{ secrets.XPKG_USERNAME }}
          PASSWORD: ${{ secrets.XPKG_PASSWORD }}
        run: docker login "${REPOSITORY%%/*}" --username "$USERNAME" --password-stdin <<<"$PASSWORD"
      - name: Push
        run: bin/amd64 package --runtime bin/arm64 --push "$REPOSITORY:$GITHUB_REF_NAME"
