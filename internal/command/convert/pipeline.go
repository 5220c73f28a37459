package convert

import (
	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/decision/directive"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/rewrite"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// fromPipeline hands the steps of function-patch-and-transform to this function.
func (c *converter) fromPipeline() bool {
	changed := false
	for i := 0; c.At("spec", "pipeline").Index(i).Exists(); i++ {
		step, at := c.At("spec", "pipeline").Index(i), spec("pipeline").Index(i)
		if pinned := directive.LogicVersionIn(step.At("input")); pinned != "" && pinned != c.version.Name && c.version.IsAskedFor {
			c.warnf(at.Field("input").Field("logicVersion"),
				"this step is already converted, so it stays on %s: to move it, edit logicVersion", pinned)
		}
		if !c.isForIncumbent(step, i) {
			continue
		}
		if changed = true; !c.isWhole() {
			return false
		}
		input, _ := step.At("input").Decode().(map[string]any)
		_ = c.check(input, at.Field("input")) // v1 gets wrong only what that function does.
		if step.At("functionRef").IsSet() {
			c.Set(at.Field("functionRef").Field("name"), rewrite.Text(c.Function), "")
		} else {
			c.Insert(at, "function", rewrite.New("functionRef", rewrite.Mapping{rewrite.New("name", rewrite.Text(c.Function))}))
		}
		if step.At("function").Exists() {
			c.Remove(at.Field("function"))
		}
		c.Set(at.Field("input").Field("apiVersion"), rewrite.Text(v1beta1.APIVersion), "")
		c.Set(at.Field("input").Field("kind"), rewrite.Text(v1beta1.Kind), "apiVersion")
		if !c.version.IsDefault {
			c.Set(at.Field("input").Field("logicVersion"), rewrite.Text(c.version.Name), "kind")
		}
	}
	if changed {
		c.moveEnvironmentIntoPipeline()
	}
	return changed
}

// isForIncumbent leaves out a step that has our input or chooses a logic version, whatever the name of its Function.
func (c *converter) isForIncumbent(step wire.Value, index int) bool {
	input := step.At("input")
	isOurs := manifest.Group(input.At("apiVersion").Text()) == manifest.Group(v1beta1.APIVersion) || directive.AnyIn(input)
	return input.Kind() == wire.Object && !isOurs && c.CallsIncumbent(c.Document, index)
}

// moveEnvironmentIntoPipeline replaces the spec.environment that a pipeline could have before Crossplane 1.18.
func (c *converter) moveEnvironmentIntoPipeline() {
	if !c.At("spec", "environment").IsSet() {
		return
	}
	if c.At("spec", "environment", "patches").Exists() {
		c.refusef(spec("environment", "patches"),
			"it is not clear which step these patches belong to: move them to a step's input, or remove them")
		return
	}
	if step := c.environmentStep(); step != nil {
		c.Prepend(spec("pipeline"), step)
	}
}
