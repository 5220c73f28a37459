version: "2"
run:
  build-tags: [e2e]
  timeout: 20m
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gci, gofumpt]
  settings:
    gci:
      sections: [standard, default, localmodule]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - exhaustive
    - forbidigo
    - forcetypeassert
    - gochecknoglobals
    - gochecknoinits
    - gocognit
    - gocritic
    - gosec
    - intrange
    - misspell
    - modernize
    - nakedret
    - nilerr
    - nolintlint
    - predeclared
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    exhaustive:
      default-signifies-exhaustive: true
      ignore-enum-types: protowire.Number
    forbidigo:
      analyze-types: true
      forbid:
        # A request's Structs may still be encoded, and then they look empty. Package wire explains that.
        - pattern: ^structpb\.(Struct|Value|ListValue)\.(Fields|GetFields|AsMap|AsInterface|AsSlice|MarshalJSON|String)$
          pkg: ^google\.golang\.org/protobuf/types/known/structpb$
          msg: this sees nothing in a packed Struct, so use wire.Read
        - pattern: ^structpb\.(Value\.GetStructValue|Value_StructValue\.StructValue)$
          pkg: ^google\.golang\.org/protobuf/types/known/structpb$
          msg: use wire.Read to look inside a Struct
        - pattern: ^(protojson|prototext)\.(Marshal|Format|MarshalOptions)$
          msg: this prints a packed Struct as empty, so use wire.Read
    gocognit:
      min-complexity: 25
    gosec:
      # Reading the files and running the programs that a user names is this program's job.
      excludes: [G204, G304, G702, G703]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      # Package wire knows both forms of a Struct. Tests, and versions that are not built in, get ordinary ones.
      - path: ^internal/protocol/wire/|^internal/testutil/|^example/|_test\.go
        linters: [forbidigo]
      # Tests want seeded randomness, shared fixtures and files that others can run.
      - path: _test\.go
        linters: [gochecknoglobals, forcetypeassert]
      - path: _test\.go
        linters: [gosec]
        text: G(101|115|301|302|306|404)
