//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestConvert(t *testing.T) {
	if !*useOldCore {
		t.Skip("only Crossplane 1 has mode: Resources: add -old-core")
	}
	c := startCluster(t)
	for name, play := range map[string]func(*scenario){
		"Named":       func(s *scenario) { convertingKeepsEveryResource(s, "db", "cache") },
		"Anonymous":   func(s *scenario) { convertingKeepsEveryResource(s, "", "") },
		"Namespace":   theOldPatchingIgnoresANamespaceInABase,
		"Differences": theOldPatchingDiffersAsTheManualSays,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScenario(t, c, legacy)
			s.installOurs()
			play(s)
		})
	}
}

// oldTemplate returns a template for the part with the given role. The fields are added to its base's spec.
func (s *scenario) oldTemplate(name, role, fields string, patches ...string) string {
	if name != "" {
		name = "name: " + name + ", "
	}
	patches = append(patches, "{fromFieldPath: metadata.labels.scenario}", "{fromFieldPath: metadata.labels.app}")
	return fmt.Sprintf("{%sbase: {apiVersion: %s, kind: %s, spec: {role: %s, %s}}, readinessChecks: [{type: None}], patches: [%s]}",
		name, testAPI, s.composed, role, fields, strings.Join(patches, ", "))
}

// publishOld applies a Composition in mode: Resources, and returns its file. It adds a last template that carries the XR's ping and
// revision to its status, for app.reconcile. That template has a name if the first one has.
func (s *scenario) publishOld(templates ...string) string {
	s.t.Helper()
	name := ""
	if strings.HasPrefix(templates[0], "{name:") {
		name = "echo"
	}
	templates = append(templates, s.oldTemplate(name, "echo", "",
		"{fromFieldPath: spec.ping}", "{fromFieldPath: spec.compositionRevisionRef.name, toFieldPath: spec.revision}",
		"{type: ToCompositeFieldPath, fromFieldPath: spec.ping, toFieldPath: status.ping}",
		"{type: ToCompositeFieldPath, fromFieldPath: spec.revision, toFieldPath: status.revision}"))
	file := filepath.Join(s.t.TempDir(), "composition.yaml")
	write(s.t, file, fmt.Appendf(nil, `apiVersion: %s
kind: Composition
metadata: {name: %[2]s, labels: {scenario: %[2]s}}
spec:
  compositeTypeRef: {apiVersion: %s, kind: %s}
  resources:
  - %s
`, compositionAPI, s.name, testAPI, s.composite, strings.Join(templates, "\n  - ")))
	s.applyFile(file)
	return file
}

func (s *scenario) applyFile(file string) {
	s.t.Helper()
	run(s.t, 0, s.kubectl(s.t, "apply", "-f", file))
	s.awaitNewRevision()
}

// convert changes the file as the manual says, and returns the report.
func (s *scenario) convert(wantStatus int, file string, flags ...string) object {
	s.t.Helper()
	args := []string{"convert", "--write", "--function-name", s.function, "-o", "json", file, "--cluster", "--kubeconfig", s.kubeconfig}
	return parse(s.t, "%s", run(s.t, wantStatus, ours(slices.Concat(args, []string{"-n", s.name}, flags)...)))
}

func convertingKeepsEveryResource(s *scenario, dbName, cacheName string) {
	file := s.publishOld(
		s.oldTemplate(dbName, "db", "public: false", "{fromFieldPath: spec.size, transforms: [{type: math, math: {multiply: 2}}]}"),
		s.oldTemplate(cacheName, "cache", "tags: {a: b}"))
	apps := []*app{s.create("shop"), s.create("wiki")}
	before := map[*app]map[string]part{}
	for _, a := range apps {
		a.reconcile()
		before[a] = a.protectParts()
	}
	applyAndCheck := func() {
		s.applyFile(file)
		for _, a := range apps {
			a.reconcile()
			a.keeps(before[a], "db", "cache", "echo")
			for _, role := range []string{"db", "cache"} {
				if diff := cmp.Diff(before[a][role].Spec, a.parts()[role].Spec); diff != "" {
					s.t.Errorf("the %s of %s changed: -before +after:\n%s", role, a.appName, diff)
				}
			}
		}
	}

	if dbName == "" {
		s.convert(1, file)
		s.convert(0, file, "--name-templates")
		tooSoon := filepath.Join(s.t.TempDir(), "composition.yaml")
		write(s.t, tooSoon, read(s.t, file))
		if report := s.convert(1, tooSoon); report.text("diff.xrs.failing") != "2" {
			s.t.Errorf("convert did not notice that the names are not applied yet: %v", report)
		}
		applyAndCheck()
	}
	// Only the echo changes, because it copies the name of the revision.
	if changes := s.convert(3, file, "--to", "v1").list("diff.changes"); len(changes) != 1 || changes[0].text("path") != "spec.revision" {
		s.t.Errorf("convert found the changes %v", changes)
	}
	applyAndCheck()
	for _, a := range apps {
		if record := a.parts()["db"].Record; record != "v1" {
			s.t.Errorf("the function did not compose %s: its record is %q", a.appName, record)
		}
	}
}

