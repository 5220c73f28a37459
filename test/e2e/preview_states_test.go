//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
)

// TestPreviewsOfStates holds diff --to-state to reality, as TestPreviews does for a Composition alone. Each commit edits some
// objects of a repository. It has a cluster of its own, because it edits an XRD.
func TestPreviewsOfStates(t *testing.T) {
	c := startCluster(t)
	t.Run("States", func(t *testing.T) {
		r := &repository{previewer: &previewer{
			scenario: newScenario(t, c, legacy), random: rand.New(rand.NewPCG(*previewSeed, 0)), versions: []string{"v3"},
		}}
		r.start()
		edits := r.edits()
		names := slices.Sorted(maps.Keys(edits))
		r.random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		for range 2 {
			names = append(names, names[r.random.IntN(len(edits))]+"+"+names[r.random.IntN(len(edits))]+"+Composition")
		}
		changed := 0
		for _, commit := range names {
			for name := range strings.SplitSeq(commit, "+") {
				edits[name]()
			}
			changed += r.try(commit)
		}
		if changed < len(names) {
			t.Errorf("%d commits changed only %d fields", len(names), changed)
		}
	})
}

// A repository is what a team keeps in files. Its Composition is previewer.next.
type repository struct {
	*previewer

	xrd, environment object
	claims           []object

	// These are the Composition and the XRD that the cluster has.
	applied, appliedXRD string
}

const xrdFields = "spec.versions[0].schema.openAPIV3Schema.properties.spec.properties"

func (r *repository) start() {
	t := r.t
	r.installOurs()
	r.install(t, "environment", tool("function-environment-configs"))
	r.xrd = parse(t, "%s", read(t, r.shape.xrd))
	for _, field := range []string{"class", "plan"} {
		r.xrd.set(t, xrdFields+"."+field, object{"type": "string", "default": "first"})
	}
	r.environment = parse(t, `{apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig,
		metadata: {name: shared, labels: {scenario: %s}}, data: {region: eu, zone: a}}`, r.name)

	r.next = r.firstComposition(nil)
	r.next.set(t, "spec.pipeline[0]", parse(t, `{step: environment, functionRef: {name: environment}, input: {
		apiVersion: environmentconfigs.fn.crossplane.io/v1beta1, kind: Input, spec: {environmentConfigs: [{ref: {name: shared}}]}}}`))
	reader := parse(t, "%s", r.template("reader", "reader"))
	for _, patch := range []string{
		"{type: FromEnvironmentFieldPath, fromFieldPath: region, toFieldPath: spec.region}",
		"{type: FromEnvironmentFieldPath, fromFieldPath: zone, toFieldPath: spec.zone}",
		"{fromFieldPath: spec.class}", "{fromFieldPath: spec.plan}", "{fromFieldPath: spec.added}", "{fromFieldPath: metadata.labels.team}",
	} {
		reader.add(t, "patches", parse(t, "%s", patch))
	}
	loop := parse(t, "%s", r.template("loop", "loop"))
	loop["forEach"] = object{"fromFieldPath": "spec.maintenance"}
	r.setTemplates(append(r.templates(), reader, loop))

	for _, name := range []string{"a", "b"} {
		a := &app{scenario: r.scenario, appName: name}
		r.apps, r.claims = append(r.apps, a), append(r.claims, a.with(map[string]any{
			"metadata.labels": map[string]any{"scenario": r.name, "app": name}, "spec.compositionRef.name": r.name,
			"spec.size": 10, "spec.maintenance": map[string]any{"all": "1"},
		}))
	}
	r.applyAll(r.write())
}

