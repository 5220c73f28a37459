//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
)

// An edit changes previewer.next in a way that depends on the seed.
type edit struct {
	name   string
	change func(*previewer)
	// isFatal says that the edit makes some XR fail. Any other edit that does so is a mistake in the test, and shows nothing.
	isFatal bool
	// leavesWaiting keeps all but the canary from taking the edit, so that the next one finds XRs on different editions.
	leavesWaiting bool
}

var (
	changeValue = edit{name: "ChangeValue", change: func(p *previewer) { p.anyPart().set(p.t, "base.spec.tier", p.newName("tier")) }}
	addPart     = edit{name: "AddTemplate", change: func(p *previewer) { p.setTemplates(append(p.templates(), p.newPart())) }}
	removePart  = edit{name: "RemoveTemplate", change: func(p *previewer) {
		name := p.anyPart().text("name")
		p.setTemplates(slices.DeleteFunc(p.templates(), func(t object) bool { return t.text("name") == name }))
		p.dropMovesTo(name)
	}}
	rename = edit{name: "Rename", change: func(p *previewer) {
		part := p.anyPart()
		p.dropMovesTo(part.text("name"))
		part["name"] = p.newName("part")
	}}
	renameWithMoved = edit{name: "RenameWithMoved", change: func(p *previewer) {
		part, name := p.anyPart(), p.newName("part")
		p.input().add(p.t, "moved", object{"from": part["name"], "to": name})
		part["name"] = name
	}}
	changeKind = edit{name: "ChangeKind", change: func(p *previewer) {
		part := p.anyPart()
		part.set(p.t, "base.kind", strings.NewReplacer("Part", "Spare", "Spare", "Part").Replace(part.text("base.kind")))
	}}
	fatalForOne = edit{name: "FatalForOneXR", isFatal: true, change: func(p *previewer) {
		p.anyPart().add(p.t, "patches", parse(p.t,
			`{fromFieldPath: metadata.labels.app, toFieldPath: spec.class, transforms: [{type: map, map: {a: small, c: large}}]}`))
	}}
	misspell = edit{name: "MisspeltField", isFatal: true, change: func(p *previewer) { p.anyPart()["patchs"] = []any{} }}
	addLoop  = edit{name: "AddLoop", change: func(p *previewer) {
		loop := p.newPart()
		loop["name"], loop["forEach"] = p.newName("loop"), object{"fromFieldPath": "spec.maintenance"}
		loop.add(p.t, "patches", parse(p.t, `{type: FromItemFieldPath, fromFieldPath: key, toFieldPath: spec.key}`))
		p.setTemplates(append(p.templates(), loop))
	}}
	addCondition = edit{name: "AddCondition", change: func(p *previewer) { p.anyPart()["condition"] = "xr.spec.size != 20" }}
	revert       = edit{name: "Revert", change: func(p *previewer) { p.next = copyOf(p.t, p.history[max(0, len(p.history)-2)]) }}
	switchAtOnce = edit{name: "SwitchVersion", change: func(p *previewer) {
		if p.switchVersion(); !p.rollsOutEdits {
			delete(p.input(), "rollout")
		}
	}}
	editOtherStep = edit{name: "EditBothSteps", change: func(p *previewer) {
		p.next.set(p.t, "spec.pipeline[0].input.resources[0].base.spec.tier", p.newName("tier"))
		changeValue.change(p)
	}}
)

// basicEdits work in every logic version.
var basicEdits = []edit{changeValue, addPart, removePart, rename, changeKind, fatalForOne, revert}

