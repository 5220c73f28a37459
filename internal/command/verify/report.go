package verify

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/function-versioned/function-versioned/internal/command/diff"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
)

// A Report says whether each version's answers still match its snapshots.
type Report struct {
	Versions []VersionReport `json:"versions"` // Oldest first.

	// Orphaned lists the folders of versions that the build lacks.
	Orphaned []string `json:"orphaned"`
	// Unchecked lists the snapshots of XRs that were not given.
	Unchecked []string `json:"unchecked"`
}

// A VersionReport holds the differences between one version's snapshots and its answers. XRs that were recorded in this run
// are also counted as unchanged.
type VersionReport struct {
	Version  string `json:"version"`
	Recorded int    `json:"recorded"`
	*diff.Report
}

// report summarises the checks. existing lists the files that were in each version's folder before this run.
func (v Verifier) report(checks []*check, existing map[string][]string) *Report {
	r := &Report{Orphaned: []string{}, Unchecked: []string{}}
	entries, recorded, checked := map[string][]diff.Entry{}, map[string]int{}, map[string]bool{}
	withoutSnapshot := map[string][]diff.Entry{}
	for _, c := range checks {
		if c.recorded {
			recorded[c.version]++
		} else if c.unrecorded != nil && c.Err == nil {
			c.Err = errors.New("there is no snapshot: add it with --record")
		}
		// Earlier releases did not run every claim and nested XR, so a folder that they found complete has no snapshots of those.
		if (c.XR.Claim != nil || c.XR.Parent != nil) && !c.hadSnapshot && c.Err != nil {
			note := diff.Entry{XR: c.XR, Notes: []string{"not checked: " + c.Err.Error()}}
			withoutSnapshot[c.version] = append(withoutSnapshot[c.version], note)
			continue
		}
		entries[c.version], checked[c.path] = append(entries[c.version], c.Entry), true
	}
	for _, version := range v.Runner.Versions() {
		findings := diff.NewReport(entries[version.Name])
		findings.Notes = append(findings.Notes, diff.NewReport(withoutSnapshot[version.Name]).Notes...)
		r.Versions = append(r.Versions, VersionReport{Version: version.Name, Recorded: recorded[version.Name], Report: findings})
		folder := folderName(version.Name)
		r.Unchecked = append(r.Unchecked, slices.DeleteFunc(existing[folder], func(path string) bool { return checked[path] })...)
		delete(existing, folder)
	}
	for _, folder := range slices.Sorted(maps.Keys(existing)) {
		r.Orphaned = append(r.Orphaned, filepath.Join(v.Dir, folder))
	}
	return r
}

// Changed reports whether any version gives another answer than it did.
func (r *Report) Changed() bool {
	return slices.ContainsFunc(r.Versions, func(v VersionReport) bool { return v.XRs.Changed > 0 })
}

// CheckedNothing reports whether some version has no XR that was compared with a snapshot, or recorded, or that failed.
func (r *Report) CheckedNothing() bool {
	return slices.ContainsFunc(r.Versions, func(v VersionReport) bool { return v.XRs.Unchanged+v.XRs.Changed+v.XRs.Failing == 0 })
}

// Failed reports whether anything could not be verified.
func (r *Report) Failed() bool {
	return len(r.Orphaned) > 0 || slices.ContainsFunc(r.Versions, func(v VersionReport) bool { return v.XRs.Failing > 0 })
}

// Print writes the report for people.
func (r *Report) Print(p *terminal.Printer) {
	table := [][]string{{"VERSION", "UNCHANGED", "CHANGED", "RECORDED", "FAILING"}}
	for _, v := range r.Versions {
		row := []string{v.Version}
		for _, count := range []int{v.XRs.Unchanged - v.Recorded, v.XRs.Changed, v.Recorded, v.XRs.Failing} {
			row = append(row, strconv.Itoa(count))
		}
		table = append(table, row)
	}
	p.Table(table)
	for _, v := range r.Versions {
		v.PrintFindings(p, " in "+v.Version)
	}
	if len(r.Orphaned) > 0 {
		p.Heading("Versions that this build lacks")
	}
	for _, folder := range r.Orphaned {
		p.Styledf(terminal.Red, "  %s: delete this folder if the version is retired", folder)
	}
}
