// Package status tells which version each XR runs, and which versions can go.
package status

import (
	"context"
	"slices"
	"time"

	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
)

// A Report is the state of a fleet at one time.
type Report struct {
	XRs      []Row   `json:"xrs"`
	Versions []Count `json:"versions"` // Oldest first.
	Failing  int     `json:"failing"`

	// Unneeded lists the versions that the build could drop. It is nil if there
	// is an XR whose needs are unknown.
	Unneeded []string `json:"unneeded"`
}

// A Row is the dispatcher's decision for one of our steps of one XR.
type Row struct {
	fleet.Ref
	Step       string    `json:"step,omitempty"`
	Version    string    `json:"version"`
	Present    string    `json:"present,omitempty"` // What it ran before, if that is known.
	Target     string    `json:"target"`
	Reason     string    `json:"reason"`
	Message    string    `json:"message,omitempty"`
	NextWindow time.Time `json:"nextWindow,omitzero"`
	Warnings   []string  `json:"warnings,omitempty"`
	Error      string    `json:"error,omitempty"`

	title string
	needs []string
}

// A Count is how many XRs run a version.
type Count struct {
	Version string `json:"version"`
	XRs     int    `json:"xrs"`
}

// Fleet asks the dispatcher about each XR.
func Fleet(ctx context.Context, runner *pipeline.Runner, xrs []*fleet.XR) (*Report, error) {
	rowsByXR, err := pipeline.Each(ctx, runner, xrs, func(xr *fleet.XR) []Row {
		return rows(runner, xr, runner.Run(ctx, xr, pipeline.Options{}))
	})
	if err != nil {
		return nil, err
	}
	r := &Report{XRs: slices.Concat(rowsByXR...), Failing: count(rowsByXR, func(row Row) bool { return row.Error != "" })}
	for _, version := range runner.Versions() {
		r.Versions = append(r.Versions, Count{version.Name, count(rowsByXR, func(row Row) bool { return row.Version == version.Name })})
	}
	if !slices.ContainsFunc(r.XRs, func(row Row) bool { return row.Version == "" }) {
		r.Unneeded = unneeded(runner, r.XRs)
	}
	return r, nil
}

// rows returns a row for each of our steps, those that were not reached included.
func rows(runner *pipeline.Runner, xr *fleet.XR, outcome *pipeline.Outcome) []Row {
	rows := []Row{}
	if xr.Composition == nil {
		rows = append(rows, Row{Ref: xr.Ref(), title: xr.Title})
	} else {
		for _, step := range runner.Steps(xr.Composition, steps.Ours) {
			rows = append(rows, row(xr, step, outcome))
		}
	}
	if outcome.Err != nil {
		for i := range rows {
			rows[i].Reason, rows[i].Error = "Failing", outcome.Err.Error()
		}
	}
	return rows
}

func row(xr *fleet.XR, step *fleet.Step, outcome *pipeline.Outcome) Row {
	row := Row{Ref: xr.Ref(), Step: step.Name, title: xr.Title}
	for _, d := range outcome.Reports {
		if d.Step == step {
			row.Version, row.Present, row.Target, row.Reason, row.Message = d.Version, d.Present, d.Target, d.Reason, d.Message
			row.NextWindow, row.needs = d.NextWindow.UTC(), d.Needs
		}
	}
	for _, result := range outcome.Results {
		if result.Step == step.Name && result.Severity == pipeline.Warning {
			row.Warnings = append(row.Warnings, result.Message)
		}
	}
	return row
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

// unneeded counts a Composition that has no XR yet, but not a revision that has
// none left: Crossplane keeps those for ever.
func unneeded(runner *pipeline.Runner, rows []Row) []string {
	needed := map[string]bool{}
	need := func(versions []string) {
		for _, version := range versions {
			needed[version] = true
		}
	}
	for _, row := range rows {
		need(row.needs)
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
