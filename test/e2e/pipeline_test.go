//go:build e2e

package e2e

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/function-versioned/function-versioned/internal/testutil/testcert"
)

// TestPipeline rolls out a pipeline of the real community functions. Run it with hack/check.sh go-templating.
func TestPipeline(t *testing.T) {
	if !*withGoTemplating {
		t.Skip("It needs -go-templating.")
	}
	theExampleRenders(t)
	c := startCluster(t)
	run(t, 0, c.kubectl(t, "create", "--dry-run=server", "--validate=strict", "-f", filepath.Join(root, "deploy", "runtime-config.yaml")))
	t.Run(c.core.shapes[0].title, func(t *testing.T) { newPipelineStory(newScenario(t, c, c.core.shapes[0])).play() })
}

// theExampleRenders runs the command in the example's README.
func theExampleRenders(t *testing.T) {
	t.Helper()
	_, command, _ := strings.Cut(string(read(t, filepath.Join(root, "example", "pipeline", "README.md"))), "\ngo run . render ")
	command, _, _ = strings.Cut(command, "\n")
	cmd := ours(strings.Fields("render " + command)...)
	cmd.Dir = root
	versions := map[string]string{}
	for _, o := range parseAll(t, string(run(t, 0, cmd))) {
		versions[o.text("metadata.name")] = o.text("spec.forProvider.engineVersion")
	}
	if versions["orders-instance"] != "16.4" || versions["staging-instance"] != "16.6" {
		t.Errorf("the example composes %v", versions)
	}
}

// A pipelineStory is a Composition of other functions, as it is being edited.
type pipelineStory struct {
	*scenario

	serving                   cluster // Its certificate is the Functions'. The scenario's is Crossplane's.
	ours, templating, renamed *function
	canary, prod, other       *app
	zones                     int

	mark       string
	templates  string   // The Function that the step "templates" calls.
	roles      []string // Each has a step of function-patch-and-transform.
	hasRollout bool
}

func newPipelineStory(s *scenario) *pipelineStory {
	pair, err := tls.LoadX509KeyPair(filepath.Join(s.certs, "tls.crt"), filepath.Join(s.certs, "tls.key"))
	if err != nil {
		s.t.Fatal(err)
	}
	p := &pipelineStory{scenario: s, serving: *s.cluster, mark: "first", templates: "templating", roles: []string{"cache"}}
	p.serving.certs = testcert.Identity{Certificate: pair}.ForServing(s.t)
	p.serving.install(s.t, "environment", tool("function-environment-configs"))
	p.serving.install(s.t, "patching", tool("function-patch-and-transform"))
	p.templating = p.serving.install(s.t, "templating", tool("function-go-templating"))
	p.renamed = p.serving.install(s.t, "templating-next", tool("function-go-templating"))
	p.ours = p.serving.install(s.t, "function-versioned", *functionPath)
	s.apply(s.t, parse(s.t, `{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: login}, stringData: {password: open-sesame}}`, s.name))
	p.moveZone()
	s.startProvider()
	return p
}

// moveZone edits the EnvironmentConfig, and returns its new zone.
func (p *pipelineStory) moveZone() string {
	p.zones++
	zone := fmt.Sprint("zone-", p.zones)
	p.apply(p.t, parse(p.t, `{apiVersion: %s, kind: EnvironmentConfig, metadata: {name: %s}, data: {zone: %s}}`, environmentAPI, p.name, zone))
	return zone
}

// template writes the zone twice: from the environment, and from its own requirement. Crossplane 1.20 answers only the second, as
// this release of function-environment-configs asks in a newer field.
func (p *pipelineStory) template() string {
	text, _ := json.Marshal(fmt.Sprintf(`{{ $xr := .observed.composite.resource }}
apiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1
kind: ExtraResources
requirements: {config: {apiVersion: %[6]s, kind: EnvironmentConfig, matchName: %[7]s}}
---
apiVersion: %[1]s
kind: %[2]s
metadata:
  labels: {scenario: {{ $xr.metadata.labels.scenario }}, app: {{ $xr.metadata.labels.app }}}
  annotations: {gotemplating.fn.crossplane.io/composition-resource-name: db, gotemplating.fn.crossplane.io/ready: "True"}
spec:
  role: db
  mark: %[3]s
  size: {{ $xr.spec.size }}
  login: {{ (getCredentialData . "db").password | toString | len }}
  environment: {{ dig "context" "apiextensions.crossplane.io/environment" "zone" "none" . }}
  required: {{ range dig "extraResources" "config" "items" list . }}{{ .resource.data.zone }}{{ end }}
---
apiVersion: %[1]s
kind: %[4]s
status:
  ping: {{ $xr.spec.ping | default "" | quote }}
  revision: {{ $xr.%[5]s.compositionRevisionRef.name }}
`, testAPI, p.composed, p.mark, p.composite, p.crossplaneFields, environmentAPI, p.name))
	return string(text)
}

