apiVersion: meta.pkg.crossplane.io/v1
kind: Function
metadata:
  name: function-versioned
  annotations:
    friendly-name.meta.crossplane.io: Versioned Patch and Transform
    meta.crossplane.io/maintainer: The function-versioned authors
    meta.crossplane.io/source: github.com/function-versioned/function-versioned
    meta.crossplane.io/license: Apache-2.0
    meta.crossplane.io/description: Patch-and-transform composition whose logic is versioned, so that an upgrade changes no resource.
    meta.crossplane.io/readme: |
      Crossplane versions a Composition but not the function behind it, so a
      function upgrade reaches every composite resource at once. This function
      carries every version of its logic, and chooses one for each composite
      resource: by its input, by its composition revision, or by a rollout with
      waves and maintenance windows.

      Logic `v1` answers as function-patch-and-transform does, and takes the same
      input. Logic `v2` corrects its faults and adds conditions and loops.

      The manual is at
      [github.com/function-versioned/function-versioned](https://github.com/function-versioned/function-versioned).
spec:
  capabilities:
  - composition
  # Older versions cannot fetch a composition revision for a function.
  crossplane:
    version: ">=v1.17.0-0"
