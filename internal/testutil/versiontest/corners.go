package versiontest

import "fmt"

// Corners returns requests for rules that the random generators do not reach. Each of the first was added because a
// deliberate change to its rule went unnoticed by the other records.
func Corners() []Case {
	cases := []Case{nullInAMerge("MergeObjects"), nullInAMerge("ForceMergeObjects"), itemOfAnEarlierStep()}
	for length := 6; length <= 10; length++ {
		cases = append(cases, chainOfConditions(length))
	}
	for seed := range uint64(120) {
		cases = append(cases, wideMerges(seed))
	}
	return cases
}

func nullInAMerge(policy string) Case {
	patch := object{"fromFieldPath": "spec.m", "toFieldPath": "spec.m", "policy": object{"toFieldPath": policy}}
	base := typed(object{"spec": object{"m": object{"blank": "", "set": 1}}}, "Thing", "")
	return Case{
		Name:  "null-in-" + policy,
		XR:    object{"spec": object{"m": object{"blank": nil, "set": nil, "new": nil}}},
		Input: object{"resources": list{object{"name": "a", "base": base, "patches": list{patch}}}},
	}
}

// itemOfAnEarlierStep has a loop with no source, and an earlier step's resource that is named like one of its items.
func itemOfAnEarlierStep() Case {
	loop := object{"name": "subnet", "base": typed(nil, "Thing", ""), "forEach": object{"fromFieldPath": "spec.none"}}
	return Case{
		Name:     "item-of-an-earlier-step",
		Observed: map[string]object{"subnet-a": {}},
		Earlier:  map[string]object{"subnet-a": {}},
		Input:    object{"resources": list{loop}},
	}
}

// chainOfConditions has templates that each wait for the next to write to the environment.
func chainOfConditions(length int) Case {
	c := Case{Name: fmt.Sprint("chain-of-", length), Observed: map[string]object{}}
	var templates list
	for i := range length {
		name := fmt.Sprint("t", i)
		patch := object{"type": "ToEnvironmentFieldPath", "fromFieldPath": "kind", "toFieldPath": name}
		template := object{"name": name, "base": typed(nil, "Thing", ""), "patches": list{patch}}
		if i < length-1 {
			template["condition"] = fmt.Sprintf("has(environment.t%d)", i+1)
		}
		templates, c.Observed[name] = append(templates, template), object{}
	}
	c.Input = object{"resources": templates}
	return c
}

// wideMerges merges small values into objects that are large enough for the engine to take its short cuts. Odd seeds set
// onConflict too, which needs v2.
func wideMerges(seed uint64) Case {
	g := newGenerator(seed, 9)
	key := func() string { return pick(g, "k0", "k1", "k39", "new", "inner", "inner", "l") }
	var small func(depth int) any
	small = func(depth int) any {
		if depth == 2 || depth > 0 && g.chance(50) {
			return pick[any](g, 1, 2, "", nil, list{1}, list{}, object{})
		}
		return object{key(): small(depth + 1), key(): small(depth + 1)}
	}
	wide := func() object {
		o := object{"l": list{0}}
		for i := range 60 {
			o[fmt.Sprint("k", i)] = i
		}
		return o
	}
	outer, sources := wide(), wide()
	outer["inner"] = wide()
	count := 0
	patch := func() any {
		count++
		sources[fmt.Sprint("s", count)] = small(0)
		policy := object{"toFieldPath": pick(g, "MergeObjects", "ForceMergeObjects", "ForceMergeObjects", "ForceMergeObjectsAppendArrays")}
		if seed%2 == 1 {
			g.maybe(70, policy, "onConflict", "Keep", "Keep", "Warn")
		}
		to := pick(g, "spec.m", "spec.m", "spec.m", "spec.m.inner", "spec.m.new")
		return object{"fromFieldPath": fmt.Sprint("spec.s", count), "toFieldPath": to, "policy": policy}
	}
	templates := list{
		object{"name": "a", "base": typed(object{"spec": object{"m": outer}}, "Thing", ""), "patches": g.some(6, 10, patch)},
		object{"name": "a", "patches": g.some(2, 4, patch)},
	}
	return Case{Name: fmt.Sprint("wide-merges/", seed), XR: object{"spec": sources}, Input: object{"resources": templates}}
}

// WideAppends appends short lists to one that is long enough for the engine to take its short cuts. Odd seeds set
// onConflict too, which needs v2.
func WideAppends(seed uint64) History {
	g := newGenerator(seed, 10)
	long := make(list, 70)
	for i := range long {
		long[i] = i
	}
	sources, count := object{}, 0
	patch := func() any {
		count++
		sources[fmt.Sprint("s", count)] = g.some(0, 3, func() any { return pick[any](g, 1, 69, 70, 71, 1.5, "1", nil, object{"a": 1}) })
		policy := object{"toFieldPath": pick(g, "AppendArray", "AppendArray", "MergeObjectsAppendArrays", "MergeObjects")}
		if seed%2 == 1 {
			g.maybe(70, policy, "onConflict", "Keep", "Warn")
		}
		to := pick(g, "spec.l", "spec.l", "spec.l", "spec.l", "spec.l[1]")
		if to != "spec.l" {
			policy["toFieldPath"] = "Replace"
		}
		return object{"fromFieldPath": fmt.Sprint("spec.s", count), "toFieldPath": to, "policy": policy}
	}
	first := object{"name": "a", "base": typed(object{"spec": object{"l": long}}, "Thing", ""), "patches": g.some(2, 6, patch)}
	second := object{"name": "a", "patches": g.some(2, 6, patch)}
	xr := typed(object{"spec": sources}, "XApp", "x")
	return History{g, []reconcile{{xr: xr, steps: []object{{"resources": list{first}}, {"resources": list{second}}}}}}
}
