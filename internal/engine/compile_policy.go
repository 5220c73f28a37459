package engine

import (
	"maps"
	"slices"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/engine/merge"
)

func (c *compiler) compilePolicy(p *patch, in *v1beta1.PatchPolicy) {
	if in == nil {
		return
	}
	at := p.at.Field("policy")
	if in.FromFieldPath != nil {
		var ok bool
		if p.sourcePolicy, ok = map[string]sourcePolicy{"Optional": optional, "Required": required}[*in.FromFieldPath]; !ok {
			p.sourcePolicy = misspelt
			_ = c.rejectPolicy(p, at.Field("fromFieldPath"), problem.Unknown("policy", *in.FromFieldPath, "Optional", "Required"))
		}
	}
	switch {
	case in.ToFieldPath != nil && in.MergeOptions != nil:
		c.AlwaysRejectf(at.Field("mergeOptions"), "toFieldPath and mergeOptions say the same thing: keep one")
	case in.MergeOptions != nil:
		p.policy = merge.Policy{Merge: true, Keep: in.MergeOptions.KeepMapValues, Append: in.MergeOptions.AppendSlice}
	case in.ToFieldPath != nil:
		p.errAfterRead = c.compileMergePolicy(p, at.Field("toFieldPath"), *in.ToFieldPath)
	}
	if in.OnConflict != nil && c.requireFeature(ConflictPolicies, at.Field("onConflict"), "onConflict") {
		p.onConflict = map[string]onConflict{"Overwrite": overwrite, "Keep": keep, "Warn": warn, "Fail": fail}[*in.OnConflict]
		if p.onConflict == unstated {
			mistake := problem.Unknown("onConflict", *in.OnConflict, "Overwrite", "Keep", "Warn", "Fail")
			c.AlwaysRejectf(at.Field("onConflict"), "%s", mistake)
		}
		c.program.tracksConflicts = c.program.tracksConflicts || p.onConflict > overwrite
	}
}

// compileMergePolicy returns the error that the patch fails with at run time, if the policy is unknown.
func (c *compiler) compileMergePolicy(p *patch, at fieldpath.Path, name string) error {
	policies := merge.Policies()
	policy, known := policies[name]
	switch {
	case !known:
		return c.rejectPolicy(p, at, problem.Unknown("policy", name, slices.Sorted(maps.Keys(policies))...))
	case policy.OneItem && !c.rules.Features.Has(AppendPolicy):
		return c.rejectPolicy(p, at, AppendPolicy.neededBy("the policy "+name))
	}
	p.policy, c.program.hasAppends = policy, c.program.hasAppends || policy.OneItem
	return nil
}

func (c *compiler) rejectPolicy(p *patch, at fieldpath.Path, mistake string) error {
	if p.combine != nil && c.rules.ChecksCombinePolicies {
		c.AlwaysRejectf(at, "%s", mistake)
		return nil
	}
	return c.Rejectf(at, "%s", mistake)
}
