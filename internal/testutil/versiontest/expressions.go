package versiontest

import (
	_ "embed"
	"strings"
)

// expressionLines has one CEL expression on each line. Some are mistakes, or use an extension that v2 does not have.
//
//go:embed expressions.txt
var expressionLines string

func expressions() []string { return strings.Split(strings.TrimSpace(expressionLines), "\n") }

// Expressions returns how many seeds ExpressionHistory needs to use each of its expressions once.
func Expressions() int { return len(expressions()) }

// ExpressionHistory uses one expression in a patch, then as a template's condition, and then as the source of a loop.
// A first reconcile composes a resource for the expression to read.
func ExpressionHistory(seed uint64) History {
	all := expressions()
	expression := all[seed%uint64(len(all))]
	xr := typed(object{"spec": object{
		"s": "Web-1", "n": 20, "f": 1.5, "big": 1e19, "t": true, "z": nil, "l": list{3, 1, 2}, "m": object{"b": 2, "a": 1, "c": nil},
		"r": list{object{"a": 1}, object{"b": 2}},
	}}, "XApp", "x")
	base := typed(nil, "Thing", "")
	patch := object{"type": "FromExpression", "expression": expression, "toFieldPath": "spec.out"}
	earlier := object{"resources": list{object{"name": "first", "base": base}}}
	h := History{g: newGenerator(seed, 6)}
	add := func(steps ...object) {
		h.reconciles = append(h.reconciles, reconcile{xr: xr, environment: object{"region": "eu"}, steps: steps})
	}
	for i, template := range []object{
		{"name": "a", "base": base, "patches": list{patch}},
		{"name": "b", "base": base, "condition": expression},
		{"name": "c", "base": base, "forEach": object{"expression": expression}},
	} {
		input := object{"resources": list{template}}
		if !strings.Contains(expression, "observed") && !strings.Contains(expression, "desired") {
			add(input)
			continue
		}
		if i == 0 {
			add(earlier)
		}
		add(earlier, input)
	}
	return h
}
