package engine_test

import (
	"reflect"
	"testing"

	"github.com/function-versioned/function-versioned/internal/engine"
)

// A version edits a copy of its predecessor's rules. A map, slice or pointer in them would be shared with the original.
func TestCopiesOfRulesShareNothing(t *testing.T) {
	var check func(path string, typ reflect.Type)
	check = func(path string, typ reflect.Type) {
		switch typ.Kind() {
		case reflect.Struct:
			for field := range typ.Fields() {
				check(path+"."+field.Name, field.Type)
			}
		case reflect.Map, reflect.Slice, reflect.Pointer, reflect.Interface, reflect.Chan:
			t.Errorf("%s is a %s: use a plain value or a function", path, typ.Kind())
		default:
		}
	}
	check("Rules", reflect.TypeFor[engine.Rules]())
}
