// Package status tells how far each rollout has got, which XRs need attention, and which versions can be removed.
//
// It joins two kinds of facts. What an XR runs, and why, is the dispatcher's decision. Whether Crossplane and the providers
// could apply that is in the conditions of the XR and its resources.
package status

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
)

// A Report is the state of a fleet at one time.
type Report struct {
	Compositions []Summary `json:"compositions"`
	XRs          []Row     `json:"xrs"`
	Versions     []Count   `json:"versions"` // Oldest first.
	Failing      int       `json:"failing"`  // XRs whose pipeline gives no answer.

	// Unneeded lists the versions that the build could drop. It is nil if some XR's needs are unknown.
	Unneeded []string `json:"unneeded"`
	Needs    []Need   `json:"needs,omitempty"`

	at        time.Time
	isPartial bool // Some XRs were not looked at.
}

// A Count is how many XRs run a version.
type Count struct {
	Version string `json:"version"`
	XRs     int    `json:"xrs"`
}

// Fleet asks the dispatcher about each XR.
func Fleet(ctx context.Context, runner *pipeline.Runner, xrs []*fleet.XR) (*Report, error) {
	b := newRowBuilder(runner, xrs)
	rowsByXR, err := pipeline.Each(ctx, runner, xrs, func(xr *fleet.XR) []Row {
		return b.rows(xr, runner.Run(ctx, xr, pipeline.Options{}))
	})
	if err != nil {
		return nil, err
	}
	r := &Report{XRs: append([]Row{}, slices.Concat(rowsByXR...)...), at: runner.At}
	r.Compositions = summarize(r.XRs)
	r.addOutlooks(ctx, runner)
	if err := r.addHalts(); err != nil {
		return nil, err
	}
	r.Failing = count(rowsByXR, func(row Row) bool { return row.Error != "" })
	r.Needs = needsOfPipelines(runner, r.XRs)
	r.countVersions(runner, rowsByXR)
	if !slices.ContainsFunc(r.XRs, func(row Row) bool { return row.Version == "" }) {
		r.Unneeded = unneeded(runner, r.XRs, r.Needs)
	}
	return r, nil
}

// countVersions counts the versions of this build, and then those of bundles that are not given.
func (r *Report) countVersions(runner *pipeline.Runner, rowsByXR [][]Row) {
	for _, version := range runner.Versions() {
		r.addCount(Count{Version: version.Name})
	}
	for _, rows := range rowsByXR {
		for i, row := range rows {
			isCounted := slices.ContainsFunc(rows[:i], func(earlier Row) bool { return earlier.Version == row.Version })
			if !isCounted && row.Version != "" && row.Version != edition.Pipeline {
				r.addCount(Count{row.Version, 1})
			}
		}
	}
	for _, need := range r.Needs {
		if need.Kind == kindVersion {
			r.addCount(Count{need.Name, need.RunBy})
		}
	}
}

func (r *Report) addCount(c Count) {
	if i := slices.IndexFunc(r.Versions, func(known Count) bool { return known.Version == c.Version }); i >= 0 {
		r.Versions[i].XRs += c.XRs
	} else {
		r.Versions = append(r.Versions, c)
	}
}

// count returns how many XRs have a row that matches.
func count(rowsByXR [][]Row, matches func(Row) bool) (n int) {
	for _, rows := range rowsByXR {
		if slices.ContainsFunc(rows, matches) {
			n++
		}
	}
	return n
}

// unneeded counts a Composition that has no XR yet. It does not count a revision that has none left, because Crossplane
// keeps those for ever.
func unneeded(runner *pipeline.Runner, rows []Row, needs []Need) []string {
	needed := map[string]bool{}
	for _, n := range needs {
		needed[n.Name] = needed[n.Name] || n.Kind == kindVersion
	}
	need := func(versions []string) {
		for _, version := range versions {
			needed[version] = true
		}
	}
	for _, row := range rows {
		need(row.decision.Needs())
	}
	for _, composition := range runner.Fleet.Compositions {
		for _, step := range runner.Steps(composition, steps.Ours) {
			choice := runner.Choice(composition, step)
			need(append(choice.OtherVersions(), choice.Target.Version))
		}
	}
	unneeded := []string{}
	for _, version := range runner.Versions() {
		if !needed[version.Name] {
			unneeded = append(unneeded, version.Name)
		}
	}
	return unneeded
}

// MarkPartial notes that some XRs were not looked at. Any version may then still be needed.
func (r *Report) MarkPartial() { r.isPartial, r.Unneeded = true, nil }

// SetContext names the kubeconfig context that the report is of.
func (r *Report) SetContext(name string) {
	for i := range r.XRs {
		r.XRs[i].Context = name
	}
	for i := range r.Compositions {
		r.Compositions[i].Context = name
	}
	for i := range r.Needs {
		r.Needs[i].Context = name
	}
}

// Add adds the report of another cluster.
func (r *Report) Add(other *Report) {
	r.Compositions, r.XRs = append(r.Compositions, other.Compositions...), append(r.XRs, other.XRs...)
	r.Failing += other.Failing
	for _, c := range other.Versions {
		r.addCount(c)
	}
	r.Needs = append(r.Needs, other.Needs...)
	r.isPartial = r.isPartial || other.isPartial
	if other.Unneeded == nil {
		r.Unneeded = nil
	}
	r.Unneeded = slices.DeleteFunc(r.Unneeded, func(version string) bool { return !slices.Contains(other.Unneeded, version) })
}

// KeepReasons drops the rows that have none of the given reasons or states of health. The summaries still count them.
func (r *Report) KeepReasons(reasons []string) {
	r.XRs = slices.DeleteFunc(r.XRs, func(row Row) bool {
		return len(reasons) > 0 && !slices.ContainsFunc(reasons, func(reason string) bool {
			return strings.EqualFold(reason, row.Reason) || strings.EqualFold(reason, row.ShownReason()) || strings.EqualFold(reason, row.Health)
		})
	})
}
