# Every sample is given these.
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: apps.example.org}
spec:
  group: example.org
  names: {kind: App}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [size, tier]
            properties:
              size: {type: integer, minimum: 1, maximum: 1000000}
              ratio: {type: number}
              tier: {type: string, enum: [gold, silver], default: silver}
              team: {type: string, pattern: '^[a-z]+$', maxLength: 8, required: true}
              public: {type: boolean}
              zones: {type: array, items: {type: string}, maxItems: 2}
              subnets: {type: array, items: {type: object, properties: {name: {type: string}, port: {type: integer}}}}
              tags: {type: object, additionalProperties: {type: string}}
              extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
              maintenance: {type: object, properties: {cron: {type: string}}}
          status:
            type: object
            properties:
              ids: {type: array, items: {type: string}}
              count: {type: integer}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: disks.example.org}
spec:
  group: example.org
  names: {kind: Disk}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              size: {type: integer}
              class: {type: string, enum: [ssd, hdd]}
              port: {x-kubernetes-int-or-string: true}
              zones: {type: array, items: {type: string}}
              rules: {type: array, items: {type: object, required: [port], properties: {port: {type: integer}, note: {type: string}}}}
          status:
            type: object
            properties:
              id: {type: string}
              attached: {type: boolean}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: networks.example.org}
spec:
  group: example.org
  names: {kind: Network}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            x-kubernetes-validations:
            - {message: spec.forProvider.cidr is a required parameter, rule: has(self.forProvider.cidr)}
            properties:
              managementPolicies: {type: array}
              initProvider: {type: object, properties: {cidr: {type: string}}}
              forProvider:
                type: object
                required: [region, mode]
                properties: {region: {type: string}, cidr: {type: string}, mode: {type: string, default: auto}}
