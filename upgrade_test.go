package main

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// These tests take over clusters that a release has left. test/e2e/histories_test.go says what happened in each, and what an
// XR's name means.

// untilWindow is a time after the recording at which the window of the XR "waiting" is open, and its canary has soaked.
const untilWindow = 12*time.Hour + 30*time.Minute

func TestUpgrade(t *testing.T) {
	files, _ := filepath.Glob("testdata/released/*/clusters/*.yaml")
	if len(files) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".yaml")
		t.Run(filepath.Base(filepath.Dir(filepath.Dir(file)))+"/"+name, func(t *testing.T) {
			t.Parallel()
			c := readCluster(t, file)
			want, soaks := c.live(), c.soaks()
			if name == "inputs" {
				c.replaceInputsByPins()
			}

			// A move that was applied in part is finished, although the XR's window has shut.
			if _, ok := want["half-applied"]; ok {
				want["half-applied"] = want["half-applied"].withValuesOf(want["moved"])
			}
			c.expect("the upgrade", want, 3)
			c.expectNewRecords()
			if got := c.soaks(); !cmp.Equal(soaks, filterKeys(got, soaks)) {
				t.Errorf("the XRs were healthy since %v, and are since %v", soaks, got)
			}

			c.now = c.now.Add(untilWindow)
			if strings.HasPrefix(name, "paused") {
				c.expect("the pause", want, 1)
				c.resume()
			}
			if waiting, ok := want["waiting"]; ok {
				ahead, hasMoved := want["moved"]
				if !hasMoved {
					ahead = want["pinned-ahead"]
				}
				if want["waiting"] = waiting.withValuesOf(ahead); cmp.Equal(waiting, want["waiting"]) {
					t.Fatal("the XR has nothing to wait for")
				}
			}
			c.expect("its turn", want, 2)
		})
	}
}

// A liveXR is what an upgrade must not change for an XR.
type liveXR struct {
	Summary  string                    // From its status.
	Specs    map[string]any            // By the role of the resource.
	Metadata map[string]map[string]any // Likewise.
}

func (x liveXR) withValuesOf(other liveXR) liveXR {
	return liveXR{other.Summary, other.Specs, x.Metadata}
}

// live returns the XRs by name. A nested XR's resources count as its parent's.
func (c *releasedCluster) live() map[string]liveXR {
	xrs := map[string]liveXR{}
	for _, o := range c.objects {
		if name := o.GetLabels()["app"]; isXR(o) && name != "" {
			xrs[name] = liveXR{textAt(o, "status", "summary"), map[string]any{}, map[string]map[string]any{}}
		}
	}
	for _, o := range c.objects {
		if role := textAt(o, "spec", "role"); role != "" {
			labels, annotations := o.GetLabels(), o.GetAnnotations()
			delete(labels, "locked")                    // The recording set it.
			delete(labels, storedKeyPrefix+"regressed") // An XR has it while Crossplane cannot apply its move.
			maps.DeleteFunc(annotations, func(key, _ string) bool { return isRecordKey(key) })
			xr := xrs[labels["app"]]
			xr.Specs[role] = o.Object["spec"]
			xr.Metadata[role] = map[string]any{"name": o.GetName(), "labels": labels, "annotations": annotations}
		}
	}
	return xrs
}

// expect reconciles several times, because each reconcile reads what the one before has recorded.
func (c *releasedCluster) expect(when string, want map[string]liveXR, reconciles int) {
	c.t.Helper()
	for i := range reconciles {
		if failure := c.reconcile(); failure != "" {
			c.t.Fatalf("%s: %s", when, failure)
		}
		if diff := cmp.Diff(want, c.live()); diff != "" {
			c.t.Fatalf("%s, reconcile %d: -want +got:\n%s", when, i+1, diff)
		}
	}
}

func (c *releasedCluster) expectNewRecords() {
	c.t.Helper()
	for _, o := range c.objects {
		annotations := o.GetAnnotations()
		if annotations["crossplane.io/composition-resource-name"] == "" {
			continue
		}
		maps.DeleteFunc(annotations, func(key, _ string) bool { return !isRecordKey(key) })
		isOld := func(key string) bool {
			return !strings.HasPrefix(key, storedKeyPrefix+"edition") || !strings.Contains(annotations[key], `"format":`)
		}
		if len(annotations) == 0 || slices.ContainsFunc(slices.Collect(maps.Keys(annotations)), isOld) {
			c.t.Errorf("%s has the records %v", o.GetName(), annotations)
		}
	}
}

// soaks returns since when each XR has been healthy, by its name and the type of the condition.
func (c *releasedCluster) soaks() map[string]any {
	since := map[string]any{}
	for _, o := range c.objects {
		for conditionType, condition := range conditionsOf(o) {
			if strings.HasPrefix(conditionType, "RolloutHealthy") && condition["reason"] == "Healthy" {
				since[fmt.Sprint(o.GetName(), " ", conditionType)] = condition["lastTransitionTime"]
			}
		}
	}
	return since
}

func filterKeys(all, keep map[string]any) map[string]any {
	maps.DeleteFunc(all, func(key string, _ any) bool { return keep[key] == nil })
	return all
}

// replaceInputsByPins takes the upgrade step for rollout.inputs, which the Fatal result gives.
func (c *releasedCluster) replaceInputsByPins() {
	c.t.Helper()
	if failure := c.reconcile(); !strings.Contains(failure, "rollout.inputs") || !strings.Contains(failure, storedKeyPrefix+"pin=REVISION") {
		c.t.Fatalf("want a Fatal result with the upgrade step, got %q", failure)
	}
	waiting := c.objects[slices.IndexFunc(c.objects, func(o *unstructured.Unstructured) bool { return o.GetName() == "waiting" })]
	waiting.SetAnnotations(map[string]string{storedKeyPrefix + "pin": c.revisions()[0].GetName()})
	c.removeFromRollouts("inputs")
	before := c.live()["waiting"]
	if failure := c.reconcile(); failure != "" || !cmp.Equal(before, c.live()["waiting"]) {
		c.t.Fatalf("the pinned XR has changed (%s): -before +after:\n%s", failure, cmp.Diff(before, c.live()["waiting"]))
	}
	waiting.SetAnnotations(nil)
}

// resume ends both kinds of pause.
func (c *releasedCluster) resume() {
	for _, revision := range c.revisions() {
		unstructured.RemoveNestedField(revision.Object, "metadata", "labels", storedKeyPrefix+"paused")
	}
	c.removeFromRollouts("paused")
}