func (r *repository) edits() map[string]func() {
	t := r.t
	claim := func() object { return r.claims[r.random.IntN(len(r.claims))] }
	return map[string]func(){
		"Composition":       func() { changeValue.change(r.previewer) },
		"AddTemplate":       func() { addPart.change(r.previewer) },
		"EnvironmentValue":  func() { r.environment.set(t, "data.region", r.newName("region")) },
		"EnvironmentRemove": func() { delete(r.environment["data"].(map[string]any), "zone") },
		"XRDNewDefault":     func() { r.xrd.set(t, xrdFields+".added", object{"type": "string", "default": "new"}) },
		"XRDOtherDefault":   func() { r.xrd.set(t, xrdFields+".class.default", r.newName("class")) },
		"ClaimValue":        func() { claim().set(t, "spec.size", 11+r.random.IntN(99)) },
		"ClaimLabel":        func() { claim().set(t, "metadata.labels.team", r.newName("team")) },
		"ClaimReplaceItem":  func() { claim().set(t, "spec.maintenance", object{r.newName("key"): "1"}) },
	}
}

// write returns a folder that has the repository's files.
func (r *repository) write() string {
	folder := r.t.TempDir()
	for i, o := range append([]object{r.xrd, r.environment, r.next}, r.claims...) {
		write(r.t, filepath.Join(folder, fmt.Sprint(i, ".json")), []byte(asJSON(o)))
	}
	return folder
}

// run runs kubectl. No kinds are added, so discovery can be cached.
func (r *repository) run(args ...string) []byte {
	cache := filepath.Join(filepath.Dir(r.kubeconfig), r.name)
	return run(r.t, 0, exec.Command(tool("kubectl"), append([]string{"--kubeconfig", r.kubeconfig, "--cache-dir", cache}, args...)...))
}

// applyXRD waits until the API server has ended the watches that serve the old schema. Crossplane would otherwise read one more
// change through them, and go on sending a field that is gone.
func (r *repository) applyXRD(file string) {
	var watches []watch.Interface
	for _, kind := range []string{r.requested, r.composite} {
		w, err := r.resource(testAPI, kind).Watch(r.t.Context(), metav1.ListOptions{TimeoutSeconds: new(int64(60))})
		if err != nil {
			r.t.Fatal(err)
		}
		watches = append(watches, w)
	}
	r.run("apply", "--validate=false", "-f", file)
	for _, w := range watches {
		for range w.ResultChan() { //nolint:revive // Only the end of the watch matters.
		}
	}
}

// applyAll applies a folder that write has made, and waits until the cluster is at rest.
func (r *repository) applyAll(folder string) {
	if xrd := asJSON(r.xrd); xrd != r.appliedXRD {
		r.appliedXRD = xrd
		r.applyXRD(filepath.Join(folder, "0.json"))
	}
	r.run("apply", "--validate=false", "-f", folder)
	if composition := asJSON(r.next); composition != r.applied {
		r.applied = composition
		r.awaitNewRevision()
	}
	// Crossplane reads the other objects from a cache, which may be one reconcile behind.
	r.settle(nil)
	r.settle(nil)
}

// try previews the files against the live cluster, applies them, and compares. It returns how many changes there were.
func (r *repository) try(commit string) int {
	folder, before := r.write(), r.now
	claims := filepath.Join(r.t.TempDir(), "claims.yaml")
	write(r.t, claims, r.run("get", r.requested, "--all-namespaces", "--output", "yaml"))
	cmd := ours("diff", claims, "--cluster", "--kubeconfig", r.kubeconfig, "--to-state", folder, "--ignore", "status.revision", "-o", "json")
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 3) {
		r.t.Fatalf("%s (seed %d): diff: %v\n%s", commit, *previewSeed, exit, out)
	}
	predicted := prediction{parse(r.t, "%s", out)}.changes()
	r.applyAll(folder)
	if diff := cmp.Diff(predicted, changesBetween(before, r.now)); diff != "" || (err == nil) != (len(predicted) == 0) {
		r.t.Fatalf("%s (seed %d, exit status %v): -predicted +real:\n%s", commit, *previewSeed, err, diff)
	}
	r.t.Logf("%s: %d changes", commit, len(predicted))
	return len(predicted)
}
