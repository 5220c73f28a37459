package lint_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/command/lint"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	v1 "github.com/function-versioned/function-versioned/versions/v1"
	v2 "github.com/function-versioned/function-versioned/versions/v2"
	v3 "github.com/function-versioned/function-versioned/versions/v3"
	v4 "github.com/function-versioned/function-versioned/versions/v4"
)

var update = flag.Bool("update", false, "rewrite the expected findings in testdata")

// TestSamples lints the files of each archive in testdata, and compares the result with the archive's last file. A line of a sample
// that must have no finding says "Fine".
func TestSamples(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	schemas, err := os.ReadFile("testdata/schemas.yaml")
	if len(paths) == 0 || err != nil {
		t.Fatal("there are no samples:", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			files, want := archive.Files[:len(archive.Files)-1], &archive.Files[len(archive.Files)-1]
			var got strings.Builder
			for _, f := range run(t, append(slices.Clone(files), txtar.File{Name: "schemas.yaml", Data: schemas})).Findings {
				fmt.Fprintf(&got, "%s:%d %s %s: %s\n", f.File, f.Line, f.Severity, f.Check, f.Message)
				if isMarkedFine(files, f) {
					t.Errorf("a false finding: %v", f)
				}
			}
			if *update {
				want.Data = []byte(got.String())
				if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			} else if diff := cmp.Diff(string(want.Data), got.String()); diff != "" {
				t.Errorf("%s-want +got:\n%s", archive.Comment, diff)
			}
		})
	}
}

func isMarkedFine(files []txtar.File, f lint.Finding) bool {
	return slices.ContainsFunc(files, func(file txtar.File) bool {
		return file.Name == f.File && strings.Contains(strings.Split(string(file.Data), "\n")[f.Line-1], "# Fine")
	})
}

func run(t *testing.T, files []txtar.File) *lint.Report {
	t.Helper()
	var documents []*manifest.Document
	for _, file := range files {
		found, err := manifest.Parse(file.Name, file.Data)
		if err != nil {
			t.Fatal(err)
		}
		documents = append(documents, found...)
	}
	f, err := fleet.New(documents)
	if err != nil {
		t.Fatal(err)
	}
	versions := []dispatch.Version{v1.New(time.Minute), v2.New(time.Minute), v3.New(time.Minute), v4.New(time.Minute)}
	dispatcher, err := dispatch.New(versions, dispatch.WithDefault("v1"))
	if err != nil {
		t.Fatal(err)
	}
	return lint.Compositions(&steps.Resolver{Dispatcher: dispatcher, Fleet: f}, lint.Subjects(f), nil, time.Date(2027, 1, 11, 0, 0, 0, 0, time.UTC))
}

func TestEveryCheckIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../../docs/checks.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, check := range lint.Checks() {
		if !strings.Contains(strings.ReplaceAll(string(page), "**", ""), "| `"+string(check)+"` |") {
			t.Errorf("docs/checks.md has no row for %s", check)
		}
	}
}
