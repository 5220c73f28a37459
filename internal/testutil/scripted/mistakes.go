package scripted

import (
	_ "embed"
	"maps"
	"strings"

	"sigs.k8s.io/yaml"
)

// mistakeLines has the dispatcher's fields of one input on each line. Most are mistakes, and the rest only just are not.
//
//go:embed mistakes.txt
var mistakeLines string

func mistakes() []string { return strings.Split(strings.TrimSpace(mistakeLines), "\n") }

// MistakeCount returns how many seeds Mistakes needs to use each of its inputs once.
func MistakeCount() int { return len(mistakes()) }

// Mistakes gives an XR that runs v1 an input which the dispatcher may have to refuse.
func Mistakes(w *world) {
	scripts := sameFor(composing("", "a"))
	w.edit("", input("v1", nil, scripts))
	w.reconcile()
	w.calls = nil

	all := mistakes()
	var fields object
	w.err = yaml.Unmarshal([]byte(all[w.seed%uint64(len(all))]), &fields)
	in := input("v2", nil, scripts)
	maps.Copy(in, fields)
	w.edit("v2", in)
	w.reconcile()
}
