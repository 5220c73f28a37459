package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/function-versioned/function-versioned/internal/command/compare"
	"github.com/function-versioned/function-versioned/internal/command/diff"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
)

type ignoreFlag struct {
	Paths []compare.Ignore `help:"Ignore differences at or below a path, which may hold *. Repeatable." name:"ignore" placeholder:"PATH" sep:"none"`
}

type diffCommand struct {
	Fleet         fleetFlags `embed:""`
	To            string     `help:"The version to compare with what each XR runs." placeholder:"VERSION"`
	ToComposition string     `help:"Edited Compositions or other objects, or a revision, to preview as if applied." placeholder:"FILE" xor:"edit"`
	ToState       []string   `help:"A whole new state of the files. What it lacks is deleted. Repeatable." placeholder:"FILE" sep:"none" xor:"edit"`
	Ignore        ignoreFlag `embed:""`
	Live          bool       `help:"Exit with 3 also if live objects would change in a way that both runs agree on."`
	Verbose       bool       `help:"Show every value and name every XR, in place of a few samples."`
	Output        string     `default:"text" enum:"text,json,markdown" help:"Output format: text, json, or markdown for a pull request." short:"o"`
}

func (*diffCommand) examples() []string {
	return []string{
		"diff fleet.yaml --to v2", "diff fleet.yaml --to-composition edited.yaml --ignore metadata.labels", "diff ../main/apis --to-state apis",
	}
}

func (c *diffCommand) run(ctx context.Context, p *program) (exitStatus, error) {
	if c.To == "" && !c.hasEdit() {
		return exitUsage, errors.New("diff needs --to VERSION, --to-composition FILE or --to-state FILE")
	}
	t := task{fleetFlags: c.Fleet, output: c.Output, edited: c.ToComposition, state: c.ToState}
	t.do = func(s *session) (report, exitStatus, error) {
		xrs, proposal, err := c.propose(s)
		defer s.noteRun(xrs)
		if err != nil {
			return nil, exitUsage, err
		}
		result, err := diff.Fleet(ctx, s.Runner, xrs, proposal)
		if err != nil {
			return nil, exitFailure, err
		}
		if result.Assumed.Count > 0 {
			s.notes = append(s.notes, terminal.Few(result.Assumed.XRs)+
				": no composed resources were found, so those that are composed today count as existing")
		}
		for _, file := range s.notRendered {
			result.NotCompared = append(result.NotCompared, file+" is edited, but it is for Helm or Kustomize: compare what that renders")
		}
		differs := result.XRs.Changed > 0 || (c.Live && len(result.Live) > 0)
		return c.format(result), statusOf(result.XRs.Failing+result.XRs.Blocked+len(result.NotCompared) > 0, differs), nil
	}
	return p.perform(ctx, t)
}

func (c *diffCommand) hasEdit() bool { return c.ToComposition != "" || len(c.ToState) > 0 }

func (c *diffCommand) format(result *diff.Report) report {
	result.Verbose = c.Verbose
	if c.Output == "markdown" {
		return diff.Comment{Report: result}
	}
	return result
}

// propose returns the XRs to compare and what to compare them with. An edit may
// add this function to a pipeline, so all XRs are compared with it.
func (c *diffCommand) propose(s *session) ([]*fleet.XR, diff.Proposal, error) {
	proposal := diff.Proposal{Version: c.To, Ignore: c.Ignore.Paths}
	if err := s.checkVersion("--to", c.To); err != nil {
		return nil, proposal, err
	}
	if !c.hasEdit() {
		xrs, err := s.ourXRs()
		return xrs, proposal, err
	}
	newEdit := s.Fleet.Edit
	if len(c.ToState) > 0 {
		newEdit = s.Fleet.Replace
	}
	edit, err := newEdit(s.edited, s.At)
	if err != nil {
		return nil, proposal, err
	}
	createsTheFirst := len(edit.NewXRs) > 0 && (len(c.ToState) > 0 || len(s.Fleet.Compositions) > 0)
	if err := s.checkXRs(); err != nil && !createsTheFirst {
		return nil, proposal, err
	}
	for _, composition := range edit.Compositions {
		s.noteSteps("the edited "+composition.String(), composition)
	}
	if edit.IsEmpty() {
		return nil, proposal, fmt.Errorf("%s holds no edit of a Composition that an XR is on, nor of any other object", c.ToComposition)
	}
	proposal.Edit = edit
	return slices.Concat(s.Fleet.XRs, edit.NewXRs), proposal, nil
}
