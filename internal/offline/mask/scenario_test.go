package mask_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
)

// The marker is the secret in every scenario. Each transform that a scenario uses keeps the word "canary", in one case or the other.
const (
	marker     = "hunter2canary"
	plainValue = "an-ordinary-value"
)

// A scenario is a random pipeline that carries the marker from field to field, and from step to step.
type scenario struct {
	*rand.Rand
	steps     [][]string // The templates of each step.
	templates int

	// at is a CEL expression for where the marker is now. Patch is the start of a patch that reads it there, if there is one.
	at, patch string
	// fromXR means that the marker starts in the XR's spec. It is then a secret only because it ends up in a Secret.
	fromXR bool
	// beyondTheServer means that a step fails on the XR's own field, and only another step makes that field a secret.
	beyondTheServer bool
}

func pick[T any](s *scenario, choices ...T) T { return choices[s.IntN(len(choices))] }

func newScenario(seed uint64) *scenario {
	s := &scenario{Rand: rand.New(rand.NewPCG(seed, 0)), steps: [][]string{{
		`{name: login, base: {apiVersion: v1, kind: Secret}}`,
		`{name: db, base: {apiVersion: example.org/v1, kind: Thing}, patches: [{fromFieldPath: spec.plain}]}`,
	}}}
	s.start()
	for range s.IntN(4) {
		if s.IntN(3) == 0 {
			s.expose()
		}
		s.carry()
	}
	s.expose()
	if s.fromXR {
		s.store()
	}
	s.beyondTheServer = s.beyondTheServer && len(s.steps) > 1
	return s
}

func (s *scenario) start() {
	switch s.IntN(5) {
	case 0:
		s.at = "string(observed.resources.db.connectionDetails.password)"
	case 1:
		s.at = "string(base64.decode(observed.resources.db.resource.status.manifest.data.password))"
	case 2:
		s.at = "string(base64.decode(observed.resources['log' + 'in'].resource.?data.password.orValue('')))"
	case 3:
		s.steps[0][0] = `{name: login, base: {apiVersion: v1, kind: Secret}, patches: [{type: ToEnvironmentFieldPath, ` +
			`fromFieldPath: data.password, toFieldPath: first, transforms: [{type: string, string: {type: Convert, convert: FromBase64}}]}]}`
		s.at, s.patch = "environment.first", "type: FromEnvironmentFieldPath, fromFieldPath: first"
	default:
		s.at, s.patch, s.fromXR = "xr.spec.password", "fromFieldPath: spec.password", true
	}
}

// add adds a template to the last step, and returns its name.
func (s *scenario) add(format string, args ...any) string {
	s.templates++
	name := fmt.Sprint("t", s.templates)
	last := &s.steps[len(s.steps)-1]
	*last = append(*last, fmt.Sprintf("{name: %s, base: {apiVersion: example.org/v1, kind: Thing}, %s}", name, fmt.Sprintf(format, args...)))
	return name
}

// changed returns an expression that makes the marker unlike the secret that it came from.
func (s *scenario) changed() string {
	return fmt.Sprintf(pick(s, "%s", "%s.upperAscii()", "%s.replace('r2', '')", "cel.bind(v, %s, 'x' + v.replace('hun', ''))"), s.at)
}

// read returns a patch, without its toFieldPath, whose value is the marker.
func (s *scenario) read() string {
	if s.patch == "" || s.IntN(3) == 0 {
		return fmt.Sprintf("type: FromExpression, expression: %q", s.changed())
	}
	return s.patch + pick(s, "", ", transforms: [{type: string, string: {type: Convert, convert: ToUpper}}]",
		", transforms: [{type: string, string: {type: TrimPrefix, trim: hunter}}]")
}

