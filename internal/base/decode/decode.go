// Package decode fills structs from JSON values. Unlike encoding/json it
// continues after a mistake, and reports the field path of each one.
package decode

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
)

// UnknownField is the Kind of the problem of a field that the struct lacks.
const UnknownField = "unknown-field"

// Strict fills the struct that into points to, and returns every unknown field
// and wrong type. Null counts as absent, except to a *any. Fields of type any
// share their contents with value.
func Strict(value, into any, at fieldpath.Path) problem.List {
	d := decoder{path: slices.Clone(at), fields: map[reflect.Type]map[string][]int{}}
	d.value(value, reflect.ValueOf(into).Elem())
	return d.problems
}

type decoder struct {
	path     fieldpath.Path
	problems problem.List
	fields   map[reflect.Type]map[string][]int
}

func (d *decoder) reportf(format string, args ...any) {
	d.problems.Addf(slices.Clone(d.path), format, args...)
}

func (d *decoder) below(s fieldpath.Segment, v any, into reflect.Value) {
	d.path = append(d.path, s)
	d.value(v, into)
	d.path = d.path[:len(d.path)-1]
}

func (d *decoder) value(v any, into reflect.Value) {
	switch t := into.Type(); {
	case t == reflect.TypeFor[*any]():
		into.Set(reflect.ValueOf(new(v)))
	case v == nil:
	case t.Kind() == reflect.Interface, t == reflect.TypeOf(v):
		into.Set(reflect.ValueOf(v))
	case t.Kind() == reflect.Pointer:
		into.Set(reflect.New(t.Elem()))
		d.value(v, into.Elem())
	case t.Kind() == reflect.Struct:
		d.structure(v, into)
	case t.Kind() == reflect.Map:
		d.mapping(v, into)
	case t.Kind() == reflect.Slice:
		d.list(v, into)
	default:
		d.scalar(v, into)
	}
}

func (d *decoder) structure(v any, into reflect.Value) {
	if u, ok := into.Addr().Interface().(json.Unmarshaler); ok {
		text, err := json.Marshal(v)
		if err == nil {
			err = u.UnmarshalJSON(text)
		}
		if err != nil {
			d.reportf("%v", err)
		}
		return
	}
	object, ok := v.(map[string]any)
	if !ok {
		d.reportf("must be an object, not %s", describe(v))
		return
	}
	fields := d.fieldsOf(into.Type())
	for _, name := range slices.Sorted(maps.Keys(object)) {
		index, known := fields[name]
		if !known {
			message := "unknown field" + problem.Hint(name, slices.Sorted(maps.Keys(fields)))
			d.problems = append(d.problems, problem.Problem{Path: d.path.Field(name), Message: message, Kind: UnknownField})
			continue
		}
		d.below(fieldpath.Segment{Key: name}, object[name], into.FieldByIndex(index))
	}
}

// fieldsOf indexes a struct's fields, and those of inline ones, by JSON name.
func (d *decoder) fieldsOf(t reflect.Type) map[string][]int {
	if fields, ok := d.fields[t]; ok {
		return fields
	}
	fields := map[string][]int{}
	for f := range t.Fields() {
		switch name, _, _ := strings.Cut(f.Tag.Get("json"), ","); {
		case name == "" && f.Anonymous:
			for name, index := range d.fieldsOf(f.Type) {
				fields[name] = slices.Concat(f.Index, index)
			}
		case name != "" && name != "-":
			fields[name] = f.Index
		}
	}
	d.fields[t] = fields
	return fields
}

func (d *decoder) mapping(v any, into reflect.Value) {
	object, ok := v.(map[string]any)
	if !ok {
		d.reportf("must be an object, not %s", describe(v))
		return
	}
	into.Set(reflect.MakeMapWithSize(into.Type(), len(object)))
	for _, key := range slices.Sorted(maps.Keys(object)) {
		item := reflect.New(into.Type().Elem()).Elem()
		d.below(fieldpath.Segment{Key: key}, object[key], item)
		into.SetMapIndex(reflect.ValueOf(key), item)
	}
}

func (d *decoder) list(v any, into reflect.Value) {
	items, ok := v.([]any)
	if !ok {
		d.reportf("must be a list, not %s", describe(v))
		return
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		d.below(fieldpath.Item(i), item, into.Index(i))
	}
}

func (d *decoder) scalar(v any, into reflect.Value) {
	switch {
	case into.Kind() == reflect.String:
		if s, ok := v.(string); ok {
			into.SetString(s)
			return
		}
		d.reportf("must be a string, not %s", describe(v))
	case into.CanInt():
		if i, ok := v.(int64); ok {
			v = float64(i)
		}
		if f, ok := v.(float64); ok && f == math.Trunc(f) && math.Abs(f) < 1<<63 && !into.OverflowInt(int64(f)) {
			into.SetInt(int64(f))
			return
		}
		d.reportf("must be a whole number of at most %d bits, not %s", into.Type().Bits(), describe(v))
	default:
		d.reportf("must be true or false, not %s", describe(v))
	}
}

// describe names a JSON value's type for a message. It also shows a number or
// boolean, because YAML may have produced it from text that was not quoted.
func describe(v any) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case string:
		return "a string"
	case map[string]any:
		return "an object"
	case []any:
		return "a list"
	case bool:
		return fmt.Sprintf("the boolean %v", v)
	default:
		return fmt.Sprintf("the number %v", v)
	}
}