var otherEdits = []edit{
	renameWithMoved, addLoop, addCondition, misspell, switchAtOnce, editOtherStep,
	{name: "RemoveField", change: func(p *previewer) { delete(p.anyPart().at("base.spec").(map[string]any), "tags") }},
	{name: "ChangeList", change: func(p *previewer) {
		p.anyPart().set(p.t, "base.spec.ports", []any{443, 8000 + p.random.IntN(1000)}[p.random.IntN(2):])
	}},
	{name: "AddMetadata", change: func(p *previewer) {
		p.anyPart().set(p.t, "base.metadata", parse(p.t, `{labels: {example.org/team: %s}, annotations: {note: "two words"}}`, p.newName("team")))
	}},
	{name: "AddPatch", change: func(p *previewer) {
		p.anyPart().add(p.t, "patches", parse(p.t,
			`{fromFieldPath: spec.size, toFieldPath: spec.iops, transforms: [{type: math, math: {type: Multiply, multiply: %d}}]}`, 2+p.random.IntN(9)))
	}},
	{name: "PatchTheStatus", change: func(p *previewer) {
		p.templates()[0].add(p.t, "patches", parse(p.t, `{type: ToCompositeFieldPath, fromFieldPath: metadata.name, toFieldPath: status.summary}`))
	}},
	{name: "Reorder", change: func(p *previewer) {
		templates := p.templates()
		slices.Reverse(templates[1:])
		p.setTemplates(templates)
	}},
	{name: "NameAnExistingResource", change: func(p *previewer) {
		p.templates()[0].add(p.t, "patches", parse(p.t, `{fromFieldPath: metadata.labels.app, toFieldPath: metadata.name}`))
	}},
	{name: "InvalidName", isFatal: true, change: func(p *previewer) {
		part := p.newPart()
		part.set(p.t, "base.metadata.name", "Not_A_Name")
		p.setTemplates(append(p.templates(), part))
	}},
	{name: "ChangeImage", change: func(p *previewer) {
		p.templates()[0].set(p.t, "base.spec.template.spec.containers[0].image", p.newName("image"))
	}},
	{name: "OverwriteAProvidersValue", change: func(p *previewer) {
		for _, o := range p.now.objects {
			if o.at("spec.role") != nil {
				p.merge(p.t, parse(p.t, `{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: "%s"}, spec: {zone: guessed}}`,
					testAPI, o["kind"], o.text("metadata.name"), o.text("metadata.namespace")))
			}
		}
		p.anyPart().set(p.t, "base.spec.zone", p.newName("zone"))
		p.now = p.dump()
	}},
}

var (
	editionEdits = []edit{
		changeValue, removePart, rename, renameWithMoved, fatalForOne, misspell, addCondition, editOtherStep, switchAtOnce,
		{name: "ChangeValueForTheCanary", change: changeValue.change, leavesWaiting: true},
		{name: "AddTemplateForTheCanary", change: addPart.change, leavesWaiting: true},
	}
	destructiveEdits = []edit{
		removePart, changeKind, addLoop, revert, {name: "RenameForTheCanary", change: rename.change, leavesWaiting: true},
	}
)

var nestedEdits = []edit{
	{name: "AddNestedXR", change: (*previewer).addNestedXR},
	{name: "ChangeNestedValue", change: func(p *previewer) { p.nestedXR().set(p.t, "base.spec.size", 2+p.random.IntN(99)) }},
	{name: "ReplaceNestedResource", change: func(p *previewer) { p.nestedXR().set(p.t, "base.spec.maintenance", object{"x": "1", "z": "1"}) }},
	{name: "RemoveNestedXR", change: func(p *previewer) { p.setTemplates(p.templates()[:len(p.templates())-1]) }},
}

// addNestedXR adds a template for an XR of a second Composition, which composes a part for each key of a map.
func (p *previewer) addNestedXR() {
	inner := copyOf(p.t, p.next)
	loop := parse(p.t, "%s", p.template("inner", "inner"))
	loop["forEach"] = object{"fromFieldPath": "spec.maintenance"}
	inner.set(p.t, "metadata.name", p.name+"-inner")
	inner.set(p.t, "spec.pipeline", inner.list("spec.pipeline")[1:])
	inner.set(p.t, "spec.pipeline[0].input.resources", []object{loop})
	p.apply(p.t, inner)
	p.now = p.dump()

	nested := parse(p.t, `
name: nested
base: {apiVersion: %s, kind: %s, spec: {size: 1, maintenance: {x: "1", w: "1"}}}
readinessChecks: [{type: None}]
patches: [{fromFieldPath: metadata.labels.scenario}, {fromFieldPath: spec.ping}]`, testAPI, p.composite)
	nested.set(p.t, "base."+p.crossplaneFields+".compositionRef.name", p.name+"-inner")
	p.setTemplates(append(p.templates(), nested))
}

func (p *previewer) nestedXR() object { return p.templates()[len(p.templates())-1] }