// carry moves the marker to another field, which may be read in a new step.
func (s *scenario) carry() {
	field := fmt.Sprint("field", s.templates)
	switch read := s.read(); s.IntN(4) {
	case 0:
		name := s.add("patches: [{%s, toFieldPath: spec.%s}]", read, field)
		s.steps = append(s.steps, nil)
		s.at, s.patch = fmt.Sprintf("desired.resources.%s.resource.spec.%s", name, field), ""
	case 1:
		s.steps = append(s.steps, []string{fmt.Sprintf("environment: {patches: [{type: FromExpression, expression: %q, toFieldPath: %s}, "+
			"{type: ToCompositeFieldPath, fromFieldPath: %[2]s, toFieldPath: status.%[2]s}]}", s.changed(), field)}, nil)
		s.at, s.patch = "desired.composite.resource.status."+field, ""
	default:
		s.steps = append(s.steps, []string{fmt.Sprintf("environment: {patches: [{type: FromExpression, expression: %q, toFieldPath: %s}]}",
			s.changed(), field)})
		if s.IntN(2) == 0 {
			s.steps = append(s.steps, nil)
		}
		s.at = pick(s, "environment.", "context['apiextensions.crossplane.io/environment'].") + field
		s.patch = pick(s, "type: FromEnvironmentFieldPath, fromFieldPath: "+field,
			"type: CombineFromEnvironment, combine: {strategy: string, string: {fmt: 'a%s'}, variables: [{fromFieldPath: "+field+"}]}")
	}
}

// expose adds a template that would show the marker: as a value, as a key, or in a message.
func (s *scenario) expose() {
	s.beyondTheServer = s.beyondTheServer || s.at == "xr.spec.password"
	asKey := func(v, policy string) string {
		return fmt.Sprintf("{type: FromExpression, expression: %q, toFieldPath: spec.tokens, policy: {%s}}",
			"{"+s.at+".upperAscii(): "+v+"}", policy)
	}
	loop := fmt.Sprintf("forEach: {expression: %q}", fmt.Sprintf(pick(s, "[%s]", "{%s: 1}", "{%s: 1}.map(k, k)"), s.changed()))
	switch s.IntN(19) {
	case 0, 1:
		s.add("patches: [{%s, toFieldPath: spec.value}, {type: FromValue, value: later, toFieldPath: spec.%s}]", s.read(),
			pick(s, "value", "other"))
	case 2:
		s.add("patches: [%s, %s]", asKey("1", ""), asKey("2", "toFieldPath: ForceMergeObjects, onConflict: "+pick(s, "Warn", "Keep", "Fail")))
	case 3:
		s.add("patches: [%s, {type: FromValue, value: 2, toFieldPath: 'spec.tokens[*]%s', policy: {onConflict: Warn}}]",
			asKey("1", ""), pick(s, "", ".a", "[*]"))
	case 4:
		s.add("patches: [%s, {type: FromValue, value: {}, toFieldPath: spec.tokens}]", asKey("1", ""))
	case 5, 6:
		s.add("%s, patches: [{type: FromItemFieldPath, fromFieldPath: key, toFieldPath: 'spec.by-$(key)'}]", loop)
	case 7:
		s.add("%s, patches: [{fromFieldPath: 'spec.missing.$(key)', toFieldPath: spec.a, policy: {fromFieldPath: %s}}]",
			loop, pick(s, "Required", "Optional"))
	case 8:
		s.add("forEach: {expression: %q}", "["+s.at+", "+s.at+"]")
	case 9:
		s.add("patches: [{type: FromExpression, expression: %q, toFieldPath: spec.a, transforms: [{type: map, map: {a: b}}]}]", s.at)
	case 10:
		s.add("patches: [{type: FromExpression, expression: %q, toFieldPath: spec.a}]", "timestamp("+s.at+")")
	case 11:
		s.add("patches: [{type: FromExpression, expression: %q, toFieldPath: spec.a, policy: {fromFieldPath: Required}}]", "xr.spec["+s.at+"]")
	case 12:
		s.add("condition: %q", "{"+s.at+": 1}.all(k, xr.spec[k] == 1)")
	case 13:
		s.add("patches: [{%s, toFieldPath: spec.list, policy: {toFieldPath: Append}}]", s.read())
	case 14:
		s.add("patches: [{type: FromExpression, expression: %q, toFieldPath: spec.tokens}]",
			fmt.Sprintf(pick(s, "{'a': 1}.merge({%s: 2})", "[%s].transformMapEntry(i, v, {v: i})",
				"[1, 2].transformMapEntry(i, v, {%s: i})"), s.changed()))
	case 15:
		s.add(`forEach: {expression: "[1, 2]"}, patches: [{%s, toFieldPath: metadata.name}]`, s.read())
	case 16:
		s.add("%s, dependsOn: [%s]", loop, s.add("patches: []"))
	case 17:
		s.add("forEach: {expression: %q}, patches: [{type: FromValue, value: same, toFieldPath: metadata.name}]", "['a', "+s.changed()+"]")
	default:
		s.add("patches: [{type: FromExpression, expression: %q, toFieldPath: spec.a, transforms: [{type: convert, convert: {toType: "+
			"object, format: json}}]}]",
			`'{"' + `+s.changed()+` + '": 1}'`)
	}
}

