package manifest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// inFolder writes files to a new working folder. An empty content stands for a document whose kind is the file's name.
func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		if content == "" {
			content = `{"kind": "` + name + `"}`
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

func kinds(documents []*Document) string {
	var all []string
	for _, d := range documents {
		all = append(all, d.Kind)
	}
	return strings.Join(all, " ")
}

func TestReader(t *testing.T) {
	inFolder(t, map[string]string{
		"d/b.YML": "", "d/a.yaml": "", "d/README.md": "", "d/.git/x.yaml": "", "d/out/x.yaml": "", "named.txt": "",
		"d/sub/c.json": `{"items": [{"kind": "listed"}], "kind": "List"}`,
	})
	reader := NewReader(strings.NewReader("kind: piped"))
	reader.Exclude("./d/out")
	documents, err := reader.Read("d/b.YML", "gone", "d", "-", "named.txt")
	if diff := cmp.Diff("d/b.YML d/a.yaml listed piped named.txt", kinds(documents)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	if missing, ok := errors.AsType[*Error](err); !ok || missing.Position.File != "gone" {
		t.Errorf("got %v, want an error for the missing file", err)
	}
}

func TestGlobs(t *testing.T) {
	inFolder(t, map[string]string{"a.yaml": "", "d/a.yaml": "", "d/[old]/b.json": ""})
	for pattern, want := range map[string]string{
		"*.yaml":         "d/[old]/b.json d/a.yaml",
		"**/*.yaml":      "d/[old]/b.json",
		"./d/":           "a.yaml",
		"d/**":           "a.yaml",
		"d/[old]":        "a.yaml d/a.yaml",
		absolute("d/a*"): "a.yaml d/[old]/b.json",
	} {
		for _, root := range []string{".", absolute(".")} {
			reader := NewReader(nil)
			reader.Excluded, _ = NewGlobs([]string{pattern, "typo"})
			documents, err := reader.Read(root)
			if got := kinds(documents); got != want || err != nil || !cmp.Equal(reader.Excluded.Unmatched(), []string{"typo"}) {
				t.Errorf("%s in %s: got %q and %v with %q unmatched, want %q", pattern, root, got, err, reader.Excluded.Unmatched(), want)
			}
		}
	}
}

func TestHelmTemplates(t *testing.T) {
	const template = "apiVersion: apiextensions.crossplane.io/v1\nname: {{ .Values.name }}\n"
	inFolder(t, map[string]string{
		"chart/Chart.yaml": "", "chart/templates/plain.yaml": "", "chart/templates/sub/t.yaml": template, "other/templates/t.yaml": template,
	})
	for path, want := range map[string]struct {
		passedOver int
		fails      bool
	}{
		"chart":                      {passedOver: 1},
		"chart/templates/sub":        {passedOver: 1},
		"chart/templates/sub/t.yaml": {fails: true},
		"other":                      {fails: true},
	} {
		reader := NewReader(nil)
		if _, err := reader.Read(path); (err != nil) != want.fails || len(reader.PassedOver) != want.passedOver {
			t.Errorf("%s: got %v and passed over %v, want %+v", path, err, reader.PassedOver, want)
		}
	}
}

func TestAFileThatDoesNotParse(t *testing.T) {
	for name, tc := range map[string]struct {
		text  string
		stops bool
	}{
		"Values":            {"image: a\nimage: b\nservice:\n  kind: NodePort\n", false},
		"JSONWithComments":  {"{\n  // a: b\n  \"a\": [1,,]\n}", false},
		"Template":          {"apiVersion: apps/v1\nkind: Deployment\nspec: {{ .spec }}\n", false},
		"Object":            {"apiVersion: apps/v1\nkind: Deployment\nspec: [\n", true},
		"FlowObject":        {"{metadata: {name: a}, kind: Queue, apiVersion: example.org/v1", true},
		"JSONObject":        {"{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"Secret\"\n", true},
		"UTF16WithNoMark":   {strings.Join(strings.Split("apiVersion: v1\r\nkind: Secret\r\n", ""), "\x00"), true},
		"NestedComposition": {"items:\n  - apiVersion: apiextensions.crossplane.io/v1\n    spec: {{ .spec }}\n", true},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, map[string]string{"file.yaml": ""})
			if err := os.WriteFile("file.yaml", []byte(tc.text), 0o600); err != nil {
				t.Fatal(err)
			}
			reader := NewReader(nil)
			if _, err := reader.Read("."); (err != nil) != tc.stops || (len(reader.PassedOver) == 0) != tc.stops {
				t.Errorf("got the error %v, and passed over %v", err, reader.PassedOver)
			}
		})
	}
}

func TestAliasesHaveOneBudgetForAllFiles(t *testing.T) {
	// Each of these expands to about 7 MiB.
	lines := []string{"a0: &a0 " + strings.Repeat("x", 1000) + "\n"}
	for i := range 4 {
		lines = append(lines, fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9)))
	}
	text := strings.Join(lines, "")
	inFolder(t, map[string]string{"a.yaml": text, "b.yaml": text + "---\n" + text, "large.yaml": "# " + strings.Repeat("x", 1<<20)})
	for paths, wantErr := range map[string]bool{"b.yaml": false, "a.yaml b.yaml": true, "large.yaml a.yaml b.yaml": false} {
		documents, err := NewReader(nil).Read(strings.Fields(paths)...)
		if (err != nil) != wantErr || (err == nil && len(documents) != 2+strings.Count(paths, "a.yaml")) {
			t.Errorf("%s: got %d documents and %v", paths, len(documents), err)
		}
	}
}
