package convert

import (
	"context"
	"errors"
	"slices"

	"github.com/function-versioned/function-versioned/internal/command/diff"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/oldmode"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
)

// A Comparer runs XRs before and after the conversion of their Composition.
type Comparer struct {
	runner *pipeline.Runner
	xrs    map[xrGroup][]*fleet.XR
}

// An xrGroup is the XRs of one kind that are on one Composition. Its name is empty for those whose Composition is not known.
type xrGroup struct{ group, kind, composition string }

// NewComparer returns a Comparer for the XRs of a runner's fleet.
func NewComparer(runner *pipeline.Runner) *Comparer {
	c := &Comparer{runner: runner, xrs: map[xrGroup][]*fleet.XR{}}
	for _, xr := range runner.Fleet.XRs {
		key := xrGroup{group: xr.Group(), kind: xr.Kind}
		if xr.Composition != nil {
			key.composition = xr.Composition.CompositionName()
		}
		c.xrs[key] = append(c.xrs[key], xr)
	}
	return c
}

// xrsOf includes an XR of the right kind whose Composition could not be chosen, so that the report says why it was not run.
func (c *Comparer) xrsOf(composition *manifest.Document) []*fleet.XR {
	ref := composition.At("spec", "compositeTypeRef")
	group, kind := manifest.Group(ref.At("apiVersion").Text()), ref.At("kind").Text()
	xrs := slices.Concat(c.xrs[xrGroup{group, kind, composition.Name}], c.xrs[xrGroup{group, kind, ""}])
	// A repository may hold several Compositions of one name.
	return slices.DeleteFunc(xrs, func(xr *fleet.XR) bool {
		return xr.Composition != nil && !xr.Composition.IsRevision() && xr.Composition.Locate(nil) != composition.Locate(nil)
	})
}

// Compare returns what the files would change for their XRs, or nil if they have none.
func (c *Comparer) Compare(ctx context.Context, files []*File) (*diff.Report, error) {
	byXR := map[*fleet.XR]diff.Entry{}
	for _, f := range files {
		for _, conversion := range f.Conversions {
			entries, err := c.compare(ctx, conversion)
			if err != nil {
				return nil, err
			}
			for i, xr := range c.xrsOf(conversion.Before) {
				byXR[xr] = entries[i]
				f.isUnproven = f.isUnproven || isChanged(entries[i]) || len(entries[i].Live) > 0
			}
		}
	}
	if len(byXR) == 0 {
		return nil, nil
	}
	var entries []diff.Entry
	for _, xr := range c.runner.Fleet.XRs {
		if entry, ok := byXR[xr]; ok {
			entries = append(entries, entry)
		}
	}
	return diff.NewReport(entries), nil
}

func isChanged(e diff.Entry) bool { return e.Err != nil || len(e.Changes) > 0 }

// compare returns an entry for each of the Composition's XRs.
func (c *Comparer) compare(ctx context.Context, conversion Conversion) ([]diff.Entry, error) {
	before, beforeErr := c.runner.Fleet.Edit([]*manifest.Document{conversion.Before}, c.runner.At)
	after, afterErr := c.runner.Fleet.Edit([]*manifest.Document{conversion.After}, c.runner.At)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return nil, err
	}
	return pipeline.Each(ctx, c.runner, c.xrsOf(conversion.Before), func(xr *fleet.XR) diff.Entry {
		if xr.Err == nil && !xr.Composition.IsRevision() {
			// The XR may name a revision that is not given. The old mode never needed that, but this function would look for it.
			xr, _ = before.Apply(xr)
		}
		entry := c.compareXR(ctx, xr, after)
		entry.Notes = append(entry.Notes, xr.Notes...)
		return entry
	})
}

func (c *Comparer) compareXR(ctx context.Context, xr *fleet.XR, converted *fleet.Edit) diff.Entry {
	if edited, _ := converted.Apply(xr); edited == xr || !oldmode.UsedBy(xr.Composition.Document) {
		return diff.Proposal{Edit: converted}.Compare(ctx, c.runner, xr)
	}
	if len(anonymousTemplates(xr.Composition.Document)) > 0 {
		return diff.Entry{XR: xr, Err: errors.New("its revision still has templates with no name: apply the names before this conversion")}
	}
	proposal := diff.Proposal{Edit: converted}
	// That version refuses some mistakes that the old patching let pass. The usual stand-in is then the nearest.
	if c.runner.Run(ctx, xr, pipeline.Options{Version: oldModeVersion}).Err == nil {
		proposal.From = oldModeVersion
	}
	entry := proposal.Compare(ctx, c.runner, xr)
	entry.Notes = append(entry.Notes, "this function stands in for mode: Resources here, so read the warnings as well")
	return entry
}
