package main

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// These tests open what earlier releases stored. testdata/released/README.md describes the files.
const (
	storedAt        = "2027-01-15T12:00:00Z"
	storedKeyPrefix = "versioned.fn.crossplane.io/"
)

func forEachRelease(t *testing.T, test func(t *testing.T, folder string)) {
	t.Helper()
	fleets, _ := filepath.Glob("testdata/released/*/fleet")
	if len(fleets) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, fleet := range fleets {
		t.Run(filepath.Base(filepath.Dir(fleet)), func(t *testing.T) { test(t, filepath.Dir(fleet)) })
	}
}

func TestReleasedSnapshotsStillVerify(t *testing.T) {
	forEachRelease(t, func(t *testing.T, folder string) {
		t.Helper()
		stdout, stderr, status := runProgram(t, "verify", folder+"/fleet", "--snapshot", folder+"/snapshots", "--at", storedAt, "-o", "json")
		var report struct {
			Versions []struct{ XRs struct{ Unchanged int } }
		}
		if err := json.Unmarshal([]byte(stdout), &report); err != nil {
			t.Fatalf("exit status %d: %s", status, stderr)
		}
		// A version that is newer than the release has no snapshots, so count the files and ignore the exit status.
		unchanged := 0
		for _, version := range report.Versions {
			unchanged += version.XRs.Unchanged
		}
		files, _ := filepath.Glob(folder + "/snapshots/*/*/*/*.yaml")
		if unchanged != len(files) || len(files) == 0 {
			t.Errorf("%d of %d snapshots still match:\n%s", unchanged, len(files), stdout)
		}
	})
}

func TestReleasedResourcesStayAsTheyAre(t *testing.T) {
	forEachRelease(t, func(t *testing.T, folder string) {
		t.Helper()
		if diff := diffFromRelease(t, folder, readFleet(t, folder)); diff != "" {
			t.Errorf("render: -released +now:\n%s", diff)
		}
	})
}

// If an annotation could be lost with no effect, the test above would not show that this build reads it.
func TestReleasedResourcesDependOnTheirAnnotations(t *testing.T) {
	const folder = "testdata/released/6fa7dfd"
	// The annotation loop is not listed, because an item is also recognised by its name and kind.
	for _, key := range []string{"logic-version", "logic-version.network", "template", "formerly", "digest"} {
		t.Run(key, func(t *testing.T) {
			without := strings.ReplaceAll(readFleet(t, folder), storedKeyPrefix+key+":", "example.org/unrelated:")
			if diffFromRelease(t, folder, without) == "" {
				t.Error("the fleet renders the same without this annotation")
			}
		})
	}
}

func readFleet(t *testing.T, folder string) string {
	t.Helper()
	files, _ := filepath.Glob(folder + "/fleet/*.yaml")
	var fleet strings.Builder
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		fleet.Write(text)
	}
	return fleet.String()
}

// diffFromRelease renders a fleet, and compares the result with what the release rendered.
func diffFromRelease(t *testing.T, folder, fleet string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "fleet.yaml")
	if err := os.WriteFile(file, []byte(fleet), 0o600); err != nil {
		t.Fatal(err)
	}
	stdout, stderr, status := runProgram(t, "render", file, "--at", storedAt)
	if status > 1 {
		t.Fatalf("exit status %d: %s", status, stderr)
	}
	rendered, err := os.ReadFile(folder + "/rendered.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return cmp.Diff(promisedParts(t, string(rendered)), promisedParts(t, stdout))
}

// promisedParts parses the output of render, and removes what a later release may change: the records, and our conditions.
func promisedParts(t *testing.T, stream string) map[string]map[string]any {
	t.Helper()
	objects := map[string]map[string]any{}
	for _, document := range strings.Split(stream, "---\n")[1:] {
		var object unstructured.Unstructured
		if err := yaml.Unmarshal([]byte(document), &object.Object); err != nil {
			t.Fatal(err)
		}
		annotations := object.GetAnnotations()
		maps.DeleteFunc(annotations, func(key, _ string) bool { return isRecordKey(key) })
		object.SetAnnotations(annotations)
		if status, ok := object.Object["status"].(map[string]any); ok {
			conditions := conditionsOf(&object)
			status["conditions"] = []any{conditions["Synced"], conditions["Ready"]}
		}
		objects[object.GetKind()+" "+object.GetName()] = object.Object
	}
	return objects
}
