package convert

import (
	"context"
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
	edits := map[*fleet.XR]*fleet.Edit{}
	for _, f := range files {
		for _, c := range f.Conversions {
			edit, err := runner.Fleet.Edit([]*manifest.Document{c.After}, runner.At)
			if err != nil {
				return nil, err
			}
			for _, xr := range runner.Fleet.XRs {
				if c.affects(xr) {
					edits[xr] = edit
				}
			}
		}
	}
	xrs := slices.DeleteFunc(slices.Clone(runner.Fleet.XRs), func(xr *fleet.XR) bool { return edits[xr] == nil })
	if len(xrs) == 0 {
		return nil, nil
	}
	entries, err := pipeline.Each(ctx, runner, xrs, func(xr *fleet.XR) diff.Entry {
		entry := diff.Proposal{Edit: edits[xr]}.Compare(ctx, runner, xr)
		entry.Notes = append(entry.Notes, xr.Notes...)
		if entry.Err == nil && oldmode.UsedBy(xr.Composition.Document) {
			entry.Changes = slices.DeleteFunc(entry.Changes, startsFromMisprintedNumber)
			if edited, _ := edits[xr].Apply(xr); version == DefaultVersion && edited != xr {
				entry.Changes = append(entry.Changes, misprintedNumbers(ctx, runner, xr)...)
			}
			entry.Notes = append(entry.Notes, "this function stands in for mode: Resources here, so read the warnings as well")
		}
		return entry
	})
	if err != nil {
		return nil, err
	}
	return diff.NewReport(entries), nil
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
