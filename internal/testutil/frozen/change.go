package main

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/google/go-cmp/cmp"
)

// A change is a record's answer before and after something changed it.
type change struct {
	id            string
	before, after json.RawMessage
}

// A difference is one field of a change, with its two values as JSON.
type difference struct{ path, before, after string }

func (c change) String() string {
	var text strings.Builder
	text.WriteString(c.id + ":")
	for _, d := range c.differences() {
		fmt.Fprintf(&text, "\n  %s\n    - %s\n    + %s", d.path, d.before, d.after)
	}
	return text.String()
}

func (c change) differences() []difference {
	var before, after any
	_, _ = json.Unmarshal(c.before, &before), json.Unmarshal(c.after, &after) // Both were encoded or decoded as JSON already.
	var r reporter
	cmp.Equal(before, after, cmp.Reporter(&r))
	return r.differences
}

// A reporter collects what cmp finds. Unlike cmp.Diff, it gives each field its whole path.
type reporter struct {
	path        cmp.Path
	differences []difference
}

func (r *reporter) PushStep(step cmp.PathStep) { r.path = append(r.path, step) }

func (r *reporter) PopStep() { r.path = r.path[:len(r.path)-1] }

func (r *reporter) Report(result cmp.Result) {
	if result.Equal() {
		return
	}
	var path strings.Builder
	for _, step := range r.path {
		switch step := step.(type) {
		case cmp.MapIndex:
			fmt.Fprintf(&path, ".%v", step.Key())
		case cmp.SliceIndex:
			fmt.Fprintf(&path, "[%d]", max(step.SplitKeys()))
		}
	}
	before, after := r.path.Last().Values()
	r.differences = append(r.differences, difference{strings.TrimPrefix(path.String(), "."), asJSON(before), asJSON(after)})
}

func asJSON(v reflect.Value) string {
	if !v.IsValid() {
		return "(absent)"
	}
	text, _ := json.Marshal(v.Interface()) // It was decoded from JSON.
	return string(text)
}
