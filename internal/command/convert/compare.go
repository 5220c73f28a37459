package convert

import (
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/function-versioned/function-versioned/internal/command/compare"
	"github.com/function-versioned/function-versioned/internal/command/diff"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/oldmode"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
)

// Compare runs each XR of a converted Composition before and after the conversion. It returns nil if there is no such XR.
func Compare(ctx context.Context, runner *pipeline.Runner, files []*File, version string) (*diff.Report, error) {
	// Each conversion is an edit of its own, because a repository may hold several Compositions of one name.
	comparisons := map[*fleet.XR]*comparison{}
	for _, f := range files {
		for _, c := range f.Conversions {
			before, beforeErr := runner.Fleet.Edit([]*manifest.Document{c.Before}, runner.At)
			after, afterErr := runner.Fleet.Edit([]*manifest.Document{c.After}, runner.At)
			if err := errors.Join(beforeErr, afterErr); err != nil {
				return nil, err
			}
			for _, xr := range runner.Fleet.XRs {
				if c.affects(xr) {
					comparisons[xr] = &comparison{runner: runner, before: before, after: after, version: version}
				}
			}
		}
	}
	xrs := slices.DeleteFunc(slices.Clone(runner.Fleet.XRs), func(xr *fleet.XR) bool { return comparisons[xr] == nil })
	if len(xrs) == 0 {
		return nil, nil
	}
	entries, err := pipeline.Each(ctx, runner, xrs, func(xr *fleet.XR) diff.Entry { return comparisons[xr].run(ctx, xr) })
	if err != nil {
		return nil, err
	}
	return diff.NewReport(entries), nil
}

// A comparison holds one Composition before and after its conversion.
type comparison struct {
	runner        *pipeline.Runner
	before, after *fleet.Edit
	version       string
}

func (c *comparison) run(ctx context.Context, xr *fleet.XR) diff.Entry {
	if xr.Err == nil && !xr.Composition.IsRevision() {
		// The XR may name a revision that is not given. The old mode never needed that, but this function would look for its label.
		xr, _ = c.before.Apply(xr)
	}
	entry := diff.Proposal{Edit: c.after}.Compare(ctx, c.runner, xr)
	entry.Notes = append(entry.Notes, xr.Notes...)
	if edited, _ := c.after.Apply(xr); edited == xr || !oldmode.UsedBy(xr.Composition.Document) {
		return entry
	}
	if len(anonymousTemplates(xr.Composition.Document)) > 0 {
		return diff.Entry{XR: xr, Err: errors.New("its revision still has templates with no name: apply the names before this conversion")}
	}
	entry.Changes = slices.DeleteFunc(entry.Changes, startsFromMisprintedNumber)
	if c.version == DefaultVersion {
		entry.Changes = append(entry.Changes, misprintedNumbers(ctx, c.runner, xr)...)
	}
	entry.Notes = append(entry.Notes, "this function stands in for mode: Resources here, so read the warnings as well")
	return entry
}

// affects includes an XR of the right kind whose Composition could not be chosen, so that the report says why it was not run.
func (c Conversion) affects(xr *fleet.XR) bool {
	ref := c.Before.At("spec", "compositeTypeRef")
	if ref.At("kind").Text() != xr.Kind || manifest.Group(ref.At("apiVersion").Text()) != xr.Group() {
		return false
	}
	return xr.Composition == nil || (xr.Composition.CompositionName() == c.Before.Name &&
		(xr.Composition.IsRevision() || xr.Composition.Locate(nil) == c.Before.Locate(nil)))
}

// misprintedNumber matches what logic v1 makes of a whole number, such as %!d(float64=20) and 1e+06.
var misprintedNumber = regexp.MustCompile(`%![bcdoxX]\(float64=|\de\+\d\d`)

// startsFromMisprintedNumber recognises a change that is not real. Logic v1 stands in for the old patching, which never wrote such text.
func startsFromMisprintedNumber(change compare.Change) bool {
	before, _ := change.Before.(string)
	return change.Type == compare.FieldChanged && misprintedNumber.MatchString(before)
}

// misprintedNumbers returns the changes that v1 hides when it is on both sides. v2 prints whole numbers as the old patching did.
func misprintedNumbers(ctx context.Context, runner *pipeline.Runner, xr *fleet.XR) []compare.Change {
	var changes []compare.Change
	for _, change := range (diff.Proposal{Version: "v2"}).Compare(ctx, runner, xr).Changes {
		if startsFromMisprintedNumber(change) {
			change.Before, change.After = change.After, change.Before
			changes = append(changes, change)
		}
	}
	return changes
}