// store puts the marker in a Secret or a connection detail, as a hash, so that the stored text gives no clue.
func (s *scenario) store() {
	patch := fmt.Sprintf("type: FromExpression, expression: %q, transforms: [{type: string, string: {type: Convert, convert: ToSha256}}]", s.at)
	switch s.IntN(3) {
	case 0:
		last := &s.steps[len(s.steps)-1]
		*last = append(*last,
			fmt.Sprintf("{name: stored, base: {apiVersion: v1, kind: Secret}, patches: [{%s, toFieldPath: stringData.a}]}", patch))
	case 1:
		last := &s.steps[len(s.steps)-1]
		*last = append(*last, fmt.Sprintf("{name: stored, base: {apiVersion: example.org/v1, kind: Object, spec: {manifest: {kind: Secret}}}, "+
			"patches: [{%s, toFieldPath: spec.manifest.data.a}]}", patch))
	default:
		s.add("patches: [{%s, toFieldPath: spec.a}], connectionDetails: [{name: a, type: FromFieldPath, fromFieldPath: spec.a}]", patch)
	}
}

// files returns the XR, its resources and its Composition.
func (s *scenario) files() string {
	var steps []string
	for i, templates := range s.steps {
		environment := ""
		if len(templates) > 0 && strings.HasPrefix(templates[0], "environment:") {
			environment, templates = templates[0]+", ", templates[1:]
		}
		if environment != "" || len(templates) > 0 {
			steps = append(steps, fmt.Sprintf("{step: s%d, functionRef: {name: fn}, input: {apiVersion: versioned.fn.crossplane.io/v1beta1, "+
				"kind: Resources, logicVersion: v3, recordName: s%[1]d, %sresources: [%s]}}", i, environment, strings.Join(templates, ", ")))
		}
	}
	inXR, stored := "none", marker
	if s.fromXR {
		inXR, stored = marker, "something-else"
	}
	return strings.NewReplacer("IN_XR", inXR, "STORED", base64.StdEncoding.EncodeToString([]byte(stored)), "PLAIN", plainValue,
		"STEPS", strings.Join(steps, ", ")).Replace(files)
}

const files = `
apiVersion: example.org/v1
kind: App
metadata: {name: app, namespace: team}
spec: {password: IN_XR, plain: PLAIN}
---
apiVersion: v1
kind: Secret
metadata: {name: login, namespace: team, annotations: {crossplane.io/composition-resource-name: login}}
data: {password: STORED}
---
apiVersion: example.org/v1
kind: Thing
metadata: {name: db, namespace: team, annotations: {crossplane.io/composition-resource-name: db}}
spec: {writeConnectionSecretToRef: {name: login}}
status: {manifest: {kind: Secret, data: {password: STORED}}}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: app}
spec: {compositeTypeRef: {apiVersion: example.org/v1, kind: App}, mode: Pipeline, pipeline: [STEPS]}
`
