package v2

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/engine"
)

// This file finds, for lint, the parts of an input that v1 gets wrong.

// A formatUse is a Go format in a combine patch or a transform.
type formatUse struct {
	at          fieldpath.Path
	text        string // Without its literal percent signs.
	values      int
	getsInteger bool
}

func formatsOf(p engine.PatchUse) []formatUse {
	var formats []formatUse
	add := func(at fieldpath.Path, text string, values int, getsInteger bool) {
		formats = append(formats, formatUse{at.Field("string").Field("fmt"), strings.ReplaceAll(text, "%%", ""), values, getsInteger})
	}
	if c := p.Combine; c != nil && c.String != nil && strings.HasPrefix(p.Type, "Combine") {
		add(p.At.Field("combine"), c.String.Format, len(c.Variables), false)
	}
	isInteger := false
	for i, t := range p.Transforms {
		if s := t.String; t.Type == "string" && s != nil && (s.Type == "Format" || s.Type == "") && s.Format != nil {
			add(p.At.Field("transforms").Index(i), *s.Format, 1, isInteger)
		}
		isInteger = isInteger && t.Type == "math" || t.Type == "convert" && t.Convert != nil && strings.HasPrefix(t.Convert.ToType, "int")
	}
	return formats
}

// fits formats operands that print nothing, so that the output has only fmt's error markers.
func (f formatUse) fits() bool {
	return !strings.Contains(fmt.Sprintf(f.text, slices.Repeat([]any{operand{}}, f.values)...), "%!")
}

var integerVerb = regexp.MustCompile(`%[-+# 0-9.\[\]]*d`)

func findIntegerVerbs(in *engine.Inspection) (found problem.List) {
	for _, p := range in.Patches {
		for _, f := range formatsOf(p) {
			if f.fits() && !f.getsInteger && integerVerb.MatchString(f.text) {
				found.Addf(f.at, "in v1 %%d of 20 gives %%!d(float64=20) unless the number was converted to int")
			}
		}
	}
	return found
}

func findBrokenText(in *engine.Inspection) (found problem.List) {
	for _, p := range in.Patches {
		for _, f := range formatsOf(p) {
			if !f.fits() {
				found.Addf(f.at, "in v1 this format writes an error such as %%!s(MISSING) into the field, as it does not fit %d value(s)", f.values)
			}
		}
		for i, t := range p.Transforms {
			if s := t.String; t.Type == "string" && s != nil && s.Type == "Join" && s.Join != nil && len(s.Join.Separator) > 1 {
				found.Addf(p.At.Field("transforms").Index(i).Field("string").Field("join"), "in v1 Join leaves part of this separator at the end")
			}
		}
	}
	return found
}

func findQuantities(in *engine.Inspection) (found problem.List) {
	for _, p := range in.Patches {
		for i, t := range p.Transforms {
			if t.Type == "convert" && t.Convert != nil && t.Convert.Format != nil && *t.Convert.Format == "quantity" {
				found.Addf(p.At.Field("transforms").Index(i), "in v1 a quantity such as 700m becomes 0.7000000000000001")
			}
		}
	}
	return found
}

func findPaths(in *engine.Inspection) (found problem.List) {
	for _, p := range in.Patches {
		if strings.HasPrefix(p.Type, "Combine") && p.Target.HasWildcard() {
			found.Addf(p.At.Field("toFieldPath"), "in v1 a combine patch takes [*] for a key named *")
		}
		for i := 1; p.ToResource && i < len(p.Target); i++ {
			if v, err := (fieldpath.Rules{}).Get(p.Template.Base, p.Target[:i]); v == nil && err == nil && !p.Target[i-1].IsIndex {
				found.Addf(p.At.Field("toFieldPath"), "in v1 a write below %s, which is null in the base, is Fatal", p.Target[:i])
			}
		}
	}
	return found
}

func findOverwrittenZeros(in *engine.Inspection) (found problem.List) {
	for _, p := range in.Patches {
		if v, _ := (fieldpath.Rules{}).Get(p.Template.Base, p.Target); p.ToResource && p.Merge.Keep && holdsFalseOrZero(v) {
			found.Addf(p.At.Field("policy"), "in v1 this merge overwrites the false or 0 in the base")
		}
	}
	return found
}

func holdsFalseOrZero(v any) bool {
	object, _ := v.(map[string]any)
	for _, item := range object {
		if holdsFalseOrZero(item) {
			return true
		}
	}
	return v == false || v == int64(0) || v == 0.0
}

func findMatchInteger(in *engine.Inspection) (found problem.List) {
	for i, t := range in.Input.Resources {
		for j, check := range t.ReadinessChecks {
			if check.Type == "MatchInteger" {
				found.Addf(fieldpath.At("resources").Index(i).Field("readinessChecks").Index(j), "in v1 MatchInteger never passes")
			}
		}
	}
	return found
}
