package convert

import (
	"strings"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/rewrite"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

const (
	incumbentGroup = "pt.fn.crossplane.io"
	incumbentName  = "function-patch-and-transform"
)

// fromPipeline hands the steps of function-patch-and-transform to this function.
func (c *converter) fromPipeline() bool {
	changed := false
	for i := 0; c.At("spec", "pipeline").Index(i).Exists(); i++ {
		step, at := c.At("spec", "pipeline").Index(i), spec("pipeline").Index(i)
		if pinned := step.At("input", "logicVersion").Text(); pinned != "" && pinned != c.Version && c.Version != DefaultVersion {
			c.warnf(at.Field("input").Field("logicVersion"),
				"this step is already converted, so it stays on %s: to move it, edit logicVersion", pinned)
		}
		if !callsIncumbent(step) {
			continue
		}
		if changed = true; !c.isWhole() {
			return false
		}
		input, _ := step.At("input").Decode().(map[string]any)
		_ = c.check(input, at.Field("input")) // v1 gets wrong only what that function does.
		c.Set(at.Field("functionRef").Field("name"), rewrite.Text(c.Function), "")
		c.Set(at.Field("input").Field("apiVersion"), rewrite.Text(v1beta1.APIVersion), "")
		c.Set(at.Field("input").Field("kind"), rewrite.Text(v1beta1.Kind), "apiVersion")
		c.Set(at.Field("input").Field("logicVersion"), rewrite.Text(c.Version), "kind")
	}
	if changed {
		c.moveEnvironmentIntoPipeline()
	}
	return changed
}

// callsIncumbent also goes by the Function's name, because function-patch-and-transform accepts any apiVersion. A step that
// chooses a logic version already calls this function, whatever its name.
func callsIncumbent(step wire.Value) bool {
	input := step.At("input")
	group := manifest.Group(input.At("apiVersion").Text())
	choosesVersion := input.At("logicVersion").IsSet() || input.At("rollout").IsSet()
	if input.Kind() != wire.Object || group == manifest.Group(v1beta1.APIVersion) || choosesVersion {
		return false
	}
	return group == incumbentGroup || strings.HasSuffix(step.At("functionRef", "name").Text(), incumbentName)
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
