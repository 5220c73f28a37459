//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"github.com/google/go-cmp/cmp"
)

var (
	releasePath  = flag.String("release", tool("function-versioned-release"), "the absolute path of the release to upgrade from")
	allHistories = flag.Bool("histories", false, "run TestUpgrades")
	recordFolder = flag.String("record", "", "the absolute path of a folder in which TestUpgrades saves what the release has left")
)

// TestUpgrades upgrades from every history. Run it with hack/check.sh upgrades.
func TestUpgrades(t *testing.T) {
	if !*allHistories {
		t.Skip("It needs -histories.")
	}
	c := startCluster(t)
	for _, h := range histories {
		for i, shape := range c.core.shapes {
			if i > 0 && h.name != "Versions" && h.name != "Edits" { // The others have nothing to do with the XR's shape.
				continue
			}
			t.Run(h.name+"/"+shape.title, func(t *testing.T) {
				t.Parallel()
				h.upgrade(newScenario(t, c, shape))
			})
		}
	}
}

func anUpgradeInTheMiddleOfARolloutChangesNothing(s *scenario) {
	histories[slices.IndexFunc(histories, func(h history) bool { return h.name == "Edits" })].upgrade(s)
}

// upgrade has the release play the history, and then swaps it for the binary under test.
func (h history) upgrade(s *scenario) {
	// A release from before the command schema has none of the later fields.
	if schema, _ := exec.Command(*releasePath, "schema").Output(); h.needs == "edits" && len(schema) == 0 ||
		h.needs != "" && len(schema) > 0 && !bytes.Contains(schema, []byte(`"`+h.needs+`"`)) {
		s.t.Skipf("The release has no rollout.%s.", h.needs)
	}
	fn := s.install(s.t, s.name, *releasePath)
	release := h.play(s)
	halfApplied := s.app("half-applied")
	apps := slices.DeleteFunc(slices.Clone(s.created), func(a *app) bool { return a == halfApplied })
	before := map[*app]map[string]part{}
	reconcileAll(apps)
	for _, a := range apps {
		before[a] = a.protectParts()
	}
	if *recordFolder != "" {
		s.record()
		return
	}
	states := func() map[string]string {
		states := map[string]string{}
		for _, a := range apps {
			states[a.appName] = a.state()
		}
		return states
	}
	want := states()
	nothingChanges := func(when string) {
		s.t.Helper()
		for range 2 { // The second reconcile reads what the first has recorded.
			reconcileAll(apps)
		}
		if diff := cmp.Diff(want, states()); diff != "" {
			s.t.Fatalf("%s: -before +after:\n%s", when, diff)
		}
		for _, a := range apps {
			a.keepsSpecs(before[a])
		}
	}

	fn.replace(s.t, *functionPath)
	if s.afterUpgrade != nil {
		s.afterUpgrade()
	}
	nothingChanges("the upgrade")
	if halfApplied != nil {
		halfApplied.labelPart("cache", "locked", "false")
		halfApplied.awaitState(want["moved"])
	}
	if h.survivesGoingBack {
		fn.replace(s.t, *releasePath)
		nothingChanges("going back")
		fn.replace(s.t, *functionPath)
		nothingChanges("the second upgrade")
	}

	if waiting := s.app("waiting"); waiting != nil {
		if release != nil {
			release()
		}
		waiting.set("spec.maintenance", windowAt(time.Now().Add(-time.Minute)))
		waiting.awaitState(s.created[0].state())
		waiting.keeps(before[waiting], slices.Collect(maps.Keys(before[waiting]))...)
	}
}

// state is all that a Composition has decided for the app.
func (a *app) state() string {
	a.t.Helper()
	specs := map[string]object{}
	for role, p := range a.parts() {
		specs[role] = p.Spec
	}
	return fmt.Sprint(specs, " ", a.xr().text("status.summary"))
}

func (a *app) awaitState(want string) {
	a.t.Helper()
	eventually(a.t, a.appName+" to have "+want, func() error {
		if got := a.state(); got != want {
			return fmt.Errorf("it has %s, and %v", got, a.xr().at("status.conditions"))
		}
		return nil
	})
}

// record saves the scenario's objects for the upgrade tests in the repository's top folder, one on a line.
func (s *scenario) record() {
	s.t.Helper()
	dump := run(s.t, 0, s.kubectl(s.t, "get", "compositionrevisions,composite,managed", "--all-namespaces", "--output", "json",
		"--selector", fmt.Sprintf("scenario in (%s, %[1]s-child)", s.name)))
	text := fmt.Appendf(nil, "# %s\n", time.Now().UTC().Format(time.RFC3339))
	for _, o := range parse(s.t, "%s", dump).list("items") {
		unread := []string{"metadata.resourceVersion", "metadata.finalizers"}
		if o.text("kind") == "CompositionRevision" {
			unread = append(unread, "metadata.uid", "metadata.ownerReferences", "metadata.labels[crossplane.io/composition-hash]", "status")
		}
		for _, path := range unread {
			if err := fieldpath.Pave(o).DeleteField(path); err != nil {
				s.t.Fatal(err)
			}
		}
		line, err := json.Marshal(o)
		if err != nil {
			s.t.Fatal(err)
		}
		text = fmt.Appendf(text, "---\n%s\n", line)
	}
	if err := os.MkdirAll(*recordFolder, 0o750); err != nil {
		s.t.Fatal(err)
	}
	write(s.t, filepath.Join(*recordFolder, strings.TrimSuffix(s.name, "-namespaced")+".yaml"), text)
}
