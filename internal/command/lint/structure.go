package lint

import (
	"github.com/function-versioned/function-versioned/internal/base/decode"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/offline/composition"
	"github.com/function-versioned/function-versioned/internal/offline/oldmode"
)

// checkStructure checks the Composition's own fields, which lie outside its steps' inputs.
func (l *linter) checkStructure() {
	c := l.composition
	if c.XRAPIVersion == "" || c.XRKind == "" {
		l.errorf(invalidComposition, fieldpath.At("spec", "compositeTypeRef"), "spec.compositeTypeRef needs an apiVersion and a kind")
	}
	if oldmode.UsedBy(c.Document) {
		l.warnf(oldMode, fieldpath.At("spec"), "Crossplane 2 does not have mode: Resources: run convert to make this a pipeline")
	} else {
		l.checkPipeline()
	}
	if c.IsRevision() {
		return // Crossplane wrote it, and it has more fields.
	}
	for _, p := range decode.Strict(c.Map(), new(composition.Composition), nil) {
		if p.Kind == decode.UnknownField {
			l.reportUnknownField(p)
		} else {
			l.errorf(invalidComposition, p.Path, "%s", p)
		}
	}
	if oldmode.UsedBy(c.Document) && c.At("spec", "pipeline").Index(0).Exists() {
		l.warnf(oldMode, fieldpath.At("spec", "pipeline"), "this pipeline is ignored, because spec.mode is Resources")
	}
}

func (l *linter) checkPipeline() {
	c := l.composition
	if mode := c.At("spec", "mode").Text(); mode != "" && mode != "Pipeline" {
		l.errorf(invalidComposition, fieldpath.At("spec", "mode"), "spec.mode must be Pipeline, not %q", mode)
	}
	if len(c.Steps) == 0 {
		l.errorf(invalidComposition, fieldpath.At("spec", "pipeline"), "spec.pipeline needs at least one step")
	}
	named := map[string]bool{}
	for _, step := range c.Steps {
		if step.At[1].Key != "pipeline" {
			continue // It stands for spec.environment.
		}
		switch {
		case step.Name == "":
			l.errorf(invalidComposition, step.At, "this step needs a name, in the field step")
		case named[step.Name]:
			l.errorf(invalidComposition, step.At.Field("step"), "an earlier step is also named %q", step.Name)
		}
		named[step.Name] = true
		if step.FunctionRef.Name == "" {
			l.errorf(invalidComposition, step.At, "step %q needs functionRef.name or function", step.Name)
		}
		if step.Input != nil && (step.InputField("apiVersion").Text() == "" || step.InputField("kind").Text() == "") {
			l.warnf(invalidComposition, step.InputAt, "the API server refuses an input that lacks an apiVersion or a kind")
		}
	}
}
