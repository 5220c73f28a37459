package render

import (
	"cmp"
	"context"
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/mask"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// An Explanation says why each XR composes what it does. It holds no secrets.
type Explanation struct {
	XRs []ExplainedXR `json:"xrs"`
}

// An ExplainedXR is the account of one XR.
type ExplainedXR struct {
	fleet.Ref
	Composition string            `json:"composition,omitempty"`
	Steps       []Step            `json:"steps"`
	Results     []pipeline.Result `json:"results,omitempty"`
	Error       string            `json:"error,omitempty"`

	title string
}

// A Step is the account of one of our steps.
type Step struct {
	Name    string  `json:"step"`
	Version string  `json:"version"`
	Target  string  `json:"target"`
	Rule    string  `json:"rule"`
	Reason  string  `json:"reason"`
	Message string  `json:"message,omitempty"`
	Fields  []Field `json:"fields"`
}

// A Field is one field of one object, with the patches aimed at it, in order.
type Field struct {
	Object   patchtrace.Object `json:"object"`
	Resource string            `json:"resource,omitempty"` // The key of a composed one.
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
	// Position is that of the patch that wrote it. Without one it came from the
	// base or an earlier step.
	Position *manifest.Position `json:"position,omitempty"`
}

// Explain runs every XR with a trace. An empty version leaves the choice to the dispatcher.
func Explain(ctx context.Context, runner *pipeline.Runner, version string) (*Explanation, error) {
	xrs, err := pipeline.Each(ctx, runner, runner.Fleet.XRs, func(xr *fleet.XR) ExplainedXR {
		return explainXR(xr, runner.Run(ctx, xr, pipeline.Options{Version: version, Trace: true}))
	})
	return &Explanation{XRs: xrs}, err
}

// Failed reports whether any XR failed.
func (e *Explanation) Failed() bool {
	return slices.ContainsFunc(e.XRs, func(xr ExplainedXR) bool { return xr.Error != "" })
}

func explainXR(xr *fleet.XR, outcome *pipeline.Outcome) ExplainedXR {
	explained := ExplainedXR{Ref: xr.Ref(), Steps: []Step{}, Results: outcome.Results, title: xr.Title}
	if xr.Composition != nil {
		explained.Composition = xr.Composition.String()
	}
	if outcome.Err != nil {
		explained.Error = outcome.Err.Error()
	}
	for _, d := range outcome.Reports {
		trace := trace{composition: xr.Composition, step: d.Step, inputAt: d.InputAt, outcome: outcome}
		explained.Steps = append(explained.Steps, Step{
			Name: d.Step.Name, Version: d.Version, Target: d.Target, Rule: string(d.Rule), Reason: d.Reason, Message: d.Message,
			Fields: trace.fields(d.Patches),
		})
	}
	return explained
}

// A trace turns one step's patch events into fields.
type trace struct {
	composition *fleet.Composition
	step        *fleet.Step
	inputAt     fieldpath.Path // Where the version's input lies in the step's.
	outcome     *pipeline.Outcome
}

func (t trace) fields(events []patchtrace.Event) []Field {
	var each []Field
	for _, event := range events {
		field := Field{Object: event.Target, Path: event.Field.String(), Patches: []Patch{t.patch(event)}}
		if event.Target == patchtrace.Composed {
			field.Resource = event.Resource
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
	return fields
}

func compareFields(a, b Field) int {
	return cmp.Or(cmp.Compare(a.Object, b.Object), cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Path, b.Path))
}

func (t trace) patch(event patchtrace.Event) Patch {
	hide := t.outcome.Secrets.Secrets
	if t.isSecret(event) {
		hide = t.outcome.Secrets.All
	}
	patch := Patch{
		Patch:    event.Patch.String(),
		Position: t.locate(event.Patch),
		Outcome:  event.Outcome,
		Why:      t.outcome.Secrets.Message(event.Why),
		Value:    mask.WithoutDigests(hide(event.Value)),
	}
	if event.HadPrevious {
		patch.Previous = &Previous{Value: mask.WithoutDigests(hide(event.Previous))}
		if event.PreviousBy != nil {
			patch.Previous.Position = new(t.locate(event.PreviousBy))
		}
	}
	return patch
}

func (t trace) isSecret(event patchtrace.Event) bool {
	if event.Secret || event.Target != patchtrace.Composed {
		return event.Secret
	}
	// With no object to look at, as after a Fatal result, the path alone must tell.
	object := wire.Read(t.outcome.Desired.GetResources()[event.Resource].GetResource()).Decode()
	path := event.Field.Pattern()
	if object == nil {
		return slices.ContainsFunc(path, func(s fieldpath.Segment) bool { return value.IsSecretData(s.Key) })
	}
	return mask.InSecretData(object, path)
}

func (t trace) locate(patch fieldpath.Path) manifest.Position {
	return t.composition.InputPosition(t.step, slices.Concat(t.inputAt, patch))
}