func (p *pipelineStory) publish() {
	p.t.Helper()
	credentials := func(name string) string {
		return fmt.Sprintf("[{name: %s, source: Secret, secretRef: {namespace: %s, name: login}}]", name, p.name)
	}
	steps := []string{
		fmt.Sprintf(`{step: environment, functionRef: {name: environment}, input: {apiVersion: environmentconfigs.fn.crossplane.io/v1beta1,
			kind: Input, spec: {environmentConfigs: [{type: Reference, ref: {name: %s}}]}}}`, p.name),
		fmt.Sprintf(`{step: templates, functionRef: {name: %s}, credentials: %s, input: {apiVersion: gotemplating.fn.crossplane.io/v1beta1,
			kind: GoTemplate, source: Inline, inline: {template: %s}}}`, p.templates, credentials("db"), p.template()),
	}
	for _, role := range p.roles {
		steps = append(steps, fmt.Sprintf("{step: %s, functionRef: {name: patching}, input: {apiVersion: pt.fn.crossplane.io/v1beta1, "+
			"kind: Resources, resources: [%s]}}", role, p.scenario.template(role, role)))
	}
	if p.hasRollout {
		rollout, _ := json.Marshal(parse(p.t, "%s  allowDeletions: [cache]", p.gatedRollout(shortSoak))["rollout"])
		steps = append(steps, fmt.Sprintf("{step: rollout, functionRef: {name: function-versioned}, credentials: %s, "+
			"input: {apiVersion: versioned.fn.crossplane.io/v1beta1, kind: Pipeline, rollout: %s}}", credentials("any-name"), rollout))
	}
	p.apply(p.t, parse(p.t, `
apiVersion: %s
kind: Composition
metadata: {name: %[2]s, labels: {scenario: %[2]s}}
spec: {compositeTypeRef: {apiVersion: %s, kind: %s}, mode: Pipeline, pipeline: [%s]}`,
		compositionAPI, p.name, testAPI, p.composite, strings.ReplaceAll(strings.Join(steps, ", "), "\n\t\t\t", " ")))
	p.awaitNewRevision()
}

// runs edits the app's spec and the environment. It waits until the app has both, from the steps of a revision.
func (p *pipelineStory) runs(a *app, revision, mark, reason string, roles ...string) {
	p.t.Helper()
	zone := p.moveZone()
	a.set("spec.size", p.zones)
	want := object{"mark": mark, "size": strconv.Itoa(p.zones), "login": "11", "environment": zone, "required": zone}
	if *useOldCore {
		want["environment"] = "none"
	}
	eventually(p.t, fmt.Sprintf("%s to run %s", a.appName, revision), func() error {
		a.checkProtected()
		xr, parts := a.xr(), a.parts()
		got := object{}
		for field := range want {
			got[field] = parts["db"].Spec.text(field)
		}
		if !maps.Equal(got, want) || xr.text("status.revision") != revision || !slices.Equal(slices.Sorted(maps.Keys(parts)), roles) {
			return fmt.Errorf("want %v and the parts %v, got %+v and %v", want, roles, parts, xr.at("status"))
		}
		return a.shows(mark, reason, "Healthy")
	})
}

// fails has the app reconciled, and waits for a Fatal result with these texts.
func (p *pipelineStory) fails(a *app, texts ...string) {
	p.t.Helper()
	before := a.parts()
	p.pings++
	a.set("spec.ping", strconv.Itoa(p.pings))
	for _, text := range texts {
		a.awaitCondition("Synced", "ReconcileError", text)
	}
	a.unchanged(before)
}

func (p *pipelineStory) restartWith(args ...string) {
	p.ours.args = args
	p.ours.crash(p.t)
}

func (p *pipelineStory) play() {
	p.publish()
	p.canary, p.prod, p.other = p.create("canary", isCanary), p.create("prod", windowIsShut()), p.create("prod-2", windowIsShut())
	p.addTheStep()
	p.editWithAndWithoutTheCertificate()
	p.addAndRemoveSteps()
	p.switchTheFunction()
	p.haltAndAbort()
	for _, a := range p.created {
		a.checkProtected()
	}
}

