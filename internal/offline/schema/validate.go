package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
)

// The kinds of problem that Validate finds.
const (
	WrongType    = "wrong-type"
	WrongValue   = "wrong-value"
	MissingField = "required-field"
)

// Unknown stands for a value that is set, but is not known yet. Validate accepts it anywhere.
type Unknown struct{}

// constraints are the keywords that only Validate reads. They are plain JSON values, so that a definition can still be used if it
// gets one wrong, as with "required: true".
type constraints struct {
	Enum        any `json:"enum"`
	Required    any `json:"required"`
	Pattern     any `json:"pattern"`
	Minimum     any `json:"minimum"`
	Maximum     any `json:"maximum"`
	MinLength   any `json:"minLength"`
	MaxLength   any `json:"maxLength"`
	MinItems    any `json:"minItems"`
	MaxItems    any `json:"maxItems"`
	Validations any `json:"x-kubernetes-validations"`
}

// AnyObject returns the schema of a Kubernetes object of which only the metadata is known.
func AnyObject() *Schema { return &Schema{Type: "object", Embedded: true, PreserveUnknownFields: true} }

// At returns the schema of the field at path, as CheckPath reads it. It is nil if the field may hold anything, or cannot exist.
func (s *Schema) At(path fieldpath.Path) *Schema {
	for i, segment := range path {
		s, _ = s.child(path[:i], segment)
	}
	return s
}

// TypeOf returns the type of a JSON value, as a schema names it. It is "" for null.
func TypeOf(value any) string {
	switch value := value.(type) {
	case string:
		return "string"
	case bool:
		return "boolean"
	case int64:
		return "integer"
	case float64:
		if value == math.Trunc(value) {
			return "integer"
		}
		return "number"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return ""
}

// Describe names a type for a message, such as "a list" for array.
func Describe(typeName string) string { return (&Schema{Type: typeName}).typeName() }

// Validate returns what the API server would refuse in a value, whose own path is at. It leaves unknown fields to CheckObject, and
// does not check formats, oneOf and the like, or CEL rules.
func (s *Schema) Validate(value any, at fieldpath.Path) problem.List {
	var v validator
	v.check(s, value, at)
	return v.problems
}

type validator struct{ problems problem.List }

func (v *validator) reportf(kind string, at fieldpath.Path, format string, args ...any) {
	v.problems = append(v.problems, problem.Problem{Path: at, Kind: kind, Message: describe(at) + " " + fmt.Sprintf(format, args...)})
}

func (v *validator) check(s *Schema, value any, at fieldpath.Path) {
	got := TypeOf(value)
	if s == nil || got == "" {
		return // The API server drops a null.
	}
	if s.Type != "" && s.Type != got && (s.Type != "number" || got != "integer") {
		v.reportf(WrongType, at, "must be %s, not %s", s.typeName(), Describe(got))
		return
	}
	if whole, ok := value.(int64); ok {
		value = float64(whole)
	}
	switch value := value.(type) {
	case map[string]any:
		v.checkObject(s, value, at)
		return
	case []any:
		v.checkRange(float64(len(value)), s.MinItems, s.MaxItems, at, "must have at %s %v items")
		for i, item := range value {
			if item == nil && !s.Items.allowsAnything() && !s.Items.Nullable && s.Items.Default == nil {
				v.reportf(WrongType, at.Index(i), "must be %s, but the list has a gap there", s.Items.typeName())
			}
			v.check(s.Items, item, at.Index(i))
		}
		return
	case float64:
		v.checkRange(value, s.Minimum, s.Maximum, at, "must be at %s %v")
	case string:
		v.checkRange(float64(utf8.RuneCountInString(value)), s.MinLength, s.MaxLength, at, "must have at %s %v characters")
		pattern, _ := s.Pattern.(string)
		if matches, err := regexp.MatchString(pattern, value); err == nil && !matches {
			v.reportf(WrongValue, at, "must match %s", pattern)
		}
	}
	allowed, _ := s.Enum.([]any)
	if len(allowed) > 0 && !slices.ContainsFunc(allowed, func(a any) bool { return reflect.DeepEqual(a, value) }) {
		v.reportf(WrongValue, at, "must be one of %.300s, not %.100s", asJSON(allowed), asJSON(value))
	}
}

func asJSON(value any) []byte {
	text, _ := json.Marshal(value) // It was read from JSON.
	return text
}

func (v *validator) checkRange(got float64, least, most any, at fieldpath.Path, format string) {
	if bound, ok := least.(float64); ok && got < bound {
		v.reportf(WrongValue, at, format, "least", string(asJSON(bound)))
	}
	if bound, ok := most.(float64); ok && got > bound {
		v.reportf(WrongValue, at, format, "most", string(asJSON(bound)))
	}
}

func (v *validator) checkObject(s *Schema, object map[string]any, at fieldpath.Path) {
	required, _ := s.Required.([]any)
	for _, entry := range required {
		name, _ := entry.(string)
		field := s.Properties[name]
		_, isPresent := object[name]
		isFilled := field != nil && (field.Default != nil || field.Nullable && isPresent) || s.Embedded && name == "metadata"
		if object[name] == nil && !isFilled {
			v.reportf(MissingField, at.Field(name), "is required")
		}
	}
	v.checkProviderParameters(s, object, at)
	for _, name := range slices.Sorted(maps.Keys(object)) {
		field, _ := s.field(name)
		v.check(field, object[name], at.Field(name))
	}
}

var requiredParameter = regexp.MustCompile(`^spec\.forProvider\.(\w+) is a required parameter$`)

// checkProviderParameters finds the fields that providers built with Upjet require by a CEL rule on spec. It goes by the rule's
// message. The rule also accepts the field under initProvider, and does not apply under some management policies.
func (v *validator) checkProviderParameters(s *Schema, spec map[string]any, at fieldpath.Path) {
	rules, _ := s.Validations.([]any)
	for _, rule := range rules {
		fields, _ := rule.(map[string]any)
		message, _ := fields["message"].(string)
		match := requiredParameter.FindStringSubmatch(message)
		if match == nil || spec["managementPolicies"] != nil || spec["managementPolicy"] != nil {
			continue
		}
		isSetIn := func(section string) bool {
			parameters, _ := spec[section].(map[string]any)
			return spec[section] == Unknown{} || parameters[match[1]] != nil
		}
		field := s.At(fieldpath.At("forProvider", match[1]))
		if !isSetIn("forProvider") && !isSetIn("initProvider") && (field == nil || field.Default == nil) {
			v.reportf(MissingField, at.Field("forProvider").Field(match[1]), "is required")
		}
	}
}

// MayLack reports whether a valid object can lack a field that the schema declares, even after defaults have been applied.
func (s *Schema) MayLack(path fieldpath.Path) bool {
	if s == nil || len(path) == 0 || s.Properties[path[0].Key] == nil {
		return false
	}
	required, _ := s.Required.([]any)
	field := s.Properties[path[0].Key]
	if field.isImplicit {
		return false
	}
	isSet := field.Default != nil || slices.Contains(required, any(path[0].Key))
	return (!isSet && s.CheckPath(path) == nil) || field.MayLack(path[1:])
}