// The values of rollout.waves.
const (
	canaryOnly = `[{name: canary, include: {selector: {matchLabels: {app: a}}}}, {name: rest, notBefore: "2999-01-01T00:00:00Z"}]`
	everyone   = `[{name: all}]`
)

func (p *previewer) setWaves(waves string) {
	p.input().set(p.t, "rollout.waves", parse(p.t, "waves: %s", waves)["waves"])
}

// firstComposition has two steps. Its Deployment and Secret are there because the API server rewrites them, which must not
// look like a change to a live value.
func (p *previewer) firstComposition(rollout object) object {
	const rest = `readinessChecks: [{type: None}], patches: [{fromFieldPath: metadata.labels.scenario}]`
	deployment := fmt.Sprintf(`{name: deployment, %s, base: {apiVersion: apps/v1, kind: Deployment, metadata: {namespace: %s}, spec: {
		paused: false, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [
		{name: main, image: first, ports: [{containerPort: 80}], resources: {limits: {cpu: 0.5, memory: 1024Mi}}}]}}}}}`, rest, p.name)
	secret := fmt.Sprintf(`{name: secret, %s, base: {apiVersion: v1, kind: Secret, metadata: {namespace: %s}, stringData: {password: hunter22}}}`,
		rest, p.name)
	composition := parse(p.t, `
apiVersion: %s
kind: Composition
metadata: {name: %[2]s, labels: {scenario: %[2]s}}
spec:
  compositeTypeRef: {apiVersion: %s, kind: %s}
  mode: Pipeline
  pipeline: [{step: extras, functionRef: {name: %[2]s}}, {step: compose, functionRef: {name: %[2]s}}]`,
		compositionAPI, p.name, testAPI, p.composite)

	input := parse(p.t, "%s%slogicVersion: %s", ownInput, p.resources(strings.Join(strings.Fields(deployment), " "), secret), p.versions[0])
	for range 4 {
		input.add(p.t, "resources", p.newPart())
	}
	if len(rollout) > 0 {
		input["rollout"] = rollout
	}
	composition.set(p.t, "spec.pipeline[1].input", input)
	composition.set(p.t, "spec.pipeline[0].input",
		parse(p.t, "%slogicVersion: v2\nrecordName: extras\nttl: 1h\nresources: [%s]", ownInput, p.template("extra", "extra")))
	return composition
}

func (p *previewer) newName(prefix string) string {
	p.names++
	return fmt.Sprint(prefix, p.names)
}

func (p *previewer) newPart() object {
	name := p.newName("part")
	part := parse(p.t, "%s", p.template(name, name))
	part.set(p.t, "base.spec.tags", object{"team": "shop"})
	part.set(p.t, "base.spec.ports", []any{80, 443})
	return part
}

func (p *previewer) input() object { return p.next.at("spec.pipeline[1].input").(map[string]any) }

// templates returns those of the step "compose". The Deployment's is always the first.
func (p *previewer) templates() []object { return p.input().list("resources") }

func (p *previewer) setTemplates(templates []object) { p.input().set(p.t, "resources", templates) }

func (p *previewer) anyPart() object {
	parts := slices.DeleteFunc(p.templates(), func(t object) bool { return !strings.HasPrefix(t.text("name"), "part") })
	return parts[p.random.IntN(len(parts))]
}

// dropMovesTo is for a template that goes away, since "moved" may not name it then.
func (p *previewer) dropMovesTo(name string) {
	if p.input().text("moved[0].to") == name {
		delete(p.input(), "moved")
	}
}

// switchVersion sets the other logic version, and returns the one that was set.
func (p *previewer) switchVersion() string {
	old := p.input().text("logicVersion")
	p.input()["logicVersion"] = p.versions[1-slices.Index(p.versions, old)]
	return old
}

// set stores a copy of a value.
func (o object) set(t *testing.T, path string, value any) {
	t.Helper()
	if err := fieldpath.Pave(o).SetValue(path, value); err != nil {
		t.Fatal(err)
	}
}

// add appends a copy of a value to a list.
func (o object) add(t *testing.T, path string, value any) {
	t.Helper()
	o.set(t, fmt.Sprintf("%s[%d]", path, len(o.list(path))), value)
}

func copyOf(t *testing.T, o object) object {
	t.Helper()
	return parse(t, "%s", asJSON(o))
}