func (p *pipelineStory) addTheStep() {
	p.t.Log("Adding the step changes only our annotations. It says at once that it has no client certificate.")
	before := map[*app]map[string]part{}
	for _, a := range p.created {
		a.reconcile()
		before[a] = a.parts()
		a.protected = map[string]part{"db": before[a]["db"]}
	}
	p.hasRollout = true
	p.publish()
	for a, parts := range before {
		a.await("first", "RolledOut", "Healthy")
		a.awaitCondition("LogicVersion", "RolledOut", "no client certificate")
		a.unchanged(parts)
	}
	if out := p.status(1, "--check"); !strings.Contains(out, "client certificate") {
		p.t.Errorf("status printed:\n%s", out)
	}
}

func (p *pipelineStory) editWithAndWithoutTheCertificate() {
	p.t.Log("Without that certificate, or with the server's in its place, an XR that waits for an edit is Fatal and loses nothing.")
	old := p.revision
	p.mark = "edited"
	p.publish()
	p.runs(p.canary, p.revision, "edited", "RolledOut", "cache", "db")
	p.fails(p.prod, "no client certificate")
	p.restartWith("--tls-client-certs-dir", p.serving.certs)
	p.fails(p.prod, "(Function environment): Unavailable")

	p.t.Log("With it, the XR runs the old template, and follows its spec and environment.")
	p.restartWith("--tls-client-certs-dir", p.certs)
	p.runs(p.prod, old, "first", "AwaitingWindow", "cache", "db")
	p.takesItsTurn("cache", "db")
}

// takesItsTurn opens the window of prod until it has moved.
func (p *pipelineStory) takesItsTurn(roles ...string) {
	p.t.Helper()
	p.prod.openWindow()
	p.runs(p.prod, p.revision, p.mark, "RolledOut", roles...)
	p.prod.shutWindow()
	p.prod.reconcile()
}

func (p *pipelineStory) addAndRemoveSteps() {
	p.t.Log("A step that is added, and one that is removed, are held back too.")
	old, before := p.revision, p.prod.parts()
	p.roles = []string{"cache", "queue"}
	p.publish()
	p.runs(p.canary, p.revision, "edited", "RolledOut", "cache", "db", "queue")
	p.runs(p.prod, old, "edited", "AwaitingWindow", "cache", "db")
	p.roles = []string{"queue"}
	p.publish()
	p.runs(p.canary, p.revision, "edited", "RolledOut", "db", "queue")
	p.runs(p.prod, old, "edited", "AwaitingWindow", "cache", "db")
	p.prod.keeps(before, "cache", "db")
	p.takesItsTurn("db", "queue")
}

func (p *pipelineStory) switchTheFunction() {
	p.t.Log("A Function of another name is an edit. While the old one is down, only the XRs that still run it fail.")
	old := p.revision
	p.templates = p.renamed.name
	p.publish()
	p.runs(p.prod, old, "edited", "AwaitingWindow", "db", "queue")
	p.templating.kill()
	p.fails(p.prod, `step "templates" (Function templating): Unavailable`)
	p.runs(p.canary, p.revision, "edited", "RolledOut", "db", "queue")
	if out := p.status(1, "--check"); !strings.Contains(out, "templating ") || !strings.Contains(out, old) {
		p.t.Errorf("status must list the Function and the revision that prod needs, but printed:\n%s", out)
	}

	p.t.Log("They still move in their turn.")
	p.takesItsTurn("db", "queue")
	p.other.openWindow()
	p.runs(p.other, p.revision, "edited", "RolledOut", "db", "queue")
	p.other.shutWindow()
	p.other.reconcile()
	p.status(0, "--check")
}

func (p *pipelineStory) haltAndAbort() {
	p.t.Log("An edit that passes the canary and harms prod halts the rollout.")
	good := p.revision
	p.mark = "harms-prod"
	p.publish()
	p.prod.openWindow()
	p.prod.await("harms-prod", "RolledOut", "Unhealthy")
	p.other.openWindow()
	p.runs(p.other, good, "edited", "Halted", "db", "queue")

	p.t.Log("An abort needs no Function, and takes the XRs back to the old steps.")
	p.command(0, "abort", p.name, "--yes")
	p.runs(p.prod, good, "edited", "Pinned", "db", "queue")
	p.runs(p.canary, good, "edited", "Pinned", "db", "queue")
}
