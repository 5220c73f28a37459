---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: pipelines.versioned.fn.crossplane.io
spec:
  group: versioned.fn.crossplane.io
  names:
    categories:
    - crossplane
    kind: Pipeline
    listKind: PipelineList
    plural: pipelines
    singular: pipeline
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: |-
          Pipeline is the input of a last step that rolls out all the steps before it.
          It is never installed as a custom resource: its CRD only describes the schema.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          rollout:
            description: |-
              Rollout moves each XR to the edited steps at its own time. It cannot have
              from, or edits: false.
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
        type: object
    served: true
    storage: true
