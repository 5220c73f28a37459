package v1

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/engine/merge"
)

// pitfalls lists what v1 gets wrong in an input, as far as that can be seen without an XR.
func pitfalls(in *v1beta1.Resources) problem.List {
	var s pitfallFinder
	var top fieldpath.Path
	if in.Environment != nil {
		s.patches(in.Environment.Patches, top.Field("environment").Field("patches"), nil)
	}
	for i, set := range in.PatchSets {
		s.patches(set.Patches, top.Field("patchSets").Index(i).Field("patches"), nil)
	}
	for i, t := range in.Resources {
		at := top.Field("resources").Index(i)
		s.patches(t.Patches, at.Field("patches"), t.Base)
		for j, check := range t.ReadinessChecks {
			if check.Type == "MatchInteger" {
				s.found(at.Field("readinessChecks").Index(j), "readiness", "MatchInteger never passes")
			}
		}
	}
	if in.WriteConnectionSecretToRef != nil {
		s.patches(in.WriteConnectionSecretToRef.Patches, top.Field("writeConnectionSecretToRef").Field("patches"), nil)
	}
	return s.problems
}

type pitfallFinder struct{ problems problem.List }

func (s *pitfallFinder) found(at fieldpath.Path, change, what string) {
	message := fmt.Sprintf("in v1 %s; v2 differs (%s)", what, change)
	s.problems = append(s.problems, problem.Problem{Path: at, Message: message, Kind: change})
}

func (s *pitfallFinder) patches(patches []v1beta1.Patch, at fieldpath.Path, base map[string]any) {
	for i := range patches {
		p, at := &patches[i], at.Index(i)
		if c := p.Combine; c != nil && c.String != nil && strings.HasPrefix(p.Type, "Combine") {
			s.format(c.String.Format, len(c.Variables), false, at.Field("combine").Field("string").Field("fmt"))
			if p.ToFieldPath != nil && strings.Contains(*p.ToFieldPath, "[*]") {
				s.found(at.Field("toFieldPath"), "paths", "a combine patch takes [*] for a key named *")
			}
		}
		s.transforms(p.Transforms, at.Field("transforms"))
		if p.ToFieldPath != nil && !strings.Contains(p.Type, "To") {
			s.target(p, at, base)
		}
	}
}

func (s *pitfallFinder) transforms(transforms []v1beta1.Transform, at fieldpath.Path) {
	isInteger := false
	for i, t := range transforms {
		switch at := at.Index(i); {
		case t.Type == "convert" && t.Convert != nil:
			isInteger = strings.HasPrefix(t.Convert.ToType, "int")
			if t.Convert.Format != nil && *t.Convert.Format == "quantity" {
				s.found(at, "arithmetic", "a quantity such as 700m becomes 0.7000000000000001")
			}
		case t.Type == "string" && t.String != nil:
			s.text(t.String, isInteger, at.Field("string"))
			isInteger = false
		case t.Type != "math":
			isInteger = false
		}
	}
}

func (s *pitfallFinder) text(t *v1beta1.StringTransform, isInteger bool, at fieldpath.Path) {
	switch {
	case (t.Type == "Format" || t.Type == "") && t.Format != nil:
		s.format(*t.Format, 1, isInteger, at.Field("fmt"))
	case t.Type == "Join" && t.Join != nil && len(t.Join.Separator) > 1:
		s.found(at.Field("join"), "broken-text", "Join leaves part of this separator at the end")
	}
}

var integerVerb = regexp.MustCompile(`%[-+# 0-9.\[\]]*d`)

// silent prints nothing, whatever the verb, so that the output has only fmt's error markers.
type silent struct{}

func (silent) Format(fmt.State, rune) {}

func (s *pitfallFinder) format(format string, values int, isInteger bool, at fieldpath.Path) {
	format = strings.ReplaceAll(format, "%%", "")
	switch {
	case strings.Contains(fmt.Sprintf(format, slices.Repeat([]any{silent{}}, values)...), "%!"):
		const what = "this format writes an error such as %%!s(MISSING) into the field, as it does not fit %d value(s)"
		s.found(at, "broken-text", fmt.Sprintf(what, values))
	case !isInteger && integerVerb.MatchString(format):
		s.found(at, "number-text", "%d of 20 gives %!d(float64=20) unless the number was converted to int")
	}
}

// target checks a patch's toFieldPath against the base that it writes to.
func (s *pitfallFinder) target(p *v1beta1.Patch, at fieldpath.Path, base map[string]any) {
	path, err := fieldpath.Parse(*p.ToFieldPath)
	if err != nil || base == nil {
		return
	}
	var v any = base
	for i, segment := range path {
		var found bool
		if v, found = fieldpath.Child(v, segment); !found {
			return
		}
		if v == nil && i < len(path)-1 && !segment.IsIndex {
			s.found(at.Field("toFieldPath"), "paths", fmt.Sprintf("a write below %s, which is null in the base, is Fatal", path[:i+1]))
		}
	}
	if keeps(p.Policy) && holdsFalseOrZero(v) {
		s.found(at.Field("policy"), "merge", "this merge overwrites the false or 0 in the base")
	}
}

func keeps(p *v1beta1.PatchPolicy) bool {
	if p == nil {
		return false
	}
	return p.MergeOptions != nil && p.MergeOptions.KeepMapValues || p.ToFieldPath != nil && merge.Policies()[*p.ToFieldPath].Keep
}

func holdsFalseOrZero(v any) bool {
	object, ok := v.(map[string]any)
	if !ok {
		return v != "" && isZero(v)
	}
	for _, item := range object {
		if holdsFalseOrZero(item) {
			return true
		}
	}
	return false
}
