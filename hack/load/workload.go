package main

import (
	"context"
	"fmt"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"

	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
)

// programs returns what to measure. The first gives the answer that the others must match.
func (c measureCommand) programs(resources int) []program {
	ours := []string{c.Function, "--metrics-address="}
	programs := []program{{"This function, on the same input", ours, versiontest.Workload(resources)}}
	for _, version := range c.Versions {
		programs = append(programs, program{"This function, `logicVersion: " + version + "`", ours, ownInput(resources, "logicVersion", version)})
	}
	type object = map[string]any
	canaries := object{"name": "canary", "include": object{"selector": object{"matchLabels": object{"stage": "dev"}}}}
	rollout := object{"waves": []any{canaries, object{"after": object{"wave": "canary"}}}}
	programs = append(programs, program{"This function, with a rollout", ours, ownInput(resources, "rollout", rollout)})
	if c.Incumbent != "" {
		programs = append(programs, program{"function-patch-and-transform", []string{c.Incumbent}, versiontest.Workload(resources)})
	}
	if c.GoTemplating != "" {
		req := versiontest.Workload(resources)
		req.Input = versiontest.Struct(map[string]any{
			"apiVersion": "gotemplating.fn.crossplane.io/v1beta1", "kind": "GoTemplate", "source": "Inline",
			"inline": map[string]any{"template": fmt.Sprintf("{{ $count := %d }}%s", resources, goTemplate)},
		})
		programs = append(programs, program{"function-go-templating", []string{c.GoTemplating}, req})
	}
	return programs
}

// ownInput returns the workload with this function's type of input, and one more field in that.
func ownInput(resources int, field string, value any) *fnv1.RunFunctionRequest {
	req := versiontest.Workload(resources)
	input := wire.Read(req.GetInput()).DecodeObject()
	input["apiVersion"], input[field] = "versioned.fn.crossplane.io/v1beta1", value
	req.Input = versiontest.Struct(input)
	return req
}

// goTemplate composes what versiontest.Workload does, with a loop in place of a template for each resource.
const goTemplate = `
{{- $xr := .observed.composite.resource }}
{{- $network := (index .context "apiextensions.crossplane.io/environment").network }}
{{- range $i := until $count }}
---
apiVersion: example.org/v1
kind: Thing
metadata:
  annotations:
    gotemplating.fn.crossplane.io/composition-resource-name: db-{{ $i }}
  labels:
    example.org/team: {{ $xr.spec.tags.team }}
spec:
  secretRef:
    name: {{ $xr.metadata.name }}-db-{{ $i }}
  forProvider:
    engine: postgres
    public: false
    tags: {{ merge (dict "managed" "yes") $xr.spec.tags | toJson }}
    class: {{ get (dict "small" "s.1" "large" "l.8") $xr.spec.size }}
    region: {{ $xr.spec.region }}
    zone: {{ regexFind "^[a-z]+" $xr.spec.region }}
    backup:
      days: {{ mul $xr.spec.weeks 7 }}
    network: {{ $network.id }}
    groups: {{ toJson $network.groups }}
{{- end }}
---
apiVersion: {{ $xr.apiVersion }}
kind: {{ $xr.kind }}
status:
  hosts:
  {{- range $name, $db := .observed.resources }}
    {{ $name }}: {{ $db.resource.status.atProvider.field1 }}
  {{- end }}
`

// checkAnswer fails unless the program gives every resource the same spec, and the XR the same status, as want has.
func (p program) checkAnswer(ctx context.Context, want *fnv1.RunFunctionResponse) error {
	got, err := p.answer(ctx)
	if err != nil {
		return err
	}
	compared := func(rsp *fnv1.RunFunctionResponse) map[string]any {
		parts := map[string]any{"the XR": wire.Read(rsp.GetDesired().GetComposite().GetResource()).At("status").Decode()}
		for key, r := range rsp.GetDesired().GetResources() {
			parts[key] = wire.Read(r.GetResource()).At("spec").Decode()
		}
		return parts
	}
	if diff := cmp.Diff(compared(want), compared(got)); diff != "" {
		return fmt.Errorf("%s gives another answer (-want +got):\n%s", p.title, diff)
	}
	return nil
}
