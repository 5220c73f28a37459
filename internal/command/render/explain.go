package render

import (
	"cmp"
	"context"
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/flow"
	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/mask"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
)

// standIn is the rule of a step that function-patch-and-transform or "mode: Resources" runs.
const standIn = "StandIn"

// An Explanation says why each XR composes what it does. It holds no secrets.
type Explanation struct {
	XRs []ExplainedXR `json:"xrs"`
}

// An ExplainedXR is the explanation for one XR.
type ExplainedXR struct {
	fleet.Ref
	Composition string            `json:"composition,omitempty"`
	Steps       []Step            `json:"steps"`
	Results     []pipeline.Result `json:"results,omitempty"`
	Error       string            `json:"error,omitempty"`

	title string
}

// A Step is the explanation for one of our steps.
type Step struct {
	Name    string  `json:"step"`
	Version string  `json:"version"`
	Target  string  `json:"target"`
	Rule    string  `json:"rule"`
	Reason  string  `json:"reason"`
	Message string  `json:"message,omitempty"`
	Fields  []Field `json:"fields"`

	// These are set under a rollout of edits. Revision is set only if the edition's input is not the Composition's.
	Edition       string `json:"edition,omitempty"`
	TargetEdition string `json:"targetEdition,omitempty"`
	Revision      string `json:"revision,omitempty"`
}

// A Field is one field of one object, with the patches that write to it, in order.
type Field struct {
	Object   patchtrace.Object `json:"object"`
	Resource string            `json:"resource,omitempty"` // The key, if the object is a composed resource.
	Path     string            `json:"path"`
	Patches  []Patch           `json:"patches"`
}

// A Patch is what one patch did to a field.
type Patch struct {
	Patch    string             `json:"patch"` // Its path in the input.
	Position manifest.Position  `json:"position"`
	Outcome  patchtrace.Outcome `json:"outcome"`
	Why      string             `json:"why,omitempty"`
	Value    any                `json:"value"`
	Previous *Previous          `json:"previous,omitempty"`
}

// Previous is what a patch found in its field.
type Previous struct {
	Value any `json:"value"`
	// Position is that of the patch that wrote the value. It is nil if the value came from the base or an earlier step.
	Position *manifest.Position `json:"position,omitempty"`
}

// Explain runs every XR with a trace. An empty version leaves the choice to the dispatcher.
func Explain(ctx context.Context, runner *pipeline.Runner, version string) (*Explanation, error) {
	explain := func(xr *fleet.XR, outcome *pipeline.Outcome) ExplainedXR { return explainXR(runner, xr, outcome) }
	xrs, err := runAll(ctx, runner, pipeline.Options{Version: version, Trace: true}, explain)
	return &Explanation{XRs: append([]ExplainedXR{}, xrs...)}, err
}

// Failed reports whether any XR failed.
func (e *Explanation) Failed() bool {
	return slices.ContainsFunc(e.XRs, func(xr ExplainedXR) bool { return xr.Error != "" })
}

func explainXR(runner *pipeline.Runner, xr *fleet.XR, outcome *pipeline.Outcome) ExplainedXR {
	explained := ExplainedXR{Ref: xr.Ref(), Steps: []Step{}, Results: outcome.Results, title: xr.Title}
	if xr.Original == nil && outcome.Secrets != nil {
		explained.Name = outcome.Secrets.Message(xr.Name) // Its parent may have made the name from a secret.
	}
	if xr.Composition != nil {
		explained.Composition = xr.Composition.String()
	}
	if outcome.Err != nil {
		explained.Error = outcome.Err.Error()
	}
	for _, d := range outcome.Reports {
		trace := trace{composition: d.Composition, step: d.Step, outcome: outcome}
		step := Step{Name: d.Step.Name, Version: d.Ran.Version(), Target: d.Target.Version(), Rule: string(d.Rule), Reason: d.Reason, Message: d.Message}
		step.Edition, step.TargetEdition = string(d.Ran), string(d.Target)
		if d.InputIsOld() {
			step.Revision = d.Record.Revision
			trace.composition, trace.step = findEdition(runner, d.Record.Source)
		} else if d.Composition != xr.Composition {
			step.Revision = d.Composition.Name // A step of kind Pipeline has run it.
		}
		if step.Version == runner.StandIn(d.Composition, d.Step) {
			step.Rule, step.Reason, step.Message = standIn, standIn, step.Version+" stands in for the patching that runs this step in a cluster"
		}
		step.Fields = trace.fields(d.Patches)
		explained.Steps = append(explained.Steps, step)
	}
	return explained
}

