---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: resources.versioned.fn.crossplane.io
spec:
  group: versioned.fn.crossplane.io
  names:
    categories:
    - crossplane
    kind: Resources
    listKind: ResourcesList
    plural: resources
    singular: resources
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: |-
          Resources says what to compose, and with which version of the logic. It is
          never installed as a custom resource: its CRD only describes the schema.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          environment:
            description: |-
              Environment patches between the XR and the environment, before any
              template runs.
            properties:
              patches:
                description: Patches apply in order.
                items:
                  description: A Patch writes one value to one field, or applies a
                    patch set.
                  properties:
                    combine:
                      description: Combine joins several fields, in a patch of a Combine
                        type.
                      properties:
                        strategy:
                          description: Strategy says how to combine them.
                          enum:
                          - string
                          type: string
                        string:
                          description: String configures the string strategy.
                          properties:
                            fmt:
                              description: Format is a Go format, with a verb for
                                each variable.
                              type: string
                          required:
                          - fmt
                          type: object
                        variables:
                          description: Variables are the fields to read. If one is
                            missing, so is the result.
                          items:
                            description: A CombineVariable is one field that is combined.
                            properties:
                              fromFieldPath:
                                description: FromFieldPath is the field to read.
                                type: string
                            required:
                            - fromFieldPath
                            type: object
                          minItems: 1
                          type: array
                      required:
                      - strategy
                      - variables
                      type: object
                    condition:
                      description: |-
                        Condition is a CEL expression that must be true for the patch to apply.
                        It needs v2.
                      type: string
                    exclude:
                      description: |-
                        Exclude skips the patch for some XRs, even if include matches them. It
                        needs v2.
                      properties:
                        names:
                          description: Names are "name" or "namespace/name", of an
                            XR or its claim.
                          items:
                            type: string
                          type: array
                        selector:
                          description: Selector matches an XR's labels.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                      type: object
                    expression:
                      description: Expression is the CEL expression of a FromExpression
                        patch.
                      type: string
                    fromFieldPath:
                      description: FromFieldPath is the field to read.
                      type: string
                    include:
                      description: Include limits the patch to some XRs. It needs
                        v2.
                      properties:
                        names:
                          description: Names are "name" or "namespace/name", of an
                            XR or its claim.
                          items:
                            type: string
                          type: array
                        selector:
                          description: Selector matches an XR's labels.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                      type: object
                    patchSetName:
                      description: PatchSetName is the patch set that a patch of type
                        PatchSet applies.
                      type: string
                    policy:
                      description: Policy says what to do when the source is missing,
                        or the target has a value.
                      properties:
                        fromFieldPath:
                          description: |-
                            FromFieldPath says whether the source may be missing. The default is
                            Optional.
                          enum:
                          - Optional
                          - Required
                          type: string
                        mergeOptions:
                          description: |-
                            MergeOptions is the older form of toFieldPath, from Crossplane's
                            mode: Resources.
                          properties:
                            appendSlice:
                              description: AppendSlice appends to lists.
                              type: boolean
                            keepMapValues:
                              description: KeepMapValues keeps the values that an
                                object already has.
                              type: boolean
                          type: object
                        onConflict:
                          description: |-
                            OnConflict says what happens when an earlier patch wrote a different
                            value to the field. The default is Overwrite. It needs v2.
                          enum:
                          - Overwrite
                          - Keep
                          - Warn
                          - Fail
                          type: string
                        toFieldPath:
                          description: |-
                            ToFieldPath says whether the value replaces an existing one, or is merged
                            into it. The default is Replace. Append adds the value to a list as one
                            item, and needs v3.
                          enum:
                          - Replace
                          - MergeObjects
                          - MergeObjectsAppendArrays
                          - ForceMergeObjects
                          - ForceMergeObjectsAppendArrays
                          - MergeObject
                          - AppendArray
                          - Append
                          type: string
                      type: object
                    toFieldPath:
                      description: ToFieldPath is the field to write. It defaults
                        to fromFieldPath.
                      type: string
                    transforms:
                      description: Transforms apply to the value in order.
                      items:
                        description: |-
                          A Transform turns one value into another. The field that Type names
                          configures it.
                        properties:
                          convert:
                            description: Convert changes the value's type.
                            properties:
                              format:
                                description: |-
                                  Format says how to read text: quantity for float64, json for object and
                                  array.
                                enum:
                                - none
                                - quantity
                                - json
                                type: string
                              toType:
                                description: ToType is the new type.
                                enum:
                                - string
                                - int
                                - int64
                                - bool
                                - float64
                                - object
                                - array
                                type: string
                            required:
                            - toType
                            type: object
                          map:
                            description: Map looks the value up.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          match:
                            description: Match gives the result of the first pattern
                              that the value matches.
                            properties:
                              fallbackTo:
                                description: FallbackTo chooses between FallbackValue,
                                  the default, and the input.
                                enum:
                                - Value
                                - Input
                                type: string
                              fallbackValue:
                                description: |-
                                  FallbackValue is the result when none matches. Without one, the patch is
                                  skipped, or before v4 writes null.
                                x-kubernetes-preserve-unknown-fields: true
                              patterns:
                                description: Patterns are tried in order.
                                items:
                                  description: A MatchPattern is a literal or a regular
                                    expression, and its result.
                                  properties:
                                    literal:
                                      description: Literal must equal the value.
                                      type: string
                                    regexp:
                                      description: Regexp must match somewhere in
                                        the value.
                                      type: string
                                    result:
                                      description: Result is what a match gives.
                                      x-kubernetes-preserve-unknown-fields: true
                                    type:
                                      description: Type of the pattern. The default
                                        is literal.
                                      enum:
                                      - literal
                                      - regexp
                                      type: string
                                  type: object
                                type: array
                            type: object
                          math:
                            description: Math multiplies or clamps a number.
                            properties:
                              clampMax:
                                description: ClampMax is the upper bound of the result.
                                format: int64
                                type: integer
                              clampMin:
                                description: ClampMin is the lower bound of the result.
                                format: int64
                                type: integer
                              multiply:
                                description: Multiply is the factor.
                                format: int64
                                type: integer
                              type:
                                description: Type of the operation. The default is
                                  Multiply.
                                enum:
                                - Multiply
                                - ClampMin
                                - ClampMax
                                type: string
                            type: object
                          string:
                            description: String formats or edits the value as text.
                            properties:
                              convert:
                                description: Convert names a conversion.
                                enum:
                                - ToUpper
                                - ToLower
                                - ToBase64
                                - FromBase64
                                - ToJson
                                - ToSha1
                                - ToSha256
                                - ToSha512
                                - ToAdler32
                                type: string
                              fmt:
                                description: Format is a Go format with one verb.
                                type: string
                              join:
                                description: Join joins the items of a list.
                                properties:
                                  separator:
                                    description: Separator goes between the items.
                                    type: string
                                required:
                                - separator
                                type: object
                              regexp:
                                description: Regexp extracts a match.
                                properties:
                                  group:
                                    description: Group is the group to extract. The
                                      default is the whole match.
                                    format: int64
                                    type: integer
                                  match:
                                    description: Match is a Go regular expression.
                                    type: string
                                required:
                                - match
                                type: object
                              replace:
                                description: Replace replaces every occurrence of
                                  some text.
                                properties:
                                  replace:
                                    description: Replace is the text to put in its
                                      place.
                                    type: string
                                  search:
                                    description: Search is the text to find.
                                    type: string
                                required:
                                - replace
                                - search
                                type: object
                              trim:
                                description: Trim is the prefix or suffix to remove.
                                type: string
                              type:
                                description: Type of the operation. The default is
                                  Format.
                                enum:
                                - Format
                                - Convert
                                - TrimPrefix
                                - TrimSuffix
                                - Regexp
                                - Join
                                - Replace
                                type: string
                            type: object
                          type:
                            description: Type of the transform.
                            enum:
                            - map
                            - match
                            - math
                            - string
                            - convert
                            type: string
                        required:
                        - type
                        type: object
                      type: array
                    type:
                      description: |-
                        Type says what is read and what is written. The default is
                        FromCompositeFieldPath. FromValue, FromExpression and FromItemFieldPath
                        need v2.
                      enum:
                      - FromCompositeFieldPath
                      - ToCompositeFieldPath
                      - FromEnvironmentFieldPath
                      - ToEnvironmentFieldPath
                      - CombineFromComposite
                      - CombineToComposite
                      - CombineFromEnvironment
                      - CombineToEnvironment
                      - PatchSet
                      - FromValue
                      - FromExpression
                      - FromItemFieldPath
                      type: string
                    value:
                      description: Value is what a FromValue patch writes. It may
                        be null.
                      x-kubernetes-preserve-unknown-fields: true
                  type: object
                type: array
            type: object
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          logicVersion:
            description: |-
              LogicVersion chooses the version of the logic. Without it, the label
              versioned.fn.crossplane.io/logic-version of the XR's revision does.
            type: string
          metadata:
            type: object
          moved:
            description: Moved lets a template take a new name and keep its resource.
              It needs v2.
            items:
              description: A Move renames a template, or an item of a loop, and keeps
                its resource.
              properties:
                from:
                  description: From is the old name of a template, or of a loop's
                    item.
                  type: string
                to:
                  description: To is the new name of a template, or of a loop's item.
                  type: string
              required:
              - from
              - to
              type: object
            type: array
          patchSets:
            description: PatchSets are lists of patches that templates use by name.
            items:
              description: A PatchSet is a named list of patches.
              properties:
                name:
                  description: Name is what a patch of type PatchSet refers to.
                  type: string
                patches:
                  description: |-
                    Patches apply in order, where the set is used. From v2 they may use
                    other sets.
                  items:
                    description: A Patch writes one value to one field, or applies
                      a patch set.
                    properties:
                      combine:
                        description: Combine joins several fields, in a patch of a
                          Combine type.
                        properties:
                          strategy:
                            description: Strategy says how to combine them.
                            enum:
                            - string
                            type: string
                          string:
                            description: String configures the string strategy.
                            properties:
                              fmt:
                                description: Format is a Go format, with a verb for
                                  each variable.
                                type: string
                            required:
                            - fmt
                            type: object
                          variables:
                            description: Variables are the fields to read. If one
                              is missing, so is the result.
                            items:
                              description: A CombineVariable is one field that is
                                combined.
                              properties:
                                fromFieldPath:
                                  description: FromFieldPath is the field to read.
                                  type: string
                              required:
                              - fromFieldPath
                              type: object
                            minItems: 1
                            type: array
                        required:
                        - strategy
                        - variables
                        type: object
                      condition:
                        description: |-
                          Condition is a CEL expression that must be true for the patch to apply.
                          It needs v2.
                        type: string
                      exclude:
                        description: |-
                          Exclude skips the patch for some XRs, even if include matches them. It
                          needs v2.
                        properties:
                          names:
                            description: Names are "name" or "namespace/name", of
                              an XR or its claim.
                            items:
                              type: string
                            type: array
                          selector:
                            description: Selector matches an XR's labels.
                            properties:
                              matchExpressions:
                                description: matchExpressions is a list of label selector
                                  requirements. The requirements are ANDed.
                                items:
                                  description: |-
                                    A label selector requirement is a selector that contains values, a key, and an operator that
                                    relates the key and values.
                                  properties:
                                    key:
                                      description: key is the label key that the selector
                                        applies to.
                                      type: string
                                    operator:
                                      description: |-
                                        operator represents a key's relationship to a set of values.
                                        Valid operators are In, NotIn, Exists and DoesNotExist.
                                      type: string
                                    values:
                                      description: |-
                                        values is an array of string values. If the operator is In or NotIn,
                                        the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                        the values array must be empty. This array is replaced during a strategic
                                        merge patch.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  required:
                                  - key
                                  - operator
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              matchLabels:
                                additionalProperties:
                                  type: string
                                description: |-
                                  matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                  map is equivalent to an element of matchExpressions, whose key field is "key", the
                                  operator is "In", and the values array contains only "value". The requirements are ANDed.
                                type: object
                            type: object
                            x-kubernetes-map-type: atomic
                        type: object
                      expression:
                        description: Expression is the CEL expression of a FromExpression
                          patch.
                        type: string
                      fromFieldPath:
                        description: FromFieldPath is the field to read.
                        type: string
                      include:
                        description: Include limits the patch to some XRs. It needs
                          v2.
                        properties:
                          names:
                            description: Names are "name" or "namespace/name", of
                              an XR or its claim.
                            items:
                              type: string
                            type: array
                          selector:
                            description: Selector matches an XR's labels.
                            properties:
                              matchExpressions:
                                description: matchExpressions is a list of label selector
                                  requirements. The requirements are ANDed.
                                items:
                                  description: |-
                                    A label selector requirement is a selector that contains values, a key, and an operator that
                                    relates the key and values.
                                  properties:
                                    key:
                                      description: key is the label key that the selector
                                        applies to.
                                      type: string
                                    operator:
                                      description: |-
                                        operator represents a key's relationship to a set of values.
                                        Valid operators are In, NotIn, Exists and DoesNotExist.
                                      type: string
                                    values:
                                      description: |-
                                        values is an array of string values. If the operator is In or NotIn,
                                        the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                        the values array must be empty. This array is replaced during a strategic
                                        merge patch.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  required:
                                  - key
                                  - operator
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              matchLabels:
                                additionalProperties:
                                  type: string
                                description: |-
                                  matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                  map is equivalent to an element of matchExpressions, whose key field is "key", the
                                  operator is "In", and the values array contains only "value". The requirements are ANDed.
                                type: object
                            type: object
                            x-kubernetes-map-type: atomic
                        type: object
                      patchSetName:
                        description: PatchSetName is the patch set that a patch of
                          type PatchSet applies.
                        type: string
                      policy:
                        description: Policy says what to do when the source is missing,
                          or the target has a value.
                        properties:
                          fromFieldPath:
                            description: |-
                              FromFieldPath says whether the source may be missing. The default is
                              Optional.
                            enum:
                            - Optional
                            - Required
                            type: string
                          mergeOptions:
                            description: |-
                              MergeOptions is the older form of toFieldPath, from Crossplane's
                              mode: Resources.
                            properties:
                              appendSlice:
                                description: AppendSlice appends to lists.
                                type: boolean
                              keepMapValues:
                                description: KeepMapValues keeps the values that an
                                  object already has.
                                type: boolean
                            type: object
                          onConflict:
                            description: |-
                              OnConflict says what happens when an earlier patch wrote a different
                              value to the field. The default is Overwrite. It needs v2.
                            enum:
                            - Overwrite
                            - Keep
                            - Warn
                            - Fail
                            type: string
                          toFieldPath:
                            description: |-
                              ToFieldPath says whether the value replaces an existing one, or is merged
                              into it. The default is Replace. Append adds the value to a list as one
                              item, and needs v3.
                            enum:
                            - Replace
                            - MergeObjects
                            - MergeObjectsAppendArrays
                            - ForceMergeObjects
                            - ForceMergeObjectsAppendArrays
                            - MergeObject
                            - AppendArray
                            - Append
                            type: string
                        type: object
                      toFieldPath:
                        description: ToFieldPath is the field to write. It defaults
                          to fromFieldPath.
                        type: string
                      transforms:
                        description: Transforms apply to the value in order.
                        items:
                          description: |-
                            A Transform turns one value into another. The field that Type names
                            configures it.
                          properties:
                            convert:
                              description: Convert changes the value's type.
                              properties:
                                format:
                                  description: |-
                                    Format says how to read text: quantity for float64, json for object and
                                    array.
                                  enum:
                                  - none
                                  - quantity
                                  - json
                                  type: string
                                toType:
                                  description: ToType is the new type.
                                  enum:
                                  - string
                                  - int
                                  - int64
                                  - bool
                                  - float64
                                  - object
                                  - array
                                  type: string
                              required:
                              - toType
                              type: object
                            map:
                              description: Map looks the value up.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            match:
                              description: Match gives the result of the first pattern
                                that the value matches.
                              properties:
                                fallbackTo:
                                  description: FallbackTo chooses between FallbackValue,
                                    the default, and the input.
                                  enum:
                                  - Value
                                  - Input
                                  type: string
                                fallbackValue:
                                  description: |-
                                    FallbackValue is the result when none matches. Without one, the patch is
                                    skipped, or before v4 writes null.
                                  x-kubernetes-preserve-unknown-fields: true
                                patterns:
                                  description: Patterns are tried in order.
                                  items:
                                    description: A MatchPattern is a literal or a
                                      regular expression, and its result.
                                    properties:
                                      literal:
                                        description: Literal must equal the value.
                                        type: string
                                      regexp:
                                        description: Regexp must match somewhere in
                                          the value.
                                        type: string
                                      result:
                                        description: Result is what a match gives.
                                        x-kubernetes-preserve-unknown-fields: true
                                      type:
                                        description: Type of the pattern. The default
                                          is literal.
                                        enum:
                                        - literal
                                        - regexp
                                        type: string
                                    type: object
                                  type: array
                              type: object
                            math:
                              description: Math multiplies or clamps a number.
                              properties:
                                clampMax:
                                  description: ClampMax is the upper bound of the
                                    result.
                                  format: int64
                                  type: integer
                                clampMin:
                                  description: ClampMin is the lower bound of the
                                    result.
                                  format: int64
                                  type: integer
                                multiply:
                                  description: Multiply is the factor.
                                  format: int64
                                  type: integer
                                type:
                                  description: Type of the operation. The default
                                    is Multiply.
                                  enum:
                                  - Multiply
                                  - ClampMin
                                  - ClampMax
                                  type: string
                              type: object
                            string:
                              description: String formats or edits the value as text.
                              properties:
                                convert:
                                  description: Convert names a conversion.
                                  enum:
                                  - ToUpper
                                  - ToLower
                                  - ToBase64
                                  - FromBase64
                                  - ToJson
                                  - ToSha1
                                  - ToSha256
                                  - ToSha512
                                  - ToAdler32
                                  type: string
                                fmt:
                                  description: Format is a Go format with one verb.
                                  type: string
                                join:
                                  description: Join joins the items of a list.
                                  properties:
                                    separator:
                                      description: Separator goes between the items.
                                      type: string
                                  required:
                                  - separator
                                  type: object
                                regexp:
                                  description: Regexp extracts a match.
                                  properties:
                                    group:
                                      description: Group is the group to extract.
                                        The default is the whole match.
                                      format: int64
                                      type: integer
                                    match:
                                      description: Match is a Go regular expression.
                                      type: string
                                  required:
                                  - match
                                  type: object
                                replace:
                                  description: Replace replaces every occurrence of
                                    some text.
                                  properties:
                                    replace:
                                      description: Replace is the text to put in its
                                        place.
                                      type: string
                                    search:
                                      description: Search is the text to find.
                                      type: string
                                  required:
                                  - replace
                                  - search
                                  type: object
                                trim:
                                  description: Trim is the prefix or suffix to remove.
                                  type: string
                                type:
                                  description: Type of the operation. The default
                                    is Format.
                                  enum:
                                  - Format
                                  - Convert
                                  - TrimPrefix
                                  - TrimSuffix
                                  - Regexp
                                  - Join
                                  - Replace
                                  type: string
                              type: object
                            type:
                              description: Type of the transform.
                              enum:
                              - map
                              - match
                              - math
                              - string
                              - convert
                              type: string
                          required:
                          - type
                          type: object
                        type: array
                      type:
                        description: |-
                          Type says what is read and what is written. The default is
                          FromCompositeFieldPath. FromValue, FromExpression and FromItemFieldPath
                          need v2.
                        enum:
                        - FromCompositeFieldPath
                        - ToCompositeFieldPath
                        - FromEnvironmentFieldPath
                        - ToEnvironmentFieldPath
                        - CombineFromComposite
                        - CombineToComposite
                        - CombineFromEnvironment
                        - CombineToEnvironment
                        - PatchSet
                        - FromValue
                        - FromExpression
                        - FromItemFieldPath
                        type: string
                      value:
                        description: Value is what a FromValue patch writes. It may
                          be null.
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  type: array
              required:
              - name
              type: object
            type: array
          recordName:
            description: |-
              RecordName is a suffix for the annotation that records which edition ran.
              It keeps this step's annotation apart from those of other steps.
            type: string
          resources:
            description: Resources are the templates of the composed resources.
            items:
              description: A Template composes one resource, or one for each item
                of a loop.
              properties:
                base:
                  description: |-
                    Base is the resource before patches. Without it, the template patches
                    the resource of its name from an earlier template or step.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                condition:
                  description: |-
                    Condition is a CEL expression. While it is false the resource is not
                    composed, and is deleted if it exists. It needs v2.
                  type: string
                connectionDetails:
                  description: ConnectionDetails are passed on from the resource to
                    the XR.
                  items:
                    description: A ConnectionDetail is one key of the XR's connection
                      secret.
                    properties:
                      fromConnectionSecretKey:
                        description: FromConnectionSecretKey is a key of the resource's
                          connection secret.
                        type: string
                      fromFieldPath:
                        description: FromFieldPath is a field of the observed resource.
                        type: string
                      name:
                        description: Name is the key. It defaults to fromConnectionSecretKey.
                        type: string
                      transforms:
                        description: Transforms apply to the value in order. They
                          need v2.
                        items:
                          description: |-
                            A Transform turns one value into another. The field that Type names
                            configures it.
                          properties:
                            convert:
                              description: Convert changes the value's type.
                              properties:
                                format:
                                  description: |-
                                    Format says how to read text: quantity for float64, json for object and
                                    array.
                                  enum:
                                  - none
                                  - quantity
                                  - json
                                  type: string
                                toType:
                                  description: ToType is the new type.
                                  enum:
                                  - string
                                  - int
                                  - int64
                                  - bool
                                  - float64
                                  - object
                                  - array
                                  type: string
                              required:
                              - toType
                              type: object
                            map:
                              description: Map looks the value up.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            match:
                              description: Match gives the result of the first pattern
                                that the value matches.
                              properties:
                                fallbackTo:
                                  description: FallbackTo chooses between FallbackValue,
                                    the default, and the input.
                                  enum:
                                  - Value
                                  - Input
                                  type: string
                                fallbackValue:
                                  description: |-
                                    FallbackValue is the result when none matches. Without one, the patch is
                                    skipped, or before v4 writes null.
                                  x-kubernetes-preserve-unknown-fields: true
                                patterns:
                                  description: Patterns are tried in order.
                                  items:
                                    description: A MatchPattern is a literal or a
                                      regular expression, and its result.
                                    properties:
                                      literal:
                                        description: Literal must equal the value.
                                        type: string
                                      regexp:
                                        description: Regexp must match somewhere in
                                          the value.
                                        type: string
                                      result:
                                        description: Result is what a match gives.
                                        x-kubernetes-preserve-unknown-fields: true
                                      type:
                                        description: Type of the pattern. The default
                                          is literal.
                                        enum:
                                        - literal
                                        - regexp
                                        type: string
                                    type: object
                                  type: array
                              type: object
                            math:
                              description: Math multiplies or clamps a number.
                              properties:
                                clampMax:
                                  description: ClampMax is the upper bound of the
                                    result.
                                  format: int64
                                  type: integer
                                clampMin:
                                  description: ClampMin is the lower bound of the
                                    result.
                                  format: int64
                                  type: integer
                                multiply:
                                  description: Multiply is the factor.
                                  format: int64
                                  type: integer
                                type:
                                  description: Type of the operation. The default
                                    is Multiply.
                                  enum:
                                  - Multiply
                                  - ClampMin
                                  - ClampMax
                                  type: string
                              type: object
                            string:
                              description: String formats or edits the value as text.
                              properties:
                                convert:
                                  description: Convert names a conversion.
                                  enum:
                                  - ToUpper
                                  - ToLower
                                  - ToBase64
                                  - FromBase64
                                  - ToJson
                                  - ToSha1
                                  - ToSha256
                                  - ToSha512
                                  - ToAdler32
                                  type: string
                                fmt:
                                  description: Format is a Go format with one verb.
                                  type: string
                                join:
                                  description: Join joins the items of a list.
                                  properties:
                                    separator:
                                      description: Separator goes between the items.
                                      type: string
                                  required:
                                  - separator
                                  type: object
                                regexp:
                                  description: Regexp extracts a match.
                                  properties:
                                    group:
                                      description: Group is the group to extract.
                                        The default is the whole match.
                                      format: int64
                                      type: integer
                                    match:
                                      description: Match is a Go regular expression.
                                      type: string
                                  required:
                                  - match
                                  type: object
                                replace:
                                  description: Replace replaces every occurrence of
                                    some text.
                                  properties:
                                    replace:
                                      description: Replace is the text to put in its
                                        place.
                                      type: string
                                    search:
                                      description: Search is the text to find.
                                      type: string
                                  required:
                                  - replace
                                  - search
                                  type: object
                                trim:
                                  description: Trim is the prefix or suffix to remove.
                                  type: string
                                type:
                                  description: Type of the operation. The default
                                    is Format.
                                  enum:
                                  - Format
                                  - Convert
                                  - TrimPrefix
                                  - TrimSuffix
                                  - Regexp
                                  - Join
                                  - Replace
                                  type: string
                              type: object
                            type:
                              description: Type of the transform.
                              enum:
                              - map
                              - match
                              - math
                              - string
                              - convert
                              type: string
                          required:
                          - type
                          type: object
                        type: array
                      type:
                        description: Type says which source is read. It defaults to
                          the one that is given.
                        enum:
                        - FromConnectionSecretKey
                        - FromFieldPath
                        - FromValue
                        type: string
                      value:
                        description: Value is a fixed value.
                        type: string
                    type: object
                  type: array
                dependsOn:
                  description: |-
                    DependsOn names other templates or loops. This template's resources are
                    not created until theirs exist and are ready. A resource that already
                    exists is never held back or deleted. It needs v3.
                  items:
                    type: string
                  type: array
                forEach:
                  description: ForEach composes a resource for each item. It needs
                    v2.
                  properties:
                    expression:
                      description: Expression is a CEL expression that gives the items.
                      type: string
                    fromFieldPath:
                      description: FromFieldPath is the field of the XR that holds
                        the items.
                      type: string
                    keyFieldPath:
                      description: KeyFieldPath is the field that identifies an item
                        in a list of objects.
                      type: string
                  type: object
                name:
                  description: Name identifies the resource. Either all templates
                    have one or none has.
                  type: string
                patches:
                  description: Patches apply in order.
                  items:
                    description: A Patch writes one value to one field, or applies
                      a patch set.
                    properties:
                      combine:
                        description: Combine joins several fields, in a patch of a
                          Combine type.
                        properties:
                          strategy:
                            description: Strategy says how to combine them.
                            enum:
                            - string
                            type: string
                          string:
                            description: String configures the string strategy.
                            properties:
                              fmt:
                                description: Format is a Go format, with a verb for
                                  each variable.
                                type: string
                            required:
                            - fmt
                            type: object
                          variables:
                            description: Variables are the fields to read. If one
                              is missing, so is the result.
                            items:
                              description: A CombineVariable is one field that is
                                combined.
                              properties:
                                fromFieldPath:
                                  description: FromFieldPath is the field to read.
                                  type: string
                              required:
                              - fromFieldPath
                              type: object
                            minItems: 1
                            type: array
                        required:
                        - strategy
                        - variables
                        type: object
                      condition:
                        description: |-
                          Condition is a CEL expression that must be true for the patch to apply.
                          It needs v2.
                        type: string
                      exclude:
                        description: |-
                          Exclude skips the patch for some XRs, even if include matches them. It
                          needs v2.
                        properties:
                          names:
                            description: Names are "name" or "namespace/name", of
                              an XR or its claim.
                            items:
                              type: string
                            type: array
                          selector:
                            description: Selector matches an XR's labels.
                            properties:
                              matchExpressions:
                                description: matchExpressions is a list of label selector
                                  requirements. The requirements are ANDed.
                                items:
                                  description: |-
                                    A label selector requirement is a selector that contains values, a key, and an operator that
                                    relates the key and values.
                                  properties:
                                    key:
                                      description: key is the label key that the selector
                                        applies to.
                                      type: string
                                    operator:
                                      description: |-
                                        operator represents a key's relationship to a set of values.
                                        Valid operators are In, NotIn, Exists and DoesNotExist.
                                      type: string
                                    values:
                                      description: |-
                                        values is an array of string values. If the operator is In or NotIn,
                                        the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                        the values array must be empty. This array is replaced during a strategic
                                        merge patch.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  required:
                                  - key
                                  - operator
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              matchLabels:
                                additionalProperties:
                                  type: string
                                description: |-
                                  matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                  map is equivalent to an element of matchExpressions, whose key field is "key", the
                                  operator is "In", and the values array contains only "value". The requirements are ANDed.
                                type: object
                            type: object
                            x-kubernetes-map-type: atomic
                        type: object
                      expression:
                        description: Expression is the CEL expression of a FromExpression
                          patch.
                        type: string
                      fromFieldPath:
                        description: FromFieldPath is the field to read.
                        type: string
                      include:
                        description: Include limits the patch to some XRs. It needs
                          v2.
                        properties:
                          names:
                            description: Names are "name" or "namespace/name", of
                              an XR or its claim.
                            items:
                              type: string
                            type: array
                          selector:
                            description: Selector matches an XR's labels.
                            properties:
                              matchExpressions:
                                description: matchExpressions is a list of label selector
                                  requirements. The requirements are ANDed.
                                items:
                                  description: |-
                                    A label selector requirement is a selector that contains values, a key, and an operator that
                                    relates the key and values.
                                  properties:
                                    key:
                                      description: key is the label key that the selector
                                        applies to.
                                      type: string
                                    operator:
                                      description: |-
                                        operator represents a key's relationship to a set of values.
                                        Valid operators are In, NotIn, Exists and DoesNotExist.
                                      type: string
                                    values:
                                      description: |-
                                        values is an array of string values. If the operator is In or NotIn,
                                        the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                        the values array must be empty. This array is replaced during a strategic
                                        merge patch.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  required:
                                  - key
                                  - operator
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              matchLabels:
                                additionalProperties:
                                  type: string
                                description: |-
                                  matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                  map is equivalent to an element of matchExpressions, whose key field is "key", the
                                  operator is "In", and the values array contains only "value". The requirements are ANDed.
                                type: object
                            type: object
                            x-kubernetes-map-type: atomic
                        type: object
                      patchSetName:
                        description: PatchSetName is the patch set that a patch of
                          type PatchSet applies.
                        type: string
                      policy:
                        description: Policy says what to do when the source is missing,
                          or the target has a value.
                        properties:
                          fromFieldPath:
                            description: |-
                              FromFieldPath says whether the source may be missing. The default is
                              Optional.
                            enum:
                            - Optional
                            - Required
                            type: string
                          mergeOptions:
                            description: |-
                              MergeOptions is the older form of toFieldPath, from Crossplane's
                              mode: Resources.
                            properties:
                              appendSlice:
                                description: AppendSlice appends to lists.
                                type: boolean
                              keepMapValues:
                                description: KeepMapValues keeps the values that an
                                  object already has.
                                type: boolean
                            type: object
                          onConflict:
                            description: |-
                              OnConflict says what happens when an earlier patch wrote a different
                              value to the field. The default is Overwrite. It needs v2.
                            enum:
                            - Overwrite
                            - Keep
                            - Warn
                            - Fail
                            type: string
                          toFieldPath:
                            description: |-
                              ToFieldPath says whether the value replaces an existing one, or is merged
                              into it. The default is Replace. Append adds the value to a list as one
                              item, and needs v3.
                            enum:
                            - Replace
                            - MergeObjects
                            - MergeObjectsAppendArrays
                            - ForceMergeObjects
                            - ForceMergeObjectsAppendArrays
                            - MergeObject
                            - AppendArray
                            - Append
                            type: string
                        type: object
                      toFieldPath:
                        description: ToFieldPath is the field to write. It defaults
                          to fromFieldPath.
                        type: string
                      transforms:
                        description: Transforms apply to the value in order.
                        items:
                          description: |-
                            A Transform turns one value into another. The field that Type names
                            configures it.
                          properties:
                            convert:
                              description: Convert changes the value's type.
                              properties:
                                format:
                                  description: |-
                                    Format says how to read text: quantity for float64, json for object and
                                    array.
                                  enum:
                                  - none
                                  - quantity
                                  - json
                                  type: string
                                toType:
                                  description: ToType is the new type.
                                  enum:
                                  - string
                                  - int
                                  - int64
                                  - bool
                                  - float64
                                  - object
                                  - array
                                  type: string
                              required:
                              - toType
                              type: object
                            map:
                              description: Map looks the value up.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            match:
                              description: Match gives the result of the first pattern
                                that the value matches.
                              properties:
                                fallbackTo:
                                  description: FallbackTo chooses between FallbackValue,
                                    the default, and the input.
                                  enum:
                                  - Value
                                  - Input
                                  type: string
                                fallbackValue:
                                  description: |-
                                    FallbackValue is the result when none matches. Without one, the patch is
                                    skipped, or before v4 writes null.
                                  x-kubernetes-preserve-unknown-fields: true
                                patterns:
                                  description: Patterns are tried in order.
                                  items:
                                    description: A MatchPattern is a literal or a
                                      regular expression, and its result.
                                    properties:
                                      literal:
                                        description: Literal must equal the value.
                                        type: string
                                      regexp:
                                        description: Regexp must match somewhere in
                                          the value.
                                        type: string
                                      result:
                                        description: Result is what a match gives.
                                        x-kubernetes-preserve-unknown-fields: true
                                      type:
                                        description: Type of the pattern. The default
                                          is literal.
                                        enum:
                                        - literal
                                        - regexp
                                        type: string
                                    type: object
                                  type: array
                              type: object
                            math:
                              description: Math multiplies or clamps a number.
                              properties:
                                clampMax:
                                  description: ClampMax is the upper bound of the
                                    result.
                                  format: int64
                                  type: integer
                                clampMin:
                                  description: ClampMin is the lower bound of the
                                    result.
                                  format: int64
                                  type: integer
                                multiply:
                                  description: Multiply is the factor.
                                  format: int64
                                  type: integer
                                type:
                                  description: Type of the operation. The default
                                    is Multiply.
                                  enum:
                                  - Multiply
                                  - ClampMin
                                  - ClampMax
                                  type: string
                              type: object
                            string:
                              description: String formats or edits the value as text.
                              properties:
                                convert:
                                  description: Convert names a conversion.
                                  enum:
                                  - ToUpper
                                  - ToLower
                                  - ToBase64
                                  - FromBase64
                                  - ToJson
                                  - ToSha1
                                  - ToSha256
                                  - ToSha512
                                  - ToAdler32
                                  type: string
                                fmt:
                                  description: Format is a Go format with one verb.
                                  type: string
                                join:
                                  description: Join joins the items of a list.
                                  properties:
                                    separator:
                                      description: Separator goes between the items.
                                      type: string
                                  required:
                                  - separator
                                  type: object
                                regexp:
                                  description: Regexp extracts a match.
                                  properties:
                                    group:
                                      description: Group is the group to extract.
                                        The default is the whole match.
                                      format: int64
                                      type: integer
                                    match:
                                      description: Match is a Go regular expression.
                                      type: string
                                  required:
                                  - match
                                  type: object
                                replace:
                                  description: Replace replaces every occurrence of
                                    some text.
                                  properties:
                                    replace:
                                      description: Replace is the text to put in its
                                        place.
                                      type: string
                                    search:
                                      description: Search is the text to find.
                                      type: string
                                  required:
                                  - replace
                                  - search
                                  type: object
                                trim:
                                  description: Trim is the prefix or suffix to remove.
                                  type: string
                                type:
                                  description: Type of the operation. The default
                                    is Format.
                                  enum:
                                  - Format
                                  - Convert
                                  - TrimPrefix
                                  - TrimSuffix
                                  - Regexp
                                  - Join
                                  - Replace
                                  type: string
                              type: object
                            type:
                              description: Type of the transform.
                              enum:
                              - map
                              - match
                              - math
                              - string
                              - convert
                              type: string
                          required:
                          - type
                          type: object
                        type: array
                      type:
                        description: |-
                          Type says what is read and what is written. The default is
                          FromCompositeFieldPath. FromValue, FromExpression and FromItemFieldPath
                          need v2.
                        enum:
                        - FromCompositeFieldPath
                        - ToCompositeFieldPath
                        - FromEnvironmentFieldPath
                        - ToEnvironmentFieldPath
                        - CombineFromComposite
                        - CombineToComposite
                        - CombineFromEnvironment
                        - CombineToEnvironment
                        - PatchSet
                        - FromValue
                        - FromExpression
                        - FromItemFieldPath
                        type: string
                      value:
                        description: Value is what a FromValue patch writes. It may
                          be null.
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  type: array
                readinessChecks:
                  description: |-
                    ReadinessChecks must all pass for the resource to be ready. With none,
                    its Ready condition must be True. From v4, Kubernetes' own kinds need none.
                  items:
                    description: A ReadinessCheck is a test of an observed resource.
                    properties:
                      fieldPath:
                        description: FieldPath is the field to test.
                        type: string
                      matchCondition:
                        description: MatchCondition is the condition that the resource
                          must have.
                        properties:
                          status:
                            description: Status of the condition, such as "True".
                            type: string
                          type:
                            description: Type of the condition, such as Ready.
                            type: string
                        required:
                        - status
                        - type
                        type: object
                      matchInteger:
                        description: MatchInteger is the number that the field must
                          hold.
                        format: int64
                        type: integer
                      matchString:
                        description: MatchString is the text that the field must hold.
                        type: string
                      type:
                        description: Type of the check.
                        enum:
                        - None
                        - NonEmpty
                        - MatchString
                        - MatchInteger
                        - MatchTrue
                        - MatchFalse
                        - MatchCondition
                        type: string
                    required:
                    - type
                    type: object
                  type: array
              type: object
            type: array
          rollout:
            description: Rollout moves each XR to an edited input, or another version,
              at its own time.
            properties:
              allowDeletions:
                description: |-
                  AllowDeletions names the resources or templates that a move may delete.
                  "*" allows any.
                items:
                  type: string
                type: array
              edits:
                description: |-
                  Edits is whether an edit that keeps the logic version is held back. If it
                  is false, such an edit only has to pass the trial. The default is true.
                type: boolean
              exclude:
                description: Exclude holds the XRs that it matches.
                properties:
                  names:
                    description: Names are "name" or "namespace/name", of an XR or
                      its claim.
                    items:
                      type: string
                    type: array
                  selector:
                    description: Selector matches an XR's labels.
                    properties:
                      matchExpressions:
                        description: matchExpressions is a list of label selector
                          requirements. The requirements are ANDed.
                        items:
                          description: |-
                            A label selector requirement is a selector that contains values, a key, and an operator that
                            relates the key and values.
                          properties:
                            key:
                              description: key is the label key that the selector
                                applies to.
                              type: string
                            operator:
                              description: |-
                                operator represents a key's relationship to a set of values.
                                Valid operators are In, NotIn, Exists and DoesNotExist.
                              type: string
                            values:
                              description: |-
                                values is an array of string values. If the operator is In or NotIn,
                                the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                the values array must be empty. This array is replaced during a strategic
                                merge patch.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: |-
                          matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                          map is equivalent to an element of matchExpressions, whose key field is "key", the
                          operator is "In", and the values array contains only "value". The requirements are ANDed.
                        type: object
                    type: object
                    x-kubernetes-map-type: atomic
                type: object
              expedite:
                description: |-
                  Expedite names an edition, such as "v2@3fa9c1d2e4b5". While that is the
                  target, XRs skip waves, windows, soak times and spread.
                type: string
              from:
                description: |-
                  From is the version that an existing XR with no record runs today. For
                  the built-in logic, the default is v1.
                type: string
              maxUnhealthy:
                description: |-
                  MaxUnhealthy is how many XRs may have regressed before the rollout halts.
                  The default is the sum of the gates' maxUnhealthy.
                format: int64
                minimum: 0
                type: integer
              paused:
                description: Paused stops every move but that of a pinned XR.
                type: boolean
              progressDeadline:
                description: |-
                  ProgressDeadline is how long a move or a creation may take before the XR
                  is Unhealthy. The default is "1h".
                type: string
              rollBackAfter:
                description: |-
                  RollBackAfter makes an XR that has been regressed for this long go back
                  by itself. It is off by default, as not every change can be undone.
                type: string
              waves:
                description: |-
                  Waves say which XRs may move from when. An XR belongs to the first that
                  admits it, and waits if none does. With no waves, all may move.
                items:
                  description: A Wave is a group of XRs, and the time from which they
                    may move.
                  properties:
                    after:
                      description: |-
                        After holds the wave until the XRs of an earlier wave have stayed healthy
                        on an edition.
                      properties:
                        healthyFor:
                          description: |-
                            HealthyFor is how long the canaries must have been healthy, such as "24h"
                            or "1d". The default is "15m".
                          type: string
                        maxUnhealthy:
                          description: MaxUnhealthy is how many canaries may fall
                            short. The default is 0.
                          format: int64
                          minimum: 0
                          type: integer
                        minXRs:
                          description: |-
                            MinXRs is how many canaries must have been healthy for that long. The
                            default is 1.
                          format: int64
                          maximum: 100
                          minimum: 0
                          type: integer
                        namespace:
                          description: Namespace limits the canaries to the XRs, or
                            the claims, of one namespace.
                          type: string
                        wave:
                          description: |-
                            Wave is the name of the earlier wave. That wave must choose its XRs by
                            selector.matchLabels, with no names.
                          type: string
                      required:
                      - wave
                      type: object
                    approved:
                      description: Approved is the only edition that the wave may
                        take, or "none".
                      type: string
                    finishSoak:
                      description: |-
                        FinishSoak keeps each XR of this wave on its edition until the gates that
                        watch it have had their healthyFor, so that edits can come at any rate.
                      type: boolean
                    include:
                      description: Include admits only the XRs that it matches.
                      properties:
                        names:
                          description: Names are "name" or "namespace/name", of an
                            XR or its claim.
                          items:
                            type: string
                          type: array
                        selector:
                          description: Selector matches an XR's labels.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                      type: object
                    minAge:
                      description: MinAge is how old the XR's CompositionRevision
                        must be, such as "72h".
                      type: string
                    name:
                      description: Name identifies the wave in messages.
                      type: string
                    notBefore:
                      description: NotBefore is the date or the RFC 3339 time at which
                        the wave opens.
                      type: string
                    percent:
                      description: Percent admits only that share of XRs, by a hash
                        of their names.
                      format: int64
                      maximum: 100
                      minimum: 0
                      type: integer
                    skipWindow:
                      description: SkipWindow lets the wave's XRs move outside their
                        windows, and in a freeze.
                      type: boolean
                    spread:
                      description: Spread staggers the wave's moves over this much
                        time, such as "1h".
                      type: string
                  type: object
                type: array
              window:
                description: Window is when an XR may move. Without it, any time.
                properties:
                  cron:
                    description: Cron gives the starts, in place of dayOfWeek and
                      timeOfDay.
                    type: string
                  dayOfWeek:
                    description: |-
                      DayOfWeek is a day's English name, in any letter case. Without it, the
                      window is daily.
                    type: string
                  duration:
                    description: Duration is how long the window lasts, such as "2h".
                    type: string
                  except:
                    description: |-
                      Except lists freezes. The window is shut in them, also for an XR that has
                      its own. A window may consist of except alone.
                    items:
                      description: A Freeze is a time in which no window opens.
                      properties:
                        from:
                          description: From is the first day, in the window's time
                            zone, or an RFC 3339 time.
                          type: string
                        until:
                          description: Until is the last day, which is included, or
                            an RFC 3339 time.
                          type: string
                      required:
                      - from
                      - until
                      type: object
                    type: array
                  fromFieldPaths:
                    description: |-
                      FromFieldPaths are fields of the XR that may hold its own window. The
                      first that has a start overrides this one, field by field.
                    items:
                      type: string
                    type: array
                  timeOfDay:
                    description: TimeOfDay is the start, as HH:MM or HH:MM:SS.
                    type: string
                  timeZone:
                    description: TimeZone is an IANA name. The default is UTC.
                    type: string
                  weekOfMonth:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      WeekOfMonth is 1 to 4, or "last". With 1 and a dayOfWeek of sunday, the
                      window opens only on the first Sunday of each month.
                    x-kubernetes-int-or-string: true
                type: object
              withdrawn:
                description: Withdrawn lists editions that no XR may move to, except
                  by a pin.
                items:
                  type: string
                type: array
            type: object
          ttl:
            description: TTL is how long Crossplane may keep the answer, such as "5m".
            type: string
          writeConnectionSecretToRef:
            description: |-
              WriteConnectionSecretToRef names the Secret that is composed to hold the
              connection details of a Crossplane v2 XR.
            properties:
              name:
                description: Name of the Secret.
                type: string
              namespace:
                description: Namespace of the Secret.
                type: string
              patches:
                description: Patches from the XR to the fields "name" and "namespace".
                items:
                  description: A Patch writes one value to one field, or applies a
                    patch set.
                  properties:
                    combine:
                      description: Combine joins several fields, in a patch of a Combine
                        type.
                      properties:
                        strategy:
                          description: Strategy says how to combine them.
                          enum:
                          - string
                          type: string
                        string:
                          description: String configures the string strategy.
                          properties:
                            fmt:
                              description: Format is a Go format, with a verb for
                                each variable.
                              type: string
                          required:
                          - fmt
                          type: object
                        variables:
                          description: Variables are the fields to read. If one is
                            missing, so is the result.
                          items:
                            description: A CombineVariable is one field that is combined.
                            properties:
                              fromFieldPath:
                                description: FromFieldPath is the field to read.
                                type: string
                            required:
                            - fromFieldPath
                            type: object
                          minItems: 1
                          type: array
                      required:
                      - strategy
                      - variables
                      type: object
                    condition:
                      description: |-
                        Condition is a CEL expression that must be true for the patch to apply.
                        It needs v2.
                      type: string
                    exclude:
                      description: |-
                        Exclude skips the patch for some XRs, even if include matches them. It
                        needs v2.
                      properties:
                        names:
                          description: Names are "name" or "namespace/name", of an
                            XR or its claim.
                          items:
                            type: string
                          type: array
                        selector:
                          description: Selector matches an XR's labels.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                      type: object
                    expression:
                      description: Expression is the CEL expression of a FromExpression
                        patch.
                      type: string
                    fromFieldPath:
                      description: FromFieldPath is the field to read.
                      type: string
                    include:
                      description: Include limits the patch to some XRs. It needs
                        v2.
                      properties:
                        names:
                          description: Names are "name" or "namespace/name", of an
                            XR or its claim.
                          items:
                            type: string
                          type: array
                        selector:
                          description: Selector matches an XR's labels.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                      type: object
                    patchSetName:
                      description: PatchSetName is the patch set that a patch of type
                        PatchSet applies.
                      type: string
                    policy:
                      description: Policy says what to do when the source is missing,
                        or the target has a value.
                      properties:
                        fromFieldPath:
                          description: |-
                            FromFieldPath says whether the source may be missing. The default is
                            Optional.
                          enum:
                          - Optional
                          - Required
                          type: string
                        mergeOptions:
                          description: |-
                            MergeOptions is the older form of toFieldPath, from Crossplane's
                            mode: Resources.
                          properties:
                            appendSlice:
                              description: AppendSlice appends to lists.
                              type: boolean
                            keepMapValues:
                              description: KeepMapValues keeps the values that an
                                object already has.
                              type: boolean
                          type: object
                        onConflict:
                          description: |-
                            OnConflict says what happens when an earlier patch wrote a different
                            value to the field. The default is Overwrite. It needs v2.
                          enum:
                          - Overwrite
                          - Keep
                          - Warn
                          - Fail
                          type: string
                        toFieldPath:
                          description: |-
                            ToFieldPath says whether the value replaces an existing one, or is merged
                            into it. The default is Replace. Append adds the value to a list as one
                            item, and needs v3.
                          enum:
                          - Replace
                          - MergeObjects
                          - MergeObjectsAppendArrays
                          - ForceMergeObjects
                          - ForceMergeObjectsAppendArrays
                          - MergeObject
                          - AppendArray
                          - Append
                          type: string
                      type: object
                    toFieldPath:
                      description: ToFieldPath is the field to write. It defaults
                        to fromFieldPath.
                      type: string
                    transforms:
                      description: Transforms apply to the value in order.
                      items:
                        description: |-
                          A Transform turns one value into another. The field that Type names
                          configures it.
                        properties:
                          convert:
                            description: Convert changes the value's type.
                            properties:
                              format:
                                description: |-
                                  Format says how to read text: quantity for float64, json for object and
                                  array.
                                enum:
                                - none
                                - quantity
                                - json
                                type: string
                              toType:
                                description: ToType is the new type.
                                enum:
                                - string
                                - int
                                - int64
                                - bool
                                - float64
                                - object
                                - array
                                type: string
                            required:
                            - toType
                            type: object
                          map:
                            description: Map looks the value up.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          match:
                            description: Match gives the result of the first pattern
                              that the value matches.
                            properties:
                              fallbackTo:
                                description: FallbackTo chooses between FallbackValue,
                                  the default, and the input.
                                enum:
                                - Value
                                - Input
                                type: string
                              fallbackValue:
                                description: |-
                                  FallbackValue is the result when none matches. Without one, the patch is
                                  skipped, or before v4 writes null.
                                x-kubernetes-preserve-unknown-fields: true
                              patterns:
                                description: Patterns are tried in order.
                                items:
                                  description: A MatchPattern is a literal or a regular
                                    expression, and its result.
                                  properties:
                                    literal:
                                      description: Literal must equal the value.
                                      type: string
                                    regexp:
                                      description: Regexp must match somewhere in
                                        the value.
                                      type: string
                                    result:
                                      description: Result is what a match gives.
                                      x-kubernetes-preserve-unknown-fields: true
                                    type:
                                      description: Type of the pattern. The default
                                        is literal.
                                      enum:
                                      - literal
                                      - regexp
                                      type: string
                                  type: object
                                type: array
                            type: object
                          math:
                            description: Math multiplies or clamps a number.
                            properties:
                              clampMax:
                                description: ClampMax is the upper bound of the result.
                                format: int64
                                type: integer
                              clampMin:
                                description: ClampMin is the lower bound of the result.
                                format: int64
                                type: integer
                              multiply:
                                description: Multiply is the factor.
                                format: int64
                                type: integer
                              type:
                                description: Type of the operation. The default is
                                  Multiply.
                                enum:
                                - Multiply
                                - ClampMin
                                - ClampMax
                                type: string
                            type: object
                          string:
                            description: String formats or edits the value as text.
                            properties:
                              convert:
                                description: Convert names a conversion.
                                enum:
                                - ToUpper
                                - ToLower
                                - ToBase64
                                - FromBase64
                                - ToJson
                                - ToSha1
                                - ToSha256
                                - ToSha512
                                - ToAdler32
                                type: string
                              fmt:
                                description: Format is a Go format with one verb.
                                type: string
                              join:
                                description: Join joins the items of a list.
                                properties:
                                  separator:
                                    description: Separator goes between the items.
                                    type: string
                                required:
                                - separator
                                type: object
                              regexp:
                                description: Regexp extracts a match.
                                properties:
                                  group:
                                    description: Group is the group to extract. The
                                      default is the whole match.
                                    format: int64
                                    type: integer
                                  match:
                                    description: Match is a Go regular expression.
                                    type: string
                                required:
                                - match
                                type: object
                              replace:
                                description: Replace replaces every occurrence of
                                  some text.
                                properties:
                                  replace:
                                    description: Replace is the text to put in its
                                      place.
                                    type: string
                                  search:
                                    description: Search is the text to find.
                                    type: string
                                required:
                                - replace
                                - search
                                type: object
                              trim:
                                description: Trim is the prefix or suffix to remove.
                                type: string
                              type:
                                description: Type of the operation. The default is
                                  Format.
                                enum:
                                - Format
                                - Convert
                                - TrimPrefix
                                - TrimSuffix
                                - Regexp
                                - Join
                                - Replace
                                type: string
                            type: object
                          type:
                            description: Type of the transform.
                            enum:
                            - map
                            - match
                            - math
                            - string
                            - convert
                            type: string
                        required:
                        - type
                        type: object
                      type: array
                    type:
                      description: |-
                        Type says what is read and what is written. The default is
                        FromCompositeFieldPath. FromValue, FromExpression and FromItemFieldPath
                        need v2.
                      enum:
                      - FromCompositeFieldPath
                      - ToCompositeFieldPath
                      - FromEnvironmentFieldPath
                      - ToEnvironmentFieldPath
                      - CombineFromComposite
                      - CombineToComposite
                      - CombineFromEnvironment
                      - CombineToEnvironment
                      - PatchSet
                      - FromValue
                      - FromExpression
                      - FromItemFieldPath
                      type: string
                    value:
                      description: Value is what a FromValue patch writes. It may
                        be null.
                      x-kubernetes-preserve-unknown-fields: true
                  type: object
                type: array
            type: object
        type: object
    served: true
    storage: true
