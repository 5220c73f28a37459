package v4

import (
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/engine"
)

// This file finds, for lint, the parts of an input that the versions before v4 get wrong.

func templateAt(index int) fieldpath.Path { return fieldpath.At("resources").Index(index) }

func typeOf(t v1beta1.Template) (apiVersion, kind string) {
	apiVersion, _ = t.Base["apiVersion"].(string)
	kind, _ = t.Base["kind"].(string)
	return apiVersion, kind
}

func findKindsThatAreNeverReady(in *engine.Inspection) (found problem.List) {
	isAwaited, isChecked := map[string]bool{}, map[string]bool{}
	for _, t := range in.Input.Resources {
		isChecked[t.Name] = t.Name != "" && (isChecked[t.Name] || len(t.ReadinessChecks) > 0)
		for _, name := range t.DependsOn {
			isAwaited[name] = true
		}
	}
	// A function such as function-auto-ready may judge the resource, but that is too late for dependsOn.
	mayBeJudgedLater := slices.ContainsFunc(in.LaterSteps, func(s inputcheck.Step) bool { return s.Resources == nil })
	for i, t := range in.Input.Resources {
		switch apiVersion, kind := typeOf(t); {
		case ruleFor(apiVersion, kind) == nil || kind == "Pod" || len(t.ReadinessChecks) > 0 || isChecked[t.Name]:
		case isAwaited[t.Name]:
			found.Addf(templateAt(i), "the kind %s has no Ready condition, so what depends on it waits for ever: add a readiness check", kind)
		case !mayBeJudgedLater:
			found.Addf(templateAt(i), "the kind %s has no Ready condition, so the XR never becomes ready: add a readiness check", kind)
		}
	}
	return found
}

func findOverruledChecks(in *engine.Inspection) (found problem.List) {
	canFail := func(check v1beta1.ReadinessCheck) bool { return check.Type != "None" }
	isChecked := map[string]bool{}
	for i, t := range in.Input.Resources {
		if t.Base == nil && len(t.ReadinessChecks) == 0 && isChecked[t.Name] {
			found.Addf(templateAt(i), "it has no readiness checks, so a Ready condition overrules those of the earlier template")
		}
		isChecked[t.Name] = isChecked[t.Name] || slices.ContainsFunc(t.ReadinessChecks, canFail)
	}
	return found
}

func findMatchesWithoutFallback(in *engine.Inspection) (found problem.List) {
	matchesAnything := func(p v1beta1.MatchPattern) bool {
		return p.Regexp != nil && slices.Contains([]string{".*", "^.*", ".*$", "^.*$", "(.*)", ""}, *p.Regexp)
	}
	for _, p := range in.Patches {
		for i, t := range p.Transforms {
			if m := t.Match; t.Type == "match" && m != nil && m.FallbackValue == nil && m.FallbackTo != "Input" &&
				!slices.ContainsFunc(m.Patterns, matchesAnything) {
				found.Addf(p.At.Field("transforms").Index(i), "if no pattern matches, this writes null over the field: give it a fallback")
			}
		}
	}
	return found
}

// typeBefore returns the type of the value that one of a patch's transforms gets, as a schema would name it, or "".
func typeBefore(in *engine.Inspection, p engine.PatchUse, transform int) string {
	if transform > 0 {
		earlier := p.Transforms[transform-1]
		if earlier.Type == "convert" && earlier.Convert != nil {
			return map[string]string{"string": "string", "bool": "boolean", "object": "object"}[earlier.Convert.ToType]
		}
		return map[string]string{"string": "string"}[earlier.Type]
	}
	switch {
	case p.Combine != nil:
		return "string"
	case len(p.FromXR) != 1:
		return ""
	case len(p.FromXR[0]) == 3 && p.FromXR[0][0].Key == "metadata": // A label or an annotation.
		return "string"
	}
	return in.XRField(p.FromXR[0]).Type
}

func findNumbersToBool(in *engine.Inspection) (found problem.List) {
	for _, p := range in.Patches {
		for i, t := range p.Transforms {
			if t.Type == "convert" && t.Convert != nil && t.Convert.ToType == "bool" &&
				!slices.Contains([]string{"string", "boolean"}, typeBefore(in, p, i)) {
				found.Addf(p.At.Field("transforms").Index(i), "if the value is a number, every number but 1 converts to false")
			}
		}
	}
	return found
}

func findObjectsAsText(in *engine.Inspection) (found problem.List) {
	const mistake = "this prints an object as map[a:1]: convert it with ToJson"
	for _, p := range in.Patches {
		if p.Combine != nil && slices.ContainsFunc(p.FromXR, func(path fieldpath.Path) bool { return in.XRField(path).Type == "object" }) {
			found.Addf(p.At.Field("combine"), mistake)
		}
		for i, t := range p.Transforms {
			if t.Type == "string" && t.String != nil && !readsJSON(t.String) && typeBefore(in, p, i) == "object" {
				found.Addf(p.At.Field("transforms").Index(i), mistake)
			}
		}
	}
	return found
}

