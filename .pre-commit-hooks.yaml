- id: function-versioned-lint
  name: Lint Compositions
  description: Find the mistakes in Crossplane Compositions that call function-versioned.
  language: golang
  entry: function-versioned lint
  # A Composition is checked against the XRDs and CRDs beside it, so the hook reads whole folders and not only the changed files.
  pass_filenames: false
  args: [.]
  files: \.(ya?ml|json)$
