package jsonschema_test

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/function-versioned/function-versioned/internal/base/decode"
	"github.com/function-versioned/function-versioned/internal/command/jsonschema"
	"github.com/function-versioned/function-versioned/internal/offline/composition"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/testutil/schematest"
)

func TestEveryExampleIsAccepted(t *testing.T) {
	documents, err := manifest.NewReader(nil).Read("../../../example")
	if err != nil {
		t.Fatal(err)
	}
	schema, count := schematest.New(t, "v1", "v2", "v3", "v4"), 0
	for _, d := range documents {
		if !composition.Is(d) && d.Kind != "CompositionTest" && d.Kind != "Bundle" {
			continue
		}
		count++
		if err := schema.Validate(d.Map()); err != nil {
			t.Errorf("%s: %v", d.Locate(nil), err)
		}
		if err := decode.Strict(d.Map("spec"), new(composition.Spec), nil).Err(); err != nil && composition.Is(d) {
			t.Errorf("%s: the Go types refuse what the schema accepts: %v", d.Locate(nil), err)
		}
	}
	if count == 0 {
		t.Fatal("there are no examples")
	}
}

const valid = `
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: app, labels: {team: a}}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: XApp}
  mode: Pipeline
  deletionPolicy: Pipeline
  unusedRevisionHistoryLimit: 0
  fieldOfALaterCrossplane: true
  pipeline:
  - {step: by-package, function: "example.org/function-other@sha256:0a"}
  - step: other
    functionRef: {name: function-other}
    input: {apiVersion: other.example.org/v1, kind: Anything, whatever: 1}
    credentials: [{name: api, source: Secret, secretRef: {namespace: a, name: b}}]
  - step: ours
    functionRef: {name: function-versioned}
    input:
      apiVersion: versioned.fn.crossplane.io/v1beta1
      kind: Resources
      logicVersion: v2
      rollout:
        from: v1
        waves: [{percent: 10, include: {selector: {matchLabels: {stage: dev}}}}]
      resources:
      - name: bucket
        base: {kind: Bucket, anything: [1]}
        patches:
        - type: FromCompositeFieldPath
          fromFieldPath: spec.size
          transforms: [{type: math, math: {multiply: 2}}, {type: map, map: {any: {thing: 1}}}]
        - {type: FromValue, value: null, toFieldPath: spec.none}
`

func TestTyposAreRefused(t *testing.T) {
	schema := schematest.New(t, "v1", "v2")
	validate := func(text string) error {
		var value any
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(value)
	}
	if err := validate(valid); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct{ right, wrong, place string }{
		"Kind":             {"kind: Composition", "kind: Compose", "/kind"},
		"Metadata":         {"labels:", "lables:", "/metadata"},
		"LabelType":        {"team: a", "team: 1", "/metadata/labels/team"},
		"OldMode":          {"mode: Pipeline", "mode: Resources", "/spec/mode"},
		"OldField":         {"mode: Pipeline", "patchSets: []", "/spec/patchSets"},
		"Step":             {"functionRef: {name: function-other}", "functionref: {name: function-other}", "/spec/pipeline/1"},
		"MisplacedRollout": {"step: ours", "step: ours\n    rollout: {}", "/spec/pipeline/2/rollout"},
		"Credential":       {"source: Secret", "source: secret", "/credentials/0/source"},
		"InputAPIVersion":  {"io/v1beta1", "io/v1", "/input/apiVersion"},
		"InputKind":        {"kind: Resources", "kind: Resource", "/input/kind"},
		"InputField":       {"logicVersion:", "logicversion:", "/2/input"},
		"Version":          {"logicVersion: v2", "logicVersion: v9", "/input/logicVersion"},
		"Range":            {"percent: 10", "percent: 110", "/waves/0/percent"},
		"Selector":         {"matchLabels", "matchLabel", "/include/selector"},
		"PatchType":        {"FromCompositeFieldPath", "FromCompositeField", "/patches/0/type"},
		"PatchField":       {"fromFieldPath", "fromFieldpath", "/patches/0"},
		"TransformSetting": {"multiply: 2", "multiply: two", "/math/multiply"},
	} {
		t.Run(name, func(t *testing.T) {
			if err := validate(strings.Replace(valid, c.right, c.wrong, 1)); err == nil || !strings.Contains(err.Error(), c.place+"'") {
				t.Errorf("want an error at %s, got: %v", c.place, err)
			}
		})
	}
}

func TestTestsAndBundles(t *testing.T) {
	const (
		test   = "{apiVersion: meta.dev.upbound.io/v1alpha1, kind: CompositionTest, spec: {xr: {any: 1}, assertResources: [{kind: A}]}}"
		bundle = "{apiVersion: versioned.fn.crossplane.io/v1beta1, kind: Bundle, spec: {versions: [{name: v1.9.0, file: a}]}}"
	)
	schema := schematest.New(t, "v1")
	for name, c := range map[string]struct{ text, right, wrong, place string }{
		"Assertion":   {test, "assertResources", "assertResource", "/spec"},
		"Group":       {test, "upbound.io", "upbound.com", "/apiVersion"},
		"Kind":        {bundle, "Bundle", "Bundel", "/kind"},
		"Source":      {bundle, "file:", "path:", "/spec/versions/0"},
		"VersionName": {bundle, "v1.9.0", "../v1", "/versions/0/name"},
	} {
		t.Run(name, func(t *testing.T) {
			var right, wrong any
			if yaml.Unmarshal([]byte(c.text), &right) != nil || yaml.Unmarshal([]byte(strings.Replace(c.text, c.right, c.wrong, 1)), &wrong) != nil {
				t.Fatal("the case is not YAML")
			}
			if err := schema.Validate(right); err != nil {
				t.Error(err)
			}
			if err := schema.Validate(wrong); err == nil || !strings.Contains(err.Error(), c.place+"'") {
				t.Errorf("want an error at %s, got: %v", c.place, err)
			}
		})
	}
}

func TestEveryFieldIsDescribed(t *testing.T) {
	schema, err := jsonschema.Build([]string{"v1"})
	if err != nil {
		t.Fatal(err)
	}
	var walk func(path string, schema any)
	walk = func(path string, schema any) {
		keywords, _ := schema.(map[string]any)
		properties, _ := keywords["properties"].(map[string]any)
		for name, property := range properties {
			if description, _ := property.(map[string]any)["description"].(string); description == "" {
				t.Errorf("%s.%s has no description", path, name)
			}
			walk(path+"."+name, property)
		}
		if items := keywords["items"]; items != nil {
			walk(path+"[]", items)
		}
	}
	for name, definition := range schema["definitions"].(map[string]any) {
		walk(name, definition)
	}
}
