package convert

import (
	"slices"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/offline/oldmode"
	"github.com/function-versioned/function-versioned/internal/offline/rewrite"
)

// fromResources moves the fields of "mode: Resources" into the input of a new step.
func (c *converter) fromResources() bool {
	if anonymous := anonymousTemplates(c.Document); len(anonymous) > 0 {
		c.refusef(spec("resources").Index(anonymous[0]), "%s", anonymousAdvice)
		return false
	}
	c.writeDefaults()
	input := oldmode.Input(c.Document)
	c.warnOfDifferences(input, c.check(input, spec()))

	// The pipeline takes the place of the last field that moves. Anchors in the fields that stay then still come before it.
	keys, after, lastKept := c.Keys(spec()), "", ""
	for _, key := range keys {
		if oldmode.HasField(key) {
			after = lastKept
		} else if key != "pipeline" {
			lastKept = key
		}
	}
	var steps rewrite.List
	if step := c.environmentStep(); step != nil {
		steps = append(steps, step)
	}
	var fields rewrite.Mapping
	if !c.version.IsDefault {
		fields = append(fields, rewrite.New("logicVersion", rewrite.Text(c.version.Name)))
	}
	// Fields that a "<<" key brings are not in keys. Cut refuses them.
	for _, key := range append(keys, "environment", "patchSets", "resources") {
		if oldmode.HasField(key) && c.Has(spec(key)) {
			fields = append(fields, c.Cut(spec(key)))
		}
	}
	if c.Has(spec("pipeline")) {
		c.Remove(spec("pipeline")) // It is empty.
	}
	steps = append(steps, newStep("resources", c.Function, v1beta1.APIVersion, v1beta1.Kind, fields))
	c.Insert(spec(), after, rewrite.New("pipeline", steps))
	c.Set(spec("mode"), rewrite.Text("Pipeline"), after)
	return true
}

func newStep(name, function, apiVersion, kind string, fields rewrite.Mapping) rewrite.Mapping {
	typeFields := rewrite.Mapping{rewrite.New("apiVersion", rewrite.Text(apiVersion)), rewrite.New("kind", rewrite.Text(kind))}
	return rewrite.Mapping{
		rewrite.New("step", rewrite.Text(name)),
		rewrite.New("functionRef", rewrite.Mapping{rewrite.New("name", rewrite.Text(function))}),
		rewrite.New("input", slices.Concat(typeFields, fields)),
	}
}

// writeDefaults states the values that the old mode implied.
func (c *converter) writeDefaults() {
	for _, implied := range oldmode.Defaults(c.Document) {
		var value rewrite.Value = rewrite.Mapping{}
		if text, ok := implied.Value.(string); ok {
			value = rewrite.Text(text)
		}
		c.Set(append(spec(), implied.Path...), value, "type")
	}
}
