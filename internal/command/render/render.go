// Package render shows what XRs compose, and why.
package render

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
)

// A List holds each XR that could be rendered, followed by its resources. As
// JSON it is a Kubernetes List.
type List struct {
	APIVersion string           `json:"apiVersion"`
	Kind       string           `json:"kind"`
	Items      []map[string]any `json:"items"`

	// Warnings and Failures each name their XR.
	Warnings []string `json:"-"`
	Failures []error  `json:"-"`
}

// Fleet renders every XR, and those nested in them. An empty version leaves the choice to the dispatcher.
func Fleet(ctx context.Context, runner *pipeline.Runner, version string) (*List, error) {
	parts, err := runAll(ctx, runner, pipeline.Options{Version: version}, renderXR)
	all := &List{APIVersion: "v1", Kind: "List", Items: []map[string]any{}}
	for _, part := range parts {
		all.Items = append(all.Items, part.Items...)
		all.Warnings = append(all.Warnings, part.Warnings...)
		all.Failures = append(all.Failures, part.Failures...)
	}
	return all, err
}

// runAll runs every XR that Crossplane would run, and returns what show makes of each outcome.
func runAll[T any](ctx context.Context, runner *pipeline.Runner, options pipeline.Options, show view[T]) ([]T, error) {
	same := func(xr *fleet.XR) *fleet.XR { return xr }
	shown, err := pipeline.Walk[*fleet.XR, []T]{
		Start: same,
		XR:    same,
		Visit: func(xr *fleet.XR) ([]T, []*fleet.XR) {
			if xr.IsBeingDeleted() {
				return nil, runner.Nested(xr, nil, pipeline.Change{}).All()
			}
			outcome := runner.Run(ctx, xr, options)
			return []T{show(xr, outcome)}, runner.Nested(xr, outcome, pipeline.Change{}).All()
		},
		Fail: func(xr *fleet.XR, err error) []T { return []T{show(xr, &pipeline.Outcome{Err: err})} },
	}.Each(ctx, runner, runner.Fleet.XRs)
	return slices.Concat(shown...), err
}

// A view turns the outcome of one XR into its part of a report.
type view[T any] func(*fleet.XR, *pipeline.Outcome) T

func renderXR(xr *fleet.XR, outcome *pipeline.Outcome) (part List) {
	for _, note := range outcome.Notes {
		part.Warnings = append(part.Warnings, xr.Title+": "+note)
	}
	for _, r := range outcome.Reports {
		if r.InputIsOld() && r.Input != nil {
			part.Warnings = append(part.Warnings, fmt.Sprintf("%s: step %q runs edition %s from CompositionRevision %s, and not yet %s (%s)",
				xr.Title, r.Step.Name, r.Ran, r.Record.Revision, r.Target, r.Reason))
		}
	}
	for _, result := range outcome.Results {
		if result.Severity == pipeline.Warning {
			part.Warnings = append(part.Warnings, fmt.Sprintf("%s: step %q: %s", xr.Title, result.Step, result.Message))
		}
	}
	for _, refusal := range outcome.Refusals(xr, func(string) bool { return true }) {
		part.Warnings = append(part.Warnings, xr.Title+": "+refusal.Message)
	}
	if details := outcome.Desired.GetComposite().GetConnectionDetails(); len(details) > 0 && connectionSecret(xr, outcome) == nil {
		names := outcome.Secrets.Message(terminal.Few(slices.Sorted(maps.Keys(details))))
		part.Warnings = append(part.Warnings, xr.Title+": it has no writeConnectionSecretToRef, so no Secret gets "+names)
	}
	for _, warning := range outcome.DuplicateObjects(xr) {
		part.Warnings = append(part.Warnings, xr.Title+": "+warning)
	}
	err := outcome.Err
	if err == nil {
		part.Items, err = Objects(xr, outcome)
	}
	if err != nil {
		part.Failures = []error{fmt.Errorf("%s: %w", xr.Title, err)}
	}
	return part
}

// Print writes the list as a YAML stream.
func (l *List) Print(p *terminal.Printer) {
	for _, item := range l.Items {
		p.YAML(item)
	}
}
