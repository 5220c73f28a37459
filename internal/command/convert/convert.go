// Package convert rewrites Compositions for this function, from "mode: Resources" and from function-patch-and-transform.
//
// A file is converted whole or not at all. The text changes as little as it can: package rewrite sees to that.
package convert

import (
	"errors"
	"fmt"
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/offline/composition"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/rewrite"
)

// Options say what to convert to.
type Options struct {
	// Choose returns the logic version for a Composition.
	Choose func(*manifest.Document) Version

	// Function and EnvironmentFunction are the names under which this function and function-environment-configs are installed.
	Function, EnvironmentFunction string

	// CallsIncumbent reports whether a Composition's step, given by its index, calls function-patch-and-transform.
	CallsIncumbent func(composition *manifest.Document, step int) bool

	// NameTemplates names anonymous templates, and does nothing else.
	NameTemplates bool

	// AddRollout adds a step of kind Pipeline, and does nothing else. The fields below are for that.
	AddRollout bool
	// CallsUs is like CallsIncumbent, for this function.
	CallsUs func(composition *manifest.Document, step int) bool
	// KnowsHistoryLimit is whether the cluster's Compositions have spec.unusedRevisionHistoryLimit.
	KnowsHistoryLimit bool
}

// A Version is a built-in logic version.
type Version struct {
	Name    string
	Checker inputcheck.Checker
	// IsDefault leaves the name out of the input.
	IsDefault bool
	// IsAskedFor is set if the user has named the version.
	IsAskedFor bool
}

// An Outcome is what became of a file.
type Outcome string

// The outcomes.
const (
	Changed   Outcome = "Changed"
	Unchanged Outcome = "Unchanged" // It has nothing to convert.
	Refused   Outcome = "Refused"   // It cannot be converted, and is left alone.
)

// A Message is an error or a warning. Its position is in the file as it was read.
type Message struct {
	manifest.Position
	Message string `json:"message"`
}

func (m Message) String() string { return m.Position.String() + ": " + m.Message }

// A File is the result for one file that holds Compositions.
type File struct {
	Name     string    `json:"file"`
	Outcome  Outcome   `json:"outcome"`
	Text     string    `json:"text,omitempty"` // The whole file afterwards. It is empty if the file was refused.
	Errors   []Message `json:"errors"`
	Warnings []Message `json:"warnings"`

	Conversions []Conversion `json:"-"`

	before, after []byte
	// isUnproven marks a file that would change some XR, or that could not be compared for one.
	isUnproven bool
}

// A Conversion is a Composition as it was and as it will be.
type Conversion struct {
	Before, After *manifest.Document
}

// File converts the Compositions in a file's content.
func (o Options) File(name string, content []byte) *File {
	f := &File{Name: name, Outcome: Refused, Errors: []Message{}, Warnings: []Message{}, before: content}
	text, err := rewrite.Open(name, content)
	if err != nil {
		return f.refuse(err)
	}
	var changed []int
	for i, object := range text.Objects {
		if !composition.Is(object.Document) {
			continue
		}
		c := &converter{Options: o, Object: object, file: f, version: o.Choose(object.Document), warned: map[Message]bool{}}
		if c.convert() {
			changed = append(changed, i)
		}
	}
	if len(f.Errors) > 0 {
		return f.refuse(nil)
	}
	result, err := text.Result()
	if err != nil {
		return f.refuse(err)
	}
	f.Outcome, f.Text, f.after = Unchanged, result.Text, result.Content
	for _, i := range changed {
		f.Outcome, f.Conversions = Changed, append(f.Conversions, Conversion{text.Objects[i].Document, result.Documents[i]})
	}
	return f
}

// refuse drops the warnings, which are about a conversion that does not happen.
func (f *File) refuse(err error) *File {
	f.Outcome, f.Text, f.Warnings, f.Conversions = Refused, "", []Message{}, nil
	if placed, ok := errors.AsType[*manifest.Error](err); ok {
		f.Errors = append(f.Errors, Message{placed.Position, placed.Message})
	} else if err != nil {
		f.Errors = append(f.Errors, Message{manifest.Position{File: f.Name}, err.Error()})
	}
	return f
}

// A converter changes one Composition.
type converter struct {
	Options
	*rewrite.Object

	file    *File
	version Version
	warned  map[Message]bool
}

func (c *converter) refusef(at fieldpath.Path, format string, args ...any) {
	c.file.Errors = append(c.file.Errors, Message{c.Locate(at), fmt.Sprintf(format, args...)})
}

func (c *converter) warnf(at fieldpath.Path, format string, args ...any) {
	// A patch set's patch is looked at once for each template that uses it.
	if m := (Message{c.Locate(at), fmt.Sprintf(format, args...)}); !c.warned[m] {
		c.warned[m], c.file.Warnings = true, append(c.file.Warnings, m)
	}
}

func spec(keys ...string) fieldpath.Path { return fieldpath.At(append([]string{"spec"}, keys...)...) }

// convert reports whether it changed the Composition.
func (c *converter) convert() bool {
	mode, hasPipeline := c.At("spec", "mode").Text(), c.At("spec", "pipeline").Index(0).Exists()
	hasTemplates := c.At("spec", "resources").Index(0).Exists()
	switch {
	case mode != "" && mode != "Resources" && mode != "Pipeline":
		c.refusef(spec("mode"), "spec.mode must be Resources or Pipeline, not %q", mode)
	case mode != "Pipeline" && hasPipeline && (hasTemplates || mode == "Resources"):
		c.refusef(spec("pipeline"),
			"Crossplane 1 ignores this pipeline, because spec.mode is not Pipeline: remove the pipeline, or set the mode")
	case c.AddRollout && hasPipeline:
		return c.addRollout()
	case c.AddRollout && (mode != "" || hasTemplates):
		c.refusef(spec(), "this Composition has no pipeline to roll out: first run convert without --add-rollout, and apply that")
	case mode == "Pipeline" || hasPipeline:
		return !c.NameTemplates && c.fromPipeline()
	case mode == "" && !hasTemplates:
		// There is nothing to convert in, for example, a Kustomize patch that sets a label.
	case c.NameTemplates:
		return c.isWhole() && c.nameTemplates()
	default:
		return c.isWhole() && c.fromResources()
	}
	return false
}

func (c *converter) isWhole() bool {
	if c.At("spec", "compositeTypeRef").IsSet() {
		return true
	}
	c.refusef(spec(), "this is not a whole Composition, as it has no spec.compositeTypeRef: if it is a Kustomize patch, change it by hand")
	return false
}

// check refuses an input that has mistakes, and returns the version's warnings. The input's fields lie below the path at.
func (c *converter) check(input map[string]any, at fieldpath.Path) problem.List {
	report := c.version.Checker.Check(input)
	for _, p := range report.Errors {
		c.refusef(slices.Concat(at, p.Path), "logic %s would fail on this: %s", c.version.Name, p)
	}
	return report.Warnings
}
