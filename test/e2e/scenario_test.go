//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const (
	ownInput       = "apiVersion: versioned.fn.crossplane.io/v1beta1\nkind: Resources\n"
	incumbentInput = "apiVersion: pt.fn.crossplane.io/v1beta1\nkind: Resources\n"

	keyPrefix  = "versioned.fn.crossplane.io/"
	versionKey = keyPrefix + "logic-version"
	editionKey = keyPrefix + "edition"
	pinKey     = keyPrefix + "pin"
	pauseLabel = keyPrefix + "paused"
)

// disk is the result of formatting 20 with "%dGi" in each version. It shows which version composed a resource.
var disk = map[string]string{"v1": "%!d(float64=20)Gi", "v2": "20Gi", "v3": "20Gi"}

// A shape is one of Crossplane's two kinds of XR.
type shape struct {
	title            string // For the names of tests.
	xrd              string // The file that defines it.
	requested        string // The kind that a user creates and edits.
	composite        string
	composed         string
	crossplaneFields string // Where the XR and its claim hold Crossplane's own fields.
}

var (
	namespaced = shape{
		title: "Namespaced", xrd: "testdata/xrd-namespaced.yaml",
		requested: "App", composite: "App", composed: "Part", crossplaneFields: "spec.crossplane",
	}
	legacy = shape{
		title: "Claim", xrd: "testdata/xrd-legacy.yaml",
		requested: "LegacyApp", composite: "XLegacyApp", composed: "ClusterPart", crossplaneFields: "spec",
	}
)

// A scenario has a namespace, a Composition and a function of its own.
type scenario struct {
	*cluster
	shape

	t        *testing.T
	name     string
	function string // What the Composition's step calls.
	revision string // The latest that was published.
	pings    int
	created  []*app

	afterUpgrade func() // The upgrade step that a history needs, or nil.
}

func newScenario(t *testing.T, c *cluster, s shape) *scenario {
	t.Helper()
	_, name, _ := strings.Cut(strings.ToLower(t.Name()), "/")
	name = strings.ReplaceAll(name, "/", "-")
	c.apply(t, parse(t, `{apiVersion: v1, kind: Namespace, metadata: {name: %s}}`, name))
	return &scenario{cluster: c, shape: s, t: t, name: name, function: name}
}

func (s *scenario) installOurs(args ...string) *function {
	return s.install(s.t, s.name, *functionPath, args...)
}

// template returns one line of YAML that composes the part with the given role.
func (s *scenario) template(name, role string) string {
	if name != "" {
		name = "name: " + name + ", "
	}
	return strings.Join(strings.Fields(fmt.Sprintf(`{%s
		base: {apiVersion: %s, kind: %s, spec: {role: %s, public: false}},
		readinessChecks: [{type: None}],
		patches: [
			{type: FromCompositeFieldPath, fromFieldPath: metadata.labels.scenario},
			{type: FromCompositeFieldPath, fromFieldPath: metadata.labels.app},
			{type: FromCompositeFieldPath, fromFieldPath: spec.size, toFieldPath: spec.disk,
				transforms: [{type: string, string: {type: Format, fmt: "%%dGi"}}]}]}`, name, testAPI, s.composed, role)), " ")
}

// resources returns the body of an input, with each field on one line. It also copies the XR's ping and revision to its
// status, which is how app.reconcile sees that a call has been made. The long TTL keeps Crossplane from polling.
func (s *scenario) resources(templates ...string) string {
	return fmt.Sprintf("ttl: 1h\nresources: [%s]\nenvironment: {patches: ["+
		"{type: FromCompositeFieldPath, fromFieldPath: spec.ping, toFieldPath: ping}, "+
		"{type: FromCompositeFieldPath, fromFieldPath: %s.compositionRevisionRef.name, toFieldPath: revision}, "+
		"{type: ToCompositeFieldPath, fromFieldPath: ping, toFieldPath: status.ping}, "+
		"{type: ToCompositeFieldPath, fromFieldPath: revision, toFieldPath: status.revision}]}\n",
		strings.Join(templates, ", "), s.crossplaneFields)
}

// named is like resources, with one template for each role, named after that role.
func (s *scenario) named(roles ...string) string {
	templates := make([]string, len(roles))
	for i, role := range roles {
		templates[i] = s.template(role, role)
	}
	return s.resources(templates...)
}

// publish changes the Composition, and waits for its new revision. Each YAML document in input is a step.
// Labels are "key: value".
func (s *scenario) publish(input string, labels ...string) {
	s.t.Helper()
	s.apply(s.t, s.composition(input, labels...))
	s.awaitNewRevision()
}

func (s *scenario) composition(input string, labels ...string) object {
	s.t.Helper()
	composition := parse(s.t, `
apiVersion: %s
kind: Composition
metadata: {name: %[2]s, labels: {scenario: %[2]s, %s}}
spec:
  compositeTypeRef: {apiVersion: %s, kind: %s}
  mode: Pipeline
  pipeline: [{step: compose, functionRef: {name: %s}}]`,
		compositionAPI, s.name, strings.Join(labels, ", "), testAPI, s.composite, s.function)
	inputs, steps := parseAll(s.t, input), []any{map[string]any(composition.list("spec.pipeline")[0])}
	composition.list("spec.pipeline")[0]["input"] = inputs[len(inputs)-1]
	for i, earlier := range inputs[:len(inputs)-1] {
		step := map[string]any{"step": fmt.Sprint("earlier-", i), "functionRef": object{"name": s.function}, "input": earlier}
		steps = slices.Insert(steps, i, any(step))
	}
	composition["spec"].(map[string]any)["pipeline"] = steps
	return composition
}

func (s *scenario) awaitNewRevision() {
	s.t.Helper()
	eventually(s.t, "a new revision", func() error {
		revisions, err := s.list(s.t, compositionAPI, "CompositionRevision", "crossplane.io/composition-name="+s.name)
		if len(revisions) == 0 {
			return fmt.Errorf("there is none (error: %w)", err)
		}
		latest := slices.MaxFunc(revisions, func(a, b object) int {
			return int(a.at("spec.revision").(int64) - b.at("spec.revision").(int64))
		}).text("metadata.name")
		if latest == s.revision {
			return fmt.Errorf("%s is still the latest", latest)
		}
		s.revision = latest
		return nil
	})
}
