package compositiontest

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// Coverage says how much of the tested Compositions the tests reached. It covers the steps of the built-in logic.
type Coverage struct {
	Templates Tally `json:"templates"`
	Patches   Tally `json:"patches"`
	// Unreached are the templates that composed nothing, and the patches that never had a value to write.
	Unreached []Unreached `json:"unreached"`
}

// A Tally counts templates or patches.
type Tally struct {
	Reached int `json:"reached"`
	Total   int `json:"total"`
}

// Unreached is a template or a patch that no test reached.
type Unreached struct {
	manifest.Position

	Composition string `json:"composition"`
	Step        string `json:"step"`
	Path        string `json:"path"` // In the step's input.
	Message     string `json:"message"`
}

// coverage collects what runs have reached. It is safe for concurrent use.
type coverage struct {
	mu sync.Mutex
	// steps has each step once, by its place, however many Runners have read it.
	steps map[manifest.Position]*stepCoverage
}

type stepCoverage struct {
	composition *fleet.Composition
	step        *fleet.Step
	templates   []inputcheck.Template
	reached     map[string]bool // By the path of a template or a patch.
}

func (c *coverage) add(runner *pipeline.Runner, composition *fleet.Composition, outcome *pipeline.Outcome) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.steps == nil {
		c.steps = map[manifest.Position]*stepCoverage{}
	}
	// A step that comes after a Fatal one has no report, but counts all the same.
	for _, step := range composition.Steps {
		if at := composition.Locate(step.At); c.steps[at] == nil {
			c.steps[at] = &stepCoverage{composition: composition, step: step, templates: outline(runner, composition, step), reached: map[string]bool{}}
		}
	}
	for _, report := range outcome.Reports {
		if !report.InputIsOld() {
			c.steps[composition.Locate(report.Step.At)].add(report.Patches, outcome)
		}
	}
}

// outline returns the templates of a step of the built-in logic, and nothing for any other step.
func outline(runner *pipeline.Runner, composition *fleet.Composition, step *fleet.Step) []inputcheck.Template {
	if !slices.Contains(runner.Steps(composition, steps.Ours, steps.Incumbent), step) {
		return nil
	}
	target := runner.Choice(composition, step).Target.Version
	for _, version := range runner.DispatcherOf(step).Versions() {
		if outliner, ok := version.Function.(inputcheck.Outliner); ok && version.Name == target {
			return outliner.Outline(wire.Read(edition.Content(step.Input)).DecodeObject())
		}
	}
	return nil
}

func (s *stepCoverage) add(events []patchtrace.Event, outcome *pipeline.Outcome) {
	skipped := map[string]bool{}
	for _, event := range events {
		if event.Outcome == patchtrace.Skipped {
			skipped[event.Patch.String()] = true
		} else {
			s.reached[event.Patch.String()] = true
		}
	}
	if outcome.Err != nil {
		return
	}
	names, loops := map[string]bool{}, map[string]bool{}
	for key, resource := range outcome.Desired.GetResources() {
		object := wire.Read(resource.GetResource())
		names[cmp.Or(object.Annotation(annotation.Template), key)], loops[object.Annotation(annotation.Loop)] = true, true
	}
	for _, t := range s.templates {
		// Several templates may have one name, so a resource of that name does not show which of them ran.
		if at := t.At.String(); (t.IsLoop && loops[t.Name]) || (!t.IsLoop && !skipped[at] && (names[t.Name] || !s.isNamed(t))) {
			s.reached[at] = true
		}
	}
}

func (s *stepCoverage) isNamed(t inputcheck.Template) bool {
	name, _ := fieldpath.Rules{}.Find(wire.Read(s.step.Input), t.At.Field("name")) // Without one, the value is missing.
	return name.Text() != ""
}

func (c *coverage) report() *Coverage {
	report := &Coverage{Unreached: []Unreached{}}
	for _, s := range c.steps {
		counted := map[string]bool{} // A patch in a patch set is one patch, however many templates use it.
		count := func(tally *Tally, at fieldpath.Path, what string) {
			path := at.String()
			if len(at) == 0 || counted[path] {
				return
			}
			counted[path] = true
			if tally.Total++; s.reached[path] {
				tally.Reached++
				return
			}
			report.Unreached = append(report.Unreached, Unreached{
				Position: s.composition.InputPosition(s.step, at), Composition: s.composition.Name, Step: s.step.Name, Path: path,
				Message: "no test reaches " + what,
			})
		}
		for _, t := range s.templates {
			count(&report.Templates, t.At, cmp.Or(t.Owner, "the template "+t.At.String()))
			for _, p := range t.Patches {
				if isUseOfSet := p.To == "" && len(p.Target) == 0; !isUseOfSet {
					count(&report.Patches, p.At, fmt.Sprintf("the patch %s, to %s", p.At, p.Target))
				}
			}
		}
	}
	slices.SortFunc(report.Unreached, func(a, b Unreached) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Path, b.Path))
	})
	return report
}
