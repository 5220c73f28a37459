// Package jsonschema builds one JSON Schema for editors. It covers a Composition with our input in it, a CompositionTest and a Bundle.
//
// go generate turns the Go types of each kind into a CRD. This package joins their schemas, and closes
// each object so that a misspelt field is refused.
package jsonschema

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/offline/composition"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/package/input"
)

// An object is a JSON object. Here it is a schema, or a part of one.
type object = map[string]any

// Build returns the schema, in draft 7, which is what yaml-language-server reads best. Versions are the names that
// logicVersion may have.
func Build(versions []string) (map[string]any, error) {
	definitions, err := compositionAndInput(versions)
	if err != nil {
		return nil, err
	}
	// A document of any other kind is taken for a Composition, so a misspelt kind is refused.
	root := object{"$ref": "#/definitions/" + composition.Kind}
	for _, other := range []struct{ kind, crd string }{
		{v1beta1.BundleKind, input.BundleCRD()}, {v1beta1.CompositionTestKind, input.CompositionTestCRD()},
	} {
		schema, err := fromCRD(other.crd)
		if err != nil {
			return nil, err
		}
		describeType(schema, v1beta1.APIVersion, other.kind)
		definitions[other.kind] = schema
		root = object{
			"if":   object{"required": []string{"kind"}, "properties": object{"kind": object{"const": other.kind}}},
			"then": object{"$ref": "#/definitions/" + other.kind},
			"else": root,
		}
	}
	test, _ := definitions[v1beta1.CompositionTestKind].(object)
	field(test, "apiVersion")["enum"] = []string{v1beta1.APIVersion, v1beta1.UpboundTestAPIVersion}
	root["$schema"], root["definitions"] = "http://json-schema.org/draft-07/schema#", definitions
	return root, nil
}

func compositionAndInput(versions []string) (definitions object, _ error) {
	root, err := fromCRD(composition.CRD())
	if err != nil {
		return nil, err
	}
	ours, err := fromCRD(input.CRD())
	if err != nil {
		return nil, err
	}
	pipeline, err := fromCRD(input.PipelineCRD())
	if err != nil {
		return nil, err
	}
	describePipeline(pipeline)
	describeType(root, composition.APIVersion, composition.Kind)
	describeType(ours, v1beta1.APIVersion, v1beta1.Kind)
	describeVersions(ours, versions)

	// Other functions' inputs stay open. Matching on the group alone finds a mistake in the rest of our apiVersion.
	group := "^" + regexp.QuoteMeta(manifest.Group(v1beta1.APIVersion)) + "(/|$)"
	items, _ := field(root, "spec", "pipeline")["items"].(object)
	stepInput := field(items, "input")
	stepInput["required"] = []string{"apiVersion", "kind"}
	stepInput["properties"] = object{
		"apiVersion": object{"type": "string", "description": "The group and version of the input.", "examples": []string{v1beta1.APIVersion}},
		"kind":       object{"type": "string", "description": "The kind of the input."},
	}
	stepInput["if"] = object{"required": []string{"apiVersion"}, "properties": object{"apiVersion": object{"pattern": group}}}
	stepInput["then"] = object{
		"if":   object{"required": []string{"kind"}, "properties": object{"kind": object{"const": v1beta1.KindPipeline}}},
		"then": object{"$ref": "#/definitions/pipeline"},
		"else": object{"$ref": "#/definitions/input"},
	}

	items["anyOf"] = []object{{"required": []string{"functionRef"}}, {"required": []string{"function"}}}
	allowLaterFields(field(root, "spec"), ours)
	allowLaterFields(items, ours)

	return object{composition.Kind: root, "input": ours, "pipeline": pipeline}, nil
}

