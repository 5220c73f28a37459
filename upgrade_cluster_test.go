package main

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// A releasedCluster is a dump of a cluster. The command render reconciles it.
type releasedCluster struct {
	t       *testing.T
	now     time.Time
	objects []*unstructured.Unstructured
}

func readCluster(t *testing.T, file string) *releasedCluster {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	documents, c := strings.Split(string(text), "\n---\n"), &releasedCluster{t: t}
	if c.now, err = time.Parse("# "+time.RFC3339, documents[0]); err != nil {
		t.Fatal(err)
	}
	for _, document := range documents[1:] {
		o := &unstructured.Unstructured{}
		if err := o.UnmarshalJSON([]byte(document)); err != nil {
			t.Fatal(err)
		}
		c.objects = append(c.objects, o)
	}
	return c
}

// reconcile lets a minute pass, and applies what render prints. If render fails, it applies nothing and returns the message.
func (c *releasedCluster) reconcile() (failure string) {
	c.t.Helper()
	c.now = c.now.Add(time.Minute)
	file := filepath.Join(c.t.TempDir(), "cluster.json")
	dump, _ := json.Marshal(map[string]any{"apiVersion": "v1", "kind": "List", "items": c.objects}) // They came from JSON.
	if err := os.WriteFile(file, dump, 0o600); err != nil {
		c.t.Fatal(err)
	}
	stdout, stderr, status := runProgram(c.t, "render", file, "--at", c.now.Format(time.RFC3339), "-o", "json")
	var rendered unstructured.UnstructuredList
	if status != 0 || rendered.UnmarshalJSON([]byte(stdout)) != nil {
		return cmp.Or(stderr, stdout, "render printed nothing")
	}
	kept := c.revisions()
	for _, desired := range rendered.Items {
		i := slices.IndexFunc(c.objects, func(o *unstructured.Unstructured) bool {
			return o.GetKind() == desired.GetKind() && o.GetName() == desired.GetName()
		})
		if i < 0 {
			kept = append(kept, &desired)
			continue
		}
		if c.apply(c.objects[i], &desired); !slices.Contains(kept, c.objects[i]) {
			kept = append(kept, c.objects[i])
		}
	}
	c.objects = kept
	return ""
}

// apply writes an XR's status, or a composed resource. A nested XR is printed once as each.
func (c *releasedCluster) apply(live, desired *unstructured.Unstructured) {
	status, isStatus := desired.Object["status"].(map[string]any)
	if !isStatus {
		spec := desired.Object["spec"].(map[string]any)
		if machinery, isNested := live.Object["spec"].(map[string]any)["crossplane"]; isNested {
			spec["crossplane"] = machinery
		}
		live.Object["spec"] = spec
		live.SetLabels(desired.GetLabels())
		live.SetAnnotations(desired.GetAnnotations())
		return
	}
	// Crossplane keeps a condition that is not returned, and the time of one that has not changed.
	conditions := conditionsOf(live)
	for conditionType, condition := range conditionsOf(desired) {
		old := conditions[conditionType]
		if old["status"] != condition["status"] || old["reason"] != condition["reason"] || old["message"] != condition["message"] {
			condition["lastTransitionTime"], conditions[conditionType] = c.now.Format(time.RFC3339), condition
		}
	}
	var list []any
	for _, conditionType := range slices.Sorted(maps.Keys(conditions)) {
		list = append(list, conditions[conditionType])
	}
	status["conditions"], live.Object["status"] = list, status
}

// revisions returns the CompositionRevisions, oldest first.
func (c *releasedCluster) revisions() []*unstructured.Unstructured {
	revisions := slices.DeleteFunc(slices.Clone(c.objects), func(o *unstructured.Unstructured) bool { return o.GetKind() != "CompositionRevision" })
	slices.SortFunc(revisions, func(a, b *unstructured.Unstructured) int {
		return cmp.Compare(specOf(a)["revision"].(int64), specOf(b)["revision"].(int64))
	})
	return revisions
}

// removeFromRollouts edits the Composition, of which there must be one. That makes a new revision, which every XR gets.
func (c *releasedCluster) removeFromRollouts(field string) {
	revisions := c.revisions()
	next := revisions[len(revisions)-1].DeepCopy()
	next.SetName(next.GetName() + "-edited")
	specOf(next)["revision"] = specOf(next)["revision"].(int64) + 1
	for _, step := range specOf(next)["pipeline"].([]any) {
		unstructured.RemoveNestedField(step.(map[string]any), "input", "rollout", field)
	}
	for _, o := range c.objects {
		if isXR(o) {
			specOf(o)["crossplane"].(map[string]any)["compositionRevisionRef"] = map[string]any{"name": next.GetName()}
		}
	}
	c.objects = append(c.objects, next)
}

func isXR(o *unstructured.Unstructured) bool { return strings.HasSuffix(o.GetKind(), "App") }

func specOf(o *unstructured.Unstructured) map[string]any { return o.Object["spec"].(map[string]any) }

func textAt(o *unstructured.Unstructured, path ...string) string {
	text, _, _ := unstructured.NestedString(o.Object, path...)
	return text
}

func conditionsOf(o *unstructured.Unstructured) map[string]map[string]any {
	byType := map[string]map[string]any{}
	list, _, _ := unstructured.NestedSlice(o.Object, "status", "conditions")
	for _, item := range list {
		condition := item.(map[string]any)
		byType[condition["type"].(string)] = condition
	}
	return byType
}

// isRecordKey reports whether an annotation is one in which some release has kept a step's record.
func isRecordKey(key string) bool {
	return slices.ContainsFunc([]string{"edition", "starting", "logic-version", "recorded-by"}, func(name string) bool {
		return strings.HasPrefix(key, storedKeyPrefix+name)
	})
}
