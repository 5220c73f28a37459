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
			_ = c.unknownPolicy(p, at.Field("fromFieldPath"), *in.FromFieldPath, "Optional", "Required")
		}
	}
	switch {
	case in.ToFieldPath != nil && in.MergeOptions != nil:
		c.AlwaysRejectf(at.Field("mergeOptions"), "toFieldPath and mergeOptions say the same thing: keep one")
	case in.MergeOptions != nil:
		p.policy = merge.Policy{Merge: true, Keep: in.MergeOptions.KeepMapValues, Append: in.MergeOptions.AppendSlice}
	case in.ToFieldPath != nil:
		var ok bool
		policies := merge.Policies()
		if p.policy, ok = policies[*in.ToFieldPath]; !ok {
			p.errAfterRead = c.unknownPolicy(p, at.Field("toFieldPath"), *in.ToFieldPath, slices.Sorted(maps.Keys(policies))...)
		}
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

func (c *compiler) unknownPolicy(p *patch, at fieldpath.Path, got string, known ...string) error {
	mistake := problem.Unknown("policy", got, known...)
	if p.combine != nil && c.rules.ChecksCombinePolicies {
		c.AlwaysRejectf(at, "%s", mistake)
		return nil
	}
	return c.Rejectf(at, "%s", mistake)
}