// allowLaterFields opens an object to the fields that a later Crossplane may add. Our input's fields are still refused there,
// because they get there by a slip of indentation.
func allowLaterFields(schema, ours object) {
	inputFields, _ := ours["properties"].(object)
	delete(schema, "additionalProperties")
	schema["patternProperties"] = object{"^(" + strings.Join(slices.Sorted(maps.Keys(inputFields)), "|") + ")$": false}
}

func fromCRD(text string) (object, error) {
	var crd struct {
		Spec struct {
			Versions []struct {
				Schema struct {
					OpenAPI object `json:"openAPIV3Schema"`
				} `json:"schema"`
			} `json:"versions"`
		} `json:"spec"`
	}
	if err := yaml.Unmarshal([]byte(text), &crd); err != nil {
		return nil, fmt.Errorf("cannot read a built-in CRD: %w", err)
	}
	schema := crd.Spec.Versions[0].Schema.OpenAPI
	fromOpenAPI(schema)
	return schema, nil
}

// fromOpenAPI turns a CRD's schema into a JSON Schema, in place.
func fromOpenAPI(schema object) {
	for keyword := range schema {
		// Formats such as int64 are OpenAPI's own.
		if keyword == "format" || strings.HasPrefix(keyword, "x-kubernetes-") {
			delete(schema, keyword)
		}
	}
	if description, ok := schema["description"].(string); ok {
		schema["description"] = strings.Join(strings.Fields(description), " ")
	}
	for _, keyword := range []string{"items", "additionalProperties"} {
		if child, ok := schema[keyword].(object); ok {
			fromOpenAPI(child)
		}
	}
	properties, hasProperties := schema["properties"].(object)
	required, _ := schema["required"].([]any)
	for name := range properties {
		property := field(schema, name)
		fromOpenAPI(property)
		// Both Kubernetes and the function take null for a field that is absent, and people do leave "patches:" empty.
		if typeName, ok := property["type"]; ok && property["enum"] == nil && !slices.Contains(required, any(name)) {
			property["type"] = []any{typeName, "null"}
		}
	}
	if hasProperties {
		schema["additionalProperties"] = false
	}
}

// field returns the schema of a field below an object's schema.
func field(schema object, names ...string) object {
	for _, name := range names {
		properties, _ := schema["properties"].(object)
		schema, _ = properties[name].(object)
	}
	return schema
}

// describeType fills in apiVersion, kind and metadata, which a CRD leaves to the API server.
func describeType(schema object, apiVersion, kind string) {
	metadata := object{}
	for f := range reflect.TypeFor[metav1.ObjectMeta]().Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		property := object{"description": metav1.ObjectMeta{}.SwaggerDoc()[name]}
		if f.Type == reflect.TypeFor[map[string]string]() {
			property["additionalProperties"] = object{"type": "string"}
		}
		metadata[name] = property
	}
	properties, _ := schema["properties"].(object)
	properties["apiVersion"] = object{"description": "The group and version of this object.", "enum": []string{apiVersion}}
	properties["kind"] = object{"description": "The kind of this object.", "enum": []string{kind}}
	properties["metadata"] = object{
		"description": "The name, labels and annotations of this object.",
		"type":        []string{"object", "null"}, "properties": metadata, "additionalProperties": false,
	}
	required, _ := schema["required"].([]any)
	schema["required"] = append(required, "apiVersion", "kind")
}

// describeVersions adds what the Go types cannot say, because it depends on the build.
func describeVersions(ours object, versions []string) {
	for _, version := range []object{field(ours, "logicVersion"), field(ours, "rollout", "from")} {
		version["type"], version["enum"] = "string", versions
	}
}

// describePipeline takes from the input of kind Pipeline what only a step's own rollout can have.
func describePipeline(pipeline object) {
	describeType(pipeline, v1beta1.APIVersion, v1beta1.KindPipeline)
	rolloutFields, _ := field(pipeline, "rollout")["properties"].(object)
	delete(rolloutFields, "from")
	field(pipeline, "rollout", "edits")["enum"] = []any{true, nil}
}