// findEdition returns the revision and the step that have an old edition's input, or nil if those are in no file.
func findEdition(runner *pipeline.Runner, e edition.Source) (*fleet.Composition, *fleet.Step) {
	for _, revision := range runner.Fleet.Revisions {
		if revision.Name != e.Revision {
			continue
		}
		for _, step := range revision.Steps {
			if edition.Of(e.Name.Version(), edition.Content(step.Input)) == e.Name {
				return revision, step
			}
		}
	}
	return nil, nil
}

// A trace turns one step's patch events into fields.
type trace struct {
	composition *fleet.Composition
	step        *fleet.Step
	outcome     *pipeline.Outcome
}

func (t trace) fields(events []patchtrace.Event) []Field {
	var each []Field
	secrets := t.outcome.Secrets
	for _, event := range events {
		field := Field{Object: event.Target, Path: secrets.Path(event.Field, t.objectOf(event)).String(), Patches: []Patch{t.patch(event)}}
		if event.Target == patchtrace.Composed {
			field.Resource = secrets.Key(event.Resource)
		}
		each = append(each, field)
	}
	slices.SortStableFunc(each, compareFields)
	fields := []Field{}
	for _, field := range each {
		if last := len(fields) - 1; last >= 0 && compareFields(fields[last], field) == 0 {
			fields[last].Patches = append(fields[last].Patches, field.Patches...)
		} else {
			fields = append(fields, field)
		}
	}
	// Until now, the digests have kept fields with different secret keys apart.
	for i, field := range fields {
		fields[i].Resource, fields[i].Path = mask.TextWithoutDigests(field.Resource), mask.TextWithoutDigests(field.Path)
	}
	return fields
}

func compareFields(a, b Field) int {
	return cmp.Or(cmp.Compare(a.Object, b.Object), cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Path, b.Path))
}

func (t trace) patch(event patchtrace.Event) Patch {
	hide, at := t.outcome.Secrets.Value, slices.Concat(t.objectOf(event), event.Field)
	if t.mayBeSecretData(event) {
		hide = t.outcome.Secrets.Whole
	}
	patch := Patch{
		Patch:    event.Patch.String(),
		Position: t.locate(event.Patch),
		Outcome:  event.Outcome,
		Why:      t.outcome.Secrets.Message(event.Why),
		Value:    mask.WithoutDigests(hide(event.Value, at)),
	}
	if event.HadPrevious {
		patch.Previous = &Previous{Value: mask.WithoutDigests(hide(event.Previous, at))}
		if event.PreviousBy != nil {
			patch.Previous.Position = new(t.locate(event.PreviousBy))
		}
	}
	return patch
}

func (t trace) objectOf(event patchtrace.Event) flow.Location {
	switch event.Target {
	case patchtrace.Composite:
		return flow.Composite()
	case patchtrace.Environment:
		return flow.Environment()
	default:
		return t.outcome.Secrets.Resource(event.Resource)
	}
}

// mayBeSecretData covers a resource that is not in the answer, as after a Fatal result. Its kind is unknown, so the path has to tell.
func (t trace) mayBeSecretData(event patchtrace.Event) bool {
	return event.Target == patchtrace.Composed && t.outcome.Desired.GetResources()[event.Resource] == nil &&
		slices.ContainsFunc(event.Field, func(s fieldpath.Segment) bool { return flow.IsSecretData(s.Key) })
}

func (t trace) locate(patch fieldpath.Path) manifest.Position {
	if t.step == nil {
		return manifest.Position{File: "an old revision"}
	}
	return t.composition.InputPosition(t.step, patch)
}
