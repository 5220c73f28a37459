package status

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/decision"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
)

// A Need is something that must stay installed for the XRs whose whole pipeline is rolled out.
type Need struct {
	Context string `json:"context,omitempty"`
	Kind    string `json:"kind"` // Function, Version or CompositionRevision.
	Name    string `json:"name"`
	// RunBy counts the XRs that run it, and WayBackOf those that do not, but may go back to it.
	RunBy     int `json:"runBy"`
	WayBackOf int `json:"wayBackOf"`
}

const kindFunction, kindVersion, kindRevision = "Function", "Version", "CompositionRevision"

// needsOfPipelines lists what the editions in the rows' records need.
func needsOfPipelines(runner *pipeline.Runner, rows []Row) []Need {
	revisions := map[string]*fleet.Composition{}
	for _, revision := range runner.Fleet.Revisions {
		revisions[revision.Name] = revision
	}
	counted := map[Need]Need{}
	for _, row := range rows {
		isRun := map[Need]bool{}
		for i, stay := range pipelineStays(row) {
			revision := revisions[stay.Revision]
			if stay.Name == row.decision.Target {
				revision = row.xr.Composition // It may have no revision yet.
			}
			for _, need := range needsOf(runner, row.xr, stay.Revision, revision) {
				isRun[need] = isRun[need] || i == 0
			}
		}
		for need, runs := range isRun {
			sum := cmp.Or(counted[need], need)
			if runs {
				sum.RunBy++
			} else {
				sum.WayBackOf++
			}
			counted[need] = sum
		}
	}
	order := []string{kindFunction, kindVersion, kindRevision}
	return slices.SortedFunc(maps.Values(counted), func(a, b Need) int {
		return cmp.Or(slices.Index(order, a.Kind)-slices.Index(order, b.Kind), cmp.Compare(a.Name, b.Name))
	})
}

// pipelineStays returns the stay that the XR's resources show, and then its ways back. A move that is only due has not happened.
func pipelineStays(row Row) []record.Stay {
	if row.xr.Composition == nil {
		return nil
	}
	if step := row.xr.Composition.PipelineStep(); step == nil || step.Name != row.Step {
		return nil
	}
	stays := row.xr.Stays(record.PipelineKey)
	if len(stays) == 0 {
		return []record.Stay{row.decision.Record.Stay}
	}
	// Going back takes an XR only to an edition on which it was healthy.
	return append(stays[:1:1], slices.DeleteFunc(stays[1:], func(s record.Stay) bool { return !s.WasHealthy || s.HasRegressed() })...)
}

// needsOf returns what a revision's steps need. The revision is nil if it is not given.
func needsOf(runner *pipeline.Runner, xr *fleet.XR, name string, revision *fleet.Composition) []Need {
	var needs []Need
	if name != "" && (revision == nil || revision.IsRevision()) {
		needs = append(needs, Need{Kind: kindRevision, Name: name})
	}
	if revision == nil {
		return needs
	}
	for _, step := range revision.HeldSteps() {
		needs = append(needs, Need{Kind: kindFunction, Name: cmp.Or(step.Package, step.FunctionRef.Name)})
		if runner.Role(revision, step) != steps.Ours {
			continue
		}
		target := runner.Choice(revision, step).Target
		versions := []string{target.Version}
		if recorded := xr.RecordedVersions(); target.Rule == decision.ByDefault && len(recorded) > 0 {
			versions = recorded // The XR may have kept an older default.
		}
		for _, version := range versions {
			needs = append(needs, Need{Kind: kindVersion, Name: version})
		}
	}
	return needs
}

func (r *Report) printNeeds(p *terminal.Printer) {
	if len(r.Needs) == 0 {
		return
	}
	p.Heading("Needed by pipelines")
	table := [][]string{{"  KIND", "NAME", "RUN BY", "WAY BACK OF"}}
	for _, need := range r.Needs {
		name := need.Name
		if need.Context != "" {
			name = need.Context + ": " + name
		}
		table = append(table, []string{"  " + need.Kind, name, strconv.Itoa(need.RunBy), strconv.Itoa(need.WayBackOf)})
	}
	p.Table(table)
}

// lacksCertificate reports whether the XR's step of kind Pipeline has said that it cannot call other Functions.
func (r Row) lacksCertificate() bool {
	reason := r.xr.At().Condition(record.PipelineKey.ConditionType()).At("reason")
	return len(pipelineStays(r)) > 0 && reason.Is(record.NoClientCertificate)
}

const noCertificate = "the function has no client certificate, so the XR would be Fatal while it waits for an edit: see deploy/runtime-config.yaml"
