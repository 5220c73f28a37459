package compositiontest_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/command/compositiontest"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	v1 "github.com/function-versioned/function-versioned/versions/v1"
	v2 "github.com/function-versioned/function-versioned/versions/v2"
	v3 "github.com/function-versioned/function-versioned/versions/v3"
)

const (
	composition = `
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: app}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: App}
  pipeline:
  - step: compose
    functionRef: {name: function-versioned}
    input:
      apiVersion: versioned.fn.crossplane.io/v1beta1
      kind: Resources
      logicVersion: v3
      resources:`
	template = `
      - name: part-%[1]d
        base: {apiVersion: example.org/v1, kind: Part, spec: {forProvider: {index: %[1]d, public: false, tags: {team: platform}}}}
        patches:
        - {fromFieldPath: spec.region, toFieldPath: spec.forProvider.region}
        - {fromFieldPath: metadata.name, toFieldPath: spec.forProvider.tags.app}
        - {fromFieldPath: spec.size, toFieldPath: spec.forProvider.disk, transforms: [{type: string, string: {type: Format, fmt: "%%dGi"}}]}
        - {fromFieldPath: spec.tier, toFieldPath: spec.forProvider.class, transforms: [{type: map, map: {gold: large}}]}
        - {type: ToCompositeFieldPath, fromFieldPath: status.id, toFieldPath: status.ids.part%[1]d}`
	test = `
apiVersion: versioned.fn.crossplane.io/v1beta1
kind: CompositionTest
metadata: {name: test-%[1]d}
spec:
  compositionPath: composition.yaml
  xr: {apiVersion: example.org/v1, kind: App, metadata: {namespace: a, name: app-%[1]d}, spec: {region: north, size: %[1]d, tier: gold}}
  assertResources:
  - {kind: Part, spec: {forProvider: {index: 0, disk: %[1]dGi}}}
  - {kind: Part, spec: {forProvider: {index: 9, class: large, tags: {app: app-%[1]d}}}}
  assertAbsent: [part-20]
---`
)

// BenchmarkThousandTests reads and runs a thousand tests of a Composition with 20 resources and 100 patches.
func BenchmarkThousandTests(b *testing.B) {
	const tests, resources = 1000, 20
	repeat := func(format string, n int) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format, i)
		}
		return text.String()
	}
	dir := b.TempDir()
	for name, text := range map[string]string{"composition.yaml": composition + repeat(template, resources), "tests.yaml": repeat(test, tests)} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	dispatcher, err := dispatch.New([]dispatch.Version{v1.New(time.Minute), v2.New(time.Minute), v3.New(time.Minute)})
	if err != nil {
		b.Fatal(err)
	}
	progress := terminal.StartProgress(io.Discard, "")
	defer progress.Stop()
	for b.Loop() {
		documents, err := manifest.NewReader(nil).Read(dir)
		if err != nil {
			b.Fatal(err)
		}
		suite := compositiontest.Suite{Progress: progress, NewRunner: func(f *fleet.Fleet) *pipeline.Runner {
			return &pipeline.Runner{Resolver: &steps.Resolver{Dispatcher: dispatcher, Fleet: f}, Timeout: time.Minute}
		}}
		if report, err := suite.Run(b.Context(), documents); err != nil || report.Passed != tests {
			b.Fatalf("not every test passed (error: %v)", err)
		}
	}
}
