//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

var previewSeed = flag.Uint64("preview-seed", 1, "the seed of the edits in TestPreviews")

// TestPreviews holds diff to reality. For each edit it dumps the cluster, runs diff, applies the edit, and compares what
// changed with what diff predicted. Several Compositions take their edits side by side.
func TestPreviews(t *testing.T) {
	c := startCluster(t)
	first, last := c.core.shapes[0], c.core.shapes[len(c.core.shapes)-1]
	var compared atomic.Int32
	t.Cleanup(func() { t.Logf("%d edits were compared", compared.Load()) })

	for i, track := range []struct {
		name     string
		shape    shape
		versions []string
		rollout  object // Nil unless edits are rolled out. If it is empty, the first edit adds the rollout.
		edits    []edit
	}{
		{"Old", last, []string{"v1", "v2"}, nil, slices.Concat(basicEdits, []edit{switchAtOnce})},
		{"Adding", last, []string{"v1", "v2"}, object{}, []edit{switchAtOnce}},
		{"New", first, []string{"v2", "v3"}, nil, slices.Concat(basicEdits, otherEdits)},
		{"Nested", first, []string{"v2", "v3"}, nil, nestedEdits},
		{"Editions", first, []string{"v2", "v3"}, object{"edits": true}, editionEdits},
		{"Deleting", last, []string{"v2", "v3"}, object{"edits": true, "allowDeletions": []any{"*"}}, destructiveEdits},
	} {
		t.Run(track.name, func(t *testing.T) {
			t.Parallel()
			p := &previewer{scenario: newScenario(t, c, track.shape), random: rand.New(rand.NewPCG(*previewSeed, uint64(i)))}
			p.versions, p.rollsOutEdits = track.versions, track.rollout != nil
			p.start(track.rollout)
			edits := slices.Clone(track.edits)
			if track.name != "Nested" { // Those edits build on each other.
				p.random.Shuffle(len(edits), func(i, j int) { edits[i], edits[j] = edits[j], edits[i] })
			}
			for _, e := range edits {
				p.try(e)
				compared.Add(1)
			}
		})
	}
}

// A previewer edits one Composition again and again.
type previewer struct {
	*scenario

	random        *rand.Rand
	versions      []string // The two that it moves between.
	rollsOutEdits bool

	apps    []*app
	history []object // The Compositions that worked, oldest first. The last is in the cluster.
	next    object   // The Composition that is being edited.
	now     dump     // The cluster, at rest.
	names   int      // How many have been made up.
}

func (p *previewer) start(rollout object) {
	p.installOurs()
	p.next = p.firstComposition(rollout)
	p.publishNext()
	p.history = []object{p.next}
	for i, name := range []string{"a", "b", "c"} {
		a := p.create(name)
		a.set("spec.size", 10*(i+1))
		a.set("spec.maintenance", map[string]any{"all": "1", name: "2"})
		p.apps = append(p.apps, a)
	}
	p.settle(nil)
	if !p.rollsOutEdits {
		p.apps[2].hold()
	}
	p.settle(nil)
}

// try makes one edit, and fails unless it does what diff said.
func (p *previewer) try(e edit) {
	good := p.history[len(p.history)-1]
	p.next = copyOf(p.t, good)
	e.change(p)
	if p.rollsOutEdits {
		p.setWaves(canaryOnly)
	}
	// The test waits for a new revision, so it makes one even if the edit happens to change nothing.
	if asJSON(p.next) == asJSON(good) {
		p.next.set(p.t, "metadata.annotations.edit", p.newName("edit"))
	}

	before, started := p.now, time.Now()
	report := p.preview(before)
	failing, blocked := report.failing(), report.blocked()
	defer func() {
		p.t.Logf("%s (%.1fs): %v, %v", e.name, time.Since(started).Seconds(), report.at("xrs"), report.at("resources"))
	}()
	if isFatal := len(failing) > 0 || strings.Contains(report.text("editions[0].blocked"), "is Fatal"); isFatal != e.isFatal {
		p.t.Fatalf("%s (seed %d) is not the edit that it is meant to be: %s", e.name, *previewSeed, asJSON(report.object))
	}
	p.publishNext()
	p.settle(failing)

	if p.rollsOutEdits {
		p.agree(e.name+", while only the canary may move", report.changesAtFirst(), before)
		p.haveReasons(e.name, report.reasons())
		if e.leavesWaiting && len(blocked) == 0 {
			p.history = append(p.history, p.next)
			return
		}
		p.setWaves(everyone)
		p.publishNext()
		p.settle(nil)
		p.haveReasons(e.name, report.finalReasons())
	}
	p.agree(e.name, report.changes(), before)

	if len(failing)+len(blocked) > 0 {
		p.next = copyOf(p.t, good)
		if p.rollsOutEdits {
			p.setWaves(everyone)
		}
		p.publishNext()
		p.settle(nil)
	}
	p.history = append(p.history, p.next)
}

