package lint

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/decode"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
	"github.com/function-versioned/function-versioned/internal/offline/schema"
)

// A patchValue is what is known, with no XR at hand, of the value that a patch writes.
type patchValue struct {
	shape     *schema.Schema // It is nil if the type is not known.
	constants []constant     // Values that the input itself gives.
}

type constant struct {
	value any
	at    fieldpath.Path
}

func ofType(name string) patchValue { return patchValue{shape: &schema.Schema{Type: name}} }

// checkPatchValues compares the value of each patch with the field that it writes.
func (l *linter) checkPatchValues(t *template) {
	for _, p := range t.Patches {
		var written v1beta1.Patch
		if len(p.Target) == 0 || len(decode.Strict(t.input.valueAt(p.At), &written, nil)) > 0 {
			continue
		}
		target := l.objectOf(t, p.To)
		if p.To == patchtrace.Composite && p.Target[0].Key != "status" {
			continue // Crossplane drops the patch, which has been reported.
		}
		value, path := l.sourceOf(t, p, written), p.Target
		for i, transform := range written.Transforms {
			value = value.through(transform, p.At.Field("transforms").Index(i))
		}
		if policyOf(written) == "Append" {
			path = path.Field("*")
		}
		field := target.at(path)
		if scalar := value.scalarType(); scalar != "" && t.hasListAt(p, path, field, written) {
			l.warnInf(t, scalarOverList, p.At, "%s is a list, but this patch replaces it with %s: write to one item, or write a list",
				path, schema.Describe(scalar))
			continue
		}
		if path, want, got := mismatch(field, value.shape, path); want != "" {
			l.warnInf(t, wrongType, p.At, "in %s, %s must be %s, but this patch writes %s", target.kind, path, want, got)
		}
		for _, c := range value.constants {
			for _, refusal := range field.Validate(c.value, path) {
				// The base or another patch may add the fields that a value lacks.
				if refusal.Kind != schema.MissingField {
					l.warnInf(t, Check(refusal.Kind), c.at, "in %s, %s", target.kind, refusal.Message)
				}
			}
		}
	}
}

func (l *linter) objectOf(t *template, object patchtrace.Object) objectType {
	return map[patchtrace.Object]objectType{patchtrace.Composite: l.xr, patchtrace.Composed: t.composed}[object]
}

func (l *linter) sourceOf(t *template, p inputcheck.Patch, written v1beta1.Patch) patchValue {
	switch e := p.Expression; {
	case written.Type == "FromValue" && written.Value != nil:
		return patchValue{constants: []constant{{*written.Value, p.At.Field("value")}}}
	case strings.HasPrefix(written.Type, "Combine"):
		return ofType("string")
	case e != nil && e.Literal != nil:
		return patchValue{constants: []constant{{e.Literal, e.At}}}
	case e != nil && e.Field != nil:
		return patchValue{shape: l.resolve(t, e.Field).schema()}
	case e != nil:
		return ofType(e.Type)
	case len(p.Sources) != 1:
		return patchValue{}
	case written.Type == "FromItemFieldPath":
		return patchValue{shape: l.resolve(t, slices.Concat(fieldpath.At("item"), p.Sources[0])).schema()}
	}
	return patchValue{shape: l.objectOf(t, p.From).at(p.Sources[0])}
}

// through returns the value after a transform, which is written at the given path.
func (v patchValue) through(t v1beta1.Transform, at fieldpath.Path) patchValue {
	var result patchValue
	switch {
	case t.Type == "string":
		return ofType("string")
	case t.Type == "math":
		return ofType("number")
	case t.Type == "convert" && t.Convert != nil:
		return ofType(map[string]string{
			"string": "string", "int": "integer", "int64": "integer", "float64": "number", "bool": "boolean",
			"object": "object", "array": "array",
		}[t.Convert.ToType])
	case t.Type == "map":
		for _, key := range slices.Sorted(maps.Keys(t.Map)) {
			result.constants = append(result.constants, constant{t.Map[key], at.Field("map").Field(key)})
		}
	case t.Type == "match" && t.Match != nil:
		for i, pattern := range t.Match.Patterns {
			result.constants = append(result.constants, constant{pattern.Result, at.Field("match").Field("patterns").Index(i).Field("result")})
		}
		if t.Match.FallbackTo != "Input" {
			result.constants = append(result.constants, constant{t.Match.FallbackValue, at.Field("match").Field("fallbackValue")})
		}
	}
	return result
}

// scalarType returns the value's type if that is, or may be, a string, a number or a boolean. Otherwise it returns "".
func (v patchValue) scalarType() string {
	var types []string
	if v.shape != nil {
		types = append(types, v.shape.Type)
	}
	for _, c := range v.constants {
		types = append(types, schema.TypeOf(c.value))
	}
	return cmp.Or(slices.DeleteFunc(types, func(name string) bool { return name == "array" || name == "object" })...)
}

// hasListAt reports whether the field that a patch writes is meant to be a list. With no schema it goes by the base, or by a loop
// whose items all append to one field.
func (t *template) hasListAt(p inputcheck.Patch, path fieldpath.Path, field *schema.Schema, written v1beta1.Patch) bool {
	switch {
	case field != nil && field.Type != "":
		return field.Type == "array"
	case p.To == patchtrace.Composed:
		return schema.TypeOf(valueAt(t.Base, path)) == "array"
	}
	return t.IsLoop && strings.Contains(policyOf(written), "AppendArray") && !slices.Contains(path, fieldpath.Segment{Key: "*"})
}

func policyOf(p v1beta1.Patch) string {
	switch {
	case p.Policy == nil:
		return ""
	case p.Policy.ToFieldPath != nil:
		return *p.Policy.ToFieldPath
	case p.Policy.MergeOptions != nil && p.Policy.MergeOptions.AppendSlice:
		return "AppendArray"
	}
	return ""
}

// mismatch returns the two types for a message, if no value of the shape fits the field. A number may well be a whole one.
func mismatch(field, shape *schema.Schema, path fieldpath.Path) (at fieldpath.Path, want, got string) {
	isNumber := func(s *schema.Schema) bool { return s.Type == "integer" || s.Type == "number" }
	switch {
	case field == nil || shape == nil || field.Type == "" || shape.Type == "" || isNumber(field) && isNumber(shape):
		return nil, "", ""
	case field.Type != shape.Type:
		return path, schema.Describe(field.Type), schema.Describe(shape.Type)
	}
	return mismatch(field.At(fieldpath.At("*")), shape.At(fieldpath.At("*")), path.Field("*"))
}
