// Package schema checks objects and field paths against the OpenAPI schemas of XRDs and CRDs. CheckPath and CheckObject ask whether a
// field can exist, because at run time a misspelt field looks like one that is not set. Validate checks the values.
package schema

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
)

// A Schema describes a value. A nil Schema allows anything.
type Schema struct {
	Type                  string             `json:"type"`
	Properties            map[string]*Schema `json:"properties"`
	Additional            additional         `json:"additionalProperties"`
	Items                 *Schema            `json:"items"`
	Default               any                `json:"default"`
	Nullable              bool               `json:"nullable"`
	PreserveUnknownFields bool               `json:"x-kubernetes-preserve-unknown-fields"`
	Embedded              bool               `json:"x-kubernetes-embedded-resource"`

	constraints

	isImplicit bool // Crossplane adds it to an XRD's schema, and sets the field.
}

// additional is OpenAPI's additionalProperties, which describes the values of a map. It is a schema or a boolean.
type additional struct {
	allowed bool
	schema  *Schema
}

func (a *additional) UnmarshalJSON(text []byte) error {
	if !bytes.HasPrefix(text, []byte("{")) {
		return json.Unmarshal(text, &a.allowed)
	}
	a.allowed = true
	return json.Unmarshal(text, &a.schema)
}

// field returns the schema of a field of an object, if it can have that field.
func (s *Schema) field(name string) (*Schema, bool) {
	if s.Embedded && name == "metadata" {
		return objectMeta(), true
	}
	if field, ok := s.Properties[name]; ok {
		return field, true
	}
	if s.Embedded && (name == "apiVersion" || name == "kind") {
		return text(), true
	}
	return s.Additional.schema, s.Additional.allowed || s.PreserveUnknownFields
}

func (s *Schema) allowsAnything() bool {
	return s == nil || (s.Type == "" && len(s.Properties) == 0)
}

func (s *Schema) isObject() bool { return s.Type == "object" || s.Type == "" }

// child returns the schema of the field or item that segment selects, or an error if the schema does not allow it. at is the
// path of s, for the error's message.
func (s *Schema) child(at fieldpath.Path, segment fieldpath.Segment) (*Schema, error) {
	isIndex, isWildcard := segment.IsIndex, segment.Key == "*"
	switch {
	case s.allowsAnything():
		return nil, nil
	case s.Type == "array" && (isIndex || isWildcard):
		if s.PreserveUnknownFields && s.Items != nil {
			items := *s.Items
			items.PreserveUnknownFields = true
			return &items, nil
		}
		return s.Items, nil
	case isIndex:
		return nil, fmt.Errorf("%s is %s, not a list", describe(at), s.typeName())
	case !s.isObject():
		return nil, fmt.Errorf("%s is %s, so it has no field %q", describe(at), s.typeName(), segment.Key)
	case isWildcard:
		return s.Additional.schema, nil
	}
	if field, ok := s.field(segment.Key); ok {
		return field, nil
	}
	return nil, s.unknownField(at, segment.Key)
}

func (s *Schema) unknownField(at fieldpath.Path, name string) error {
	known := slices.Sorted(maps.Keys(s.Properties))
	if s.Embedded {
		known = append(known, "apiVersion", "kind", "metadata")
	}
	if nearest := problem.Nearest(name, known); nearest != "" {
		return fmt.Errorf("%s has no field %q (did you mean %q?)", describe(at), name, nearest)
	}
	return fmt.Errorf("%s has no field %q", describe(at), name)
}

func (s *Schema) typeName() string {
	switch {
	case s.isObject():
		return "an object"
	case s.Type == "array":
		return "a list"
	case s.Type == "integer":
		return "an integer"
	}
	return "a " + s.Type
}

func describe(at fieldpath.Path) string {
	if len(at) == 0 {
		return "the top level"
	}
	return at.String()
}

// CheckPath returns an error if the schema has no field at path. A field "*" stands for
// any key or index.
func (s *Schema) CheckPath(path fieldpath.Path) error {
	for i, segment := range path {
		var err error
		if s, err = s.child(path[:i], segment); err != nil {
			return err
		}
	}
	return nil
}

// CheckObject returns a problem for each field of object that cannot exist.
func (s *Schema) CheckObject(object map[string]any) problem.List {
	var problems problem.List
	s.check(object, nil, &problems)
	return problems
}

func (s *Schema) check(value any, at fieldpath.Path, problems *problem.List) {
	visit := func(path fieldpath.Path, value any) {
		below, err := s.child(at, path[len(at)])
		if err != nil {
			problems.Addf(path, "%v", err)
		} else if below != nil {
			below.check(value, path, problems)
		}
	}
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			visit(at.Field(key), value[key])
		}
	case []any:
		for i, item := range value {
			visit(at.Index(i), item)
		}
	}
}

// ApplyDefaults adds the schema's defaults to value, as the API server would when it stores an object.
func (s *Schema) ApplyDefaults(value any) {
	if s == nil {
		return
	}
	switch value := value.(type) {
	case map[string]any:
		for name, field := range s.Properties {
			if old, set := value[name]; field != nil && field.Default != nil && (!set || (old == nil && !field.Nullable)) {
				value[name] = runtime.DeepCopyJSONValue(field.Default)
			}
		}
		for name, below := range value {
			field, _ := s.field(name)
			field.ApplyDefaults(below)
		}
	case []any:
		for _, item := range value {
			s.Items.ApplyDefaults(item)
		}
	}
}

// Prune removes from an object what the API server would: the fields that the schema lacks, and each null that it does not allow.
// It returns the paths of the first kind. It leaves alone the metadata, and the fields that isKept names.
func (s *Schema) Prune(object map[string]any, isKept func(fieldpath.Path) bool) []fieldpath.Path {
	return s.prune(object, nil, isKept)
}

func (s *Schema) prune(value any, at fieldpath.Path, isKept func(fieldpath.Path) bool) (unknown []fieldpath.Path) {
	if s.allowsAnything() {
		return nil
	}
	if items, ok := value.([]any); ok && s.Type == "array" {
		for i, item := range items {
			below, _ := s.child(at, fieldpath.Item(i))
			unknown = append(unknown, below.prune(item, at.Index(i), isKept)...)
		}
	}
	object, _ := value.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(object)) {
		switch field, isKnown := s.field(name); {
		case !s.isObject() || (s.Embedded && name == "metadata") || isKept(at.Field(name)):
		case !isKnown:
			delete(object, name)
			unknown = append(unknown, at.Field(name))
		case object[name] == nil && field != nil && !field.Nullable:
			delete(object, name)
		default:
			unknown = append(unknown, field.prune(object[name], at.Field(name), isKept)...)
		}
	}
	return unknown
}
