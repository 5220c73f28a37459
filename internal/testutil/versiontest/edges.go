package versiontest

import (
	_ "embed"
	"strings"

	"sigs.k8s.io/yaml"
)

// edgeLines has one input on each line. These are the inputs that the random generators never make: most have a single
// mistake, use a single field that needs v2, or are at a limit.
//
//go:embed edges.txt
var edgeLines string

func edges() []string { return strings.Split(strings.TrimSpace(edgeLines), "\n") }

// Edges returns how many seeds EdgeHistory needs to use each of its inputs once.
func Edges() int { return len(edges()) }

// EdgeHistory runs one input from edges.txt twice: for a new XR, and again once the XR has a resource.
func EdgeHistory(seed uint64) History {
	all := edges()
	var input object
	if err := yaml.Unmarshal([]byte(all[seed%uint64(len(all))]), &input); err != nil {
		panic(err)
	}
	xr := typed(object{"spec": object{
		"s": "web", "size": 20, "nan": "NaN", "l": list{1, 2},
		"m": object{"*": 1, "a": 1, "l": list{1}}, "other": object{"a": 2, "b": 2, "l": list{2}},
	}}, "XApp", "x")
	plain := object{"resources": list{object{"name": "a", "base": typed(nil, "Thing", "")}}}
	return History{
		newGenerator(seed, 8), []reconcile{{xr: xr, steps: []object{input}}, {xr: xr, steps: []object{plain}}, {xr: xr, steps: []object{input}}},
	}
}