func (p *previewer) publishNext() {
	p.apply(p.t, p.next)
	p.awaitNewRevision()
}

// settle waits until Crossplane has applied the latest revision to each XR, or has refused it for those that should fail.
// It then dumps the cluster.
func (p *previewer) settle(failing []string) {
	p.pings++
	for _, a := range p.apps {
		a.set("spec.ping", strconv.Itoa(p.pings))
	}
	for _, a := range p.apps {
		eventually(p.t, a.appName+" to be reconciled", func() error {
			xr := a.xr()
			if synced := xr.condition("Synced"); slices.Contains(failing, titleOf(xr)) {
				isConflict := strings.Contains(synced.text("message"), "has been modified")
				if xr.text(p.crossplaneFields+".compositionRevisionRef.name") == p.revision && synced.text("status") == "False" && !isConflict {
					return nil
				}
				return fmt.Errorf("diff predicted a failure, but it has the conditions %v", xr.at("status.conditions"))
			}
			return a.hasAnswered(xr, strconv.Itoa(p.pings))
		})
	}
	p.now = p.dump()
}

// dump returns the scenario's objects as kubectl prints them, once deletions have finished and nested XRs have caught up.
func (p *previewer) dump() (d dump) {
	cache := filepath.Join(filepath.Dir(p.kubeconfig), p.name) // No kinds are added, so discovery can be cached.
	eventually(p.t, "the cluster to come to rest", func() (err error) {
		d.text, err = output(0, exec.Command(tool("kubectl"), "--kubeconfig", p.kubeconfig, "--cache-dir", cache,
			"get", "composite,managed,deployments,secrets,compositions,compositionrevisions",
			"--all-namespaces", "--selector", "scenario="+p.name, "--output", "yaml"))
		if err == nil && bytes.Contains(d.text, []byte("deletionTimestamp")) {
			return errors.New("an object has a deletionTimestamp")
		} else if err != nil {
			return err
		}
		d.objects = parse(p.t, "%s", d.text).list("items")
		for _, o := range d.objects {
			if o.text(keyAnnotation) != "" && o.text("spec.ping") != o.text("status.ping") {
				return fmt.Errorf("the nested XR %s has not been reconciled", titleOf(o))
			}
		}
		return nil
	})
	return d
}

func (p *previewer) preview(d dump) prediction {
	edited := filepath.Join(p.t.TempDir(), "edit.json")
	text, err := json.Marshal(p.next)
	if err != nil {
		p.t.Fatal(err)
	}
	write(p.t, edited, text)
	// The revision's name is echoed in the status only so that the test can wait for it.
	cmd := ours("diff", "-", "--to-composition", edited, "--ignore", "status.revision", "-o", "json")
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(d.text), &stderr
	out, err := cmd.Output()
	if len(out) == 0 {
		p.t.Fatalf("diff: %v\n%s", err, &stderr)
	}
	return prediction{parse(p.t, "%s", out)}
}

func (p *previewer) agree(what string, predicted changes, before dump) {
	if diff := cmp.Diff(predicted, changesBetween(before, p.now)); diff != "" {
		text, _ := json.Marshal(p.next)
		p.t.Fatalf("%s (seed %d): -predicted +real:\n%s\nThe Composition is %s", what, *previewSeed, diff, text)
	}
}

func (p *previewer) haveReasons(what string, predicted map[string]string) {
	// Crossplane can put an XR's earlier conditions back for a moment.
	eventually(p.t, fmt.Sprintf("the reasons that diff predicted for %s (seed %d)", what, *previewSeed), func() error {
		actual := map[string]string{}
		for _, a := range p.apps {
			xr := a.xr()
			actual[titleOf(xr)] = xr.condition("LogicVersion").text("reason")
		}
		if !maps.Equal(predicted, actual) {
			return fmt.Errorf("want %v, got %v", predicted, actual)
		}
		return nil
	})
}
