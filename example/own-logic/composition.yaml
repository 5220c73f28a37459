apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: website
spec:
  compositeTypeRef: {apiVersion: platform.example.org/v1, kind: Website}
  mode: Pipeline
  pipeline:
  - step: website
    functionRef: {name: function-website}
    input:
      apiVersion: website.fn.example.org/v1
      kind: Input
      image: nginx:1.29
      # The dispatcher takes these two off before the function reads its input.
      logicVersion: v2
      rollout:
        from: v1
        window: {dayOfWeek: sunday, timeOfDay: "02:00", duration: 2h}
