package convert

import (
	"maps"
	"slices"

	"github.com/function-versioned/function-versioned/internal/offline/envconfig"
	"github.com/function-versioned/function-versioned/internal/offline/rewrite"
)

// environmentStep moves all of spec.environment but its patches to a step of function-environment-configs. It returns nil if
// there is nothing else.
func (c *converter) environmentStep() rewrite.Mapping {
	at, environment := spec("environment"), c.Map("spec", "environment")
	_, hasPatches := environment["patches"]
	if delete(environment, "patches"); len(environment) == 0 {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(environment)) {
		if !slices.Contains([]string{"environmentConfigs", "defaultData", "policy"}, key) {
			c.refusef(at.Field(key), "spec.environment has no field %q", key)
		}
	}
	c.warnf(at, "the new environment step calls the Function %q: install a release of it that supports your Crossplane", c.EnvironmentFunction)
	c.dropResolvePolicy()
	c.keepDefaultData()

	var selection rewrite.Field
	if hasPatches {
		var fields rewrite.Mapping
		for _, key := range append(c.Keys(at), slices.Sorted(maps.Keys(environment))...) {
			if key != "patches" && c.Has(at.Field(key)) {
				fields = append(fields, c.Cut(at.Field(key)))
			}
		}
		selection = rewrite.New("spec", fields)
	} else {
		selection = c.Cut(at).Renamed("spec")
	}
	return newStep(c.unusedStepName("environment"), c.EnvironmentFunction, envconfig.Group+"/v1beta1", "Input", rewrite.Mapping{selection})
}

func (c *converter) unusedStepName(name string) string {
	for step := range c.At("spec", "pipeline").Items() {
		if step.At("step").Text() == name {
			return c.unusedStepName("select-" + name)
		}
	}
	return name
}

// dropResolvePolicy removes policy.resolve, which function-environment-configs refuses. It always selects afresh.
func (c *converter) dropResolvePolicy() {
	policy := c.At("spec", "environment", "policy")
	if policy.At("resolve").Exists() {
		if c.Remove(spec("environment", "policy", "resolve")); len(c.Keys(spec("environment", "policy"))) == 0 {
			c.Remove(spec("environment", "policy"))
		}
	}
	if policy.At("resolve").Text() == "Always" {
		return
	}
	sources := c.At("spec", "environment", "environmentConfigs")
	for i := 0; sources.Index(i).Exists(); i++ {
		if sources.Index(i).At("type").Text() == "Selector" {
			c.warnf(spec("environment", "environmentConfigs").Index(i),
				"Crossplane ran this selector once for each XR, but the step runs it on every reconcile, so an XR follows changes of labels")
		}
	}
}

// keepDefaultData adds a selector that matches nothing, if there is no other. Function-environment-configs ignores defaultData
// unless it has something to look for.
func (c *converter) keepDefaultData() {
	environment := c.At("spec", "environment")
	if !environment.At("defaultData").IsSet() || environment.At("environmentConfigs").Index(0).Exists() {
		return
	}
	text := func(name, value string) rewrite.Field { return rewrite.New(name, rewrite.Text(value)) }
	label := rewrite.Mapping{text("type", "Value"), text("key", "versioned.fn.crossplane.io/matches"), text("value", "nothing")}
	selector := rewrite.Mapping{text("mode", "Multiple"), rewrite.New("matchLabels", rewrite.List{label})}
	if environment.At("environmentConfigs").Exists() {
		c.Remove(spec("environment", "environmentConfigs"))
	}
	c.Insert(spec("environment"), "defaultData",
		rewrite.New("environmentConfigs", rewrite.List{{text("type", "Selector"), rewrite.New("selector", selector)}}))
	c.warnf(spec("environment", "defaultData"),
		"function-environment-configs ignores defaultData unless it looks for an EnvironmentConfig, "+
			"so the step has a selector that matches nothing")
}