// expectFields waits until each field has its value. A key is the role of a part, or xr, and then a field path.
func (a *app) expectFields(want map[string]string) {
	a.t.Helper()
	eventually(a.t, "the fields of "+a.appName, func() error {
		parts, err := a.list(a.t, testAPI, a.composed, a.selector())
		objects, got := map[string]object{"xr": a.xr()}, map[string]string{}
		for _, o := range parts {
			objects[o.text("spec.role")] = o
		}
		for key := range want {
			role, path, _ := strings.Cut(key, " ")
			if got[key] = objects[role].text(path); path == "Ready" || path == "Synced" {
				got[key] = objects[role].condition(path).text("status")
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			return fmt.Errorf("-want +got (error: %w):\n%s", err, diff)
		}
		return nil
	})
}

// theOldPatchingDiffersAsTheManualSays puts one XR through the same edits before the conversion, and another after it.
func theOldPatchingDiffersAsTheManualSays(s *scenario) {
	patch := func(from, to, rest string) string {
		return fmt.Sprintf("{fromFieldPath: %s, toFieldPath: spec.%s, %s}", from, to, rest)
	}
	const ping = "{fromFieldPath: spec.ping}"
	file := s.publishOld(
		s.oldTemplate("text", "text", "",
			patch("spec.size", "whole", `transforms: [{type: string, string: {fmt: "%d"}}]`),
			patch("spec.size", "large", `transforms: [{type: math, math: {multiply: 50000}}, {type: string, string: {fmt: "%v"}}]`),
			patch("kind", "joined", `transforms: [{type: map, map: {XLegacyApp: [a, b]}}, `+
				`{type: string, string: {type: Join, join: {separator: "--"}}}]`),
			patch("spec.maintenance.day", "optional", ""), ping,
			patch("spec.maintenance", "merged", "policy: {mergeOptions: {keepMapValues: true}}"),
			"{type: ToCompositeFieldPath, fromFieldPath: spec.role, toFieldPath: metadata.annotations.written}"),
		s.oldTemplate("required", "required", "", patch("spec.maintenance.day", "day", "policy: {fromFieldPath: Required}"), ping),
		s.oldTemplate("failing", "failing", "", patch("spec.maintenance.hour", "hour", "transforms: [{type: map, map: {early: 1, late: 2}}]")),
		strings.NewReplacer("spec: {", "metadata: {name: fixed}, spec: {",
			"{type: None}", "{type: MatchInteger, fieldPath: spec.count, matchInteger: 1}").Replace(s.oldTemplate("named", "named", "count: 1")),
		strings.Replace(s.oldTemplate("nulled", "nulled", ""), "spec: {", "metadata: null, spec: {", 1),
	)
	play := func(name string, stages ...map[string]string) *app {
		a := s.create(name)
		for i, maintenance := range []map[string]any{{"day": "monday", "hour": "early"}, {"day": nil, "hour": "late"}, {"hour": "never"}} {
			a.merge(s.t, a.with(map[string]any{"spec.maintenance": maintenance, "spec.ping": strconv.Itoa(i)}))
			a.expectFields(stages[i])
		}
		return a
	}

	old := play("old", map[string]string{
		"text spec.whole": "20", "text spec.large": "1000000", "text spec.joined": "a--b", "required spec.ping": "0",
		"xr metadata.annotations.written": "text", "xr Ready": "True", "nulled spec.role": "nulled",
	}, map[string]string{
		"text spec.ping": "1", "text spec.optional": "monday", "text spec.merged.hour": "early", "required spec.ping": "0", "xr Synced": "False",
	}, map[string]string{"text spec.ping": "2", "xr Synced": "False"})
	if _, err := s.resource(testAPI, s.composed).Get(s.t.Context(), "fixed", metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		s.t.Errorf("the old patching used the name in a base (error: %v)", err)
	}
	old.set("spec.maintenance", map[string]any{"hour": "late"})
	old.expectFields(map[string]string{"xr spec.maintenance.hour": "late"})

	report := s.convert(3, file, "--to", "v1")
	if warnings, changes := report.list("files[0].warnings"), report.list("diff.changes"); len(warnings) != 6 || len(changes) != 6 {
		s.t.Errorf("want 6 warnings, and changes to 2 numbers, the join, readiness, the missing source and the echo, got %v", report)
	}
	s.applyFile(file)
	play("new", map[string]string{
		"text spec.whole": "%!d(float64=20)", "text spec.large": "1e+06", "text spec.joined": "a--b-", "required spec.ping": "0",
		"xr metadata.annotations.written": "", "xr Ready": "False", "xr status.ping": "0", "nulled spec.role": "nulled",
		"named metadata.name": "fixed",
	}, map[string]string{
		"text spec.ping": "1", "text spec.optional": "", "text spec.merged.hour": "late", "required spec.ping": "1", "xr Synced": "True",
	}, map[string]string{"text spec.ping": "1", "xr Synced": "False"})
	old.expectFields(map[string]string{"xr metadata.annotations.written": "text", "text spec.merged.hour": "late"})
}

func theOldPatchingIgnoresANamespaceInABase(s *scenario) {
	s.publishOld("{name: map, base: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: default}}}")
	a := s.create("shop")
	eventually(s.t, "Crossplane to miss the namespace", func() error {
		if synced := a.xr().condition("Synced"); !strings.Contains(synced.text("message"), "an empty namespace") {
			return fmt.Errorf("the XR has %v", synced)
		}
		return nil
	})
}