func readsJSON(t *v1beta1.StringTransform) bool {
	return t.Convert != nil && (*t.Convert == "ToJson" || *t.Convert == "ToAdler32" || strings.HasPrefix(*t.Convert, "ToSha"))
}

// findGaps looks at the item just before the one that a patch writes. That finds each gap at least once.
func findGaps(in *engine.Inspection) (found problem.List) {
	type field struct {
		template *v1beta1.Template
		path     string
	}
	isSet := map[field]bool{}
	for _, p := range in.Patches {
		if p.ToResource && alwaysWrites(in, p) {
			for i := range p.Target {
				isSet[field{p.Template, p.Target[:i+1].String()}] = true
			}
			isSet[field{p.Template, p.Target.Field("*").String()}] = true
		}
	}
	for _, p := range in.Patches {
		for i, segment := range p.Target {
			if !p.ToResource || p.Template.Base == nil || segment.Index == 0 || p.Target[:i].HasWildcard() {
				continue
			}
			list, before := p.Target[:i], p.Target[:i].Index(segment.Index-1)
			inBase, _ := fieldpath.Rules{}.Get(p.Template.Base, before)
			if inBase == nil && !isSet[field{p.Template, before.String()}] && !isSet[field{p.Template, list.Field("*").String()}] {
				found.Addf(p.At, "if nothing sets %s, this leaves null there, which the API server refuses", before)
			}
		}
	}
	return found
}

func alwaysWrites(in *engine.Inspection, p engine.PatchUse) bool {
	mayBeMissing := func(path fieldpath.Path) bool { return !in.XRField(path).IsAlwaysSet }
	hasSource := p.Required || p.Value != nil || len(p.FromXR) > 0 && !slices.ContainsFunc(p.FromXR, mayBeMissing)
	return hasSource && p.Condition == nil && p.Include == nil && p.Exclude == nil
}

// findObjectsOverLists leaves scalars to lint's check scalar-over-list, which covers every policy.
func findObjectsOverLists(in *engine.Inspection) (found problem.List) {
	for _, p := range in.Patches {
		inBase, _ := fieldpath.Rules{}.Get(p.Template.Base, p.Target)
		_, isList := inBase.([]any)
		if isList && p.ToResource && p.Merge.Append && !p.Merge.OneItem && typeBefore(in, p, len(p.Transforms)) == "object" {
			found.Addf(p.At, "this policy appends a list, so the object replaces the list or is dropped: use the policy Append")
		}
	}
	return found
}

// findCompetingItems leaves out what a condition may limit to one item.
func findCompetingItems(in *engine.Inspection) (found problem.List) {
	const mistake = "every item of the loop writes this, and only the last counts: put $(key) in its name"
	for _, p := range in.Patches {
		isDeliberate := p.Condition != nil || p.Merge.Merge || p.Policy != nil && p.Policy.OnConflict != nil
		if p.Template.ForEach != nil && p.FromResource && !p.Target.HasKeyVariable() && !isDeliberate {
			found.Addf(p.At, mistake)
		}
	}
	for i, t := range in.Input.Resources {
		for j, d := range t.ConnectionDetails {
			if t.ForEach != nil && d.Name != "" && d.Value == nil && !strings.Contains(d.Name, fieldpath.KeyVariable) {
				found.Addf(templateAt(i).Field("connectionDetails").Index(j), mistake)
			}
		}
	}
	return found
}

func findUnnamedOfOneKind(in *engine.Inspection) (found problem.List) {
	counts := map[[2]string]int{}
	for i, t := range in.Input.Resources {
		apiVersion, kind := typeOf(t)
		group, _, _ := strings.Cut(apiVersion, "/")
		key := [2]string{group, kind}
		if counts[key]++; t.Name == "" && counts[key] == 2 {
			found.Addf(templateAt(i), "several templates of the kind %s have no name, so they swap their resources if they are reordered "+
				"and edited at once: give them names", kind)
		}
	}
	return found
}

func findListsKeptForEachItem(in *engine.Inspection) (found problem.List) {
	for _, p := range in.Patches {
		if p.Template.ForEach != nil && p.Type == "ToCompositeFieldPath" && p.Required && p.Merge.Append && !p.Target.HasKeyVariable() {
			found.Addf(p.At, "each item whose source is missing copies the whole list, which is Fatal for a loop of many hundreds of items")
		}
	}
	return found
}
