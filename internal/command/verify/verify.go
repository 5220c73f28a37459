// Package verify records each version's answer for each XR in a snapshot, and later checks that the answers are still the same.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/function-versioned/function-versioned/internal/command/compare"
	"github.com/function-versioned/function-versioned/internal/command/diff"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
)

// pauseBetweenRuns separates the two runs of a recording. It is long enough for a timestamp in whole seconds to differ.
const pauseBetweenRuns = time.Second

// A Verifier compares the answers of this build's versions with the snapshots in a folder.
type Verifier struct {
	Runner *pipeline.Runner
	Dir    string
	Record bool // Add the snapshots that are missing.
	Ignore []compare.Ignore
}

// A check compares the answer of one version for one XR with its snapshot.
type check struct {
	diff.Entry
	version string
	path    string

	unrecorded  *snapshot // The answer, if there was no snapshot to compare it with.
	hadSnapshot bool
	recorded    bool  // Whether this run wrote the snapshot.
	fileErr     error // Why the snapshot could not be read or written.
}

// Verify runs every version on every XR. It returns an error if snapshots cannot be read or written, or if ctx ends.
func (v Verifier) Verify(ctx context.Context, xrs []*fleet.XR) (*Report, error) {
	existing, err := listSnapshots(v.Dir)
	if err != nil {
		return nil, err
	}
	var checks []*check
	for _, version := range v.Runner.Versions() {
		ofVersion, err := v.checkVersion(ctx, version.Name, xrs)
		if err != nil {
			return nil, err
		}
		checks = append(checks, ofVersion...)
	}
	refuseIfAlwaysFatal(checks)
	if err := fileErrors(checks); err != nil {
		return nil, err
	}
	if v.Record {
		if err := v.record(ctx, checks); err != nil {
			return nil, err
		}
	}
	return v.report(checks, existing), fileErrors(checks)
}

func fileErrors(checks []*check) error {
	var errs []error
	for _, c := range checks {
		errs = append(errs, c.fileErr)
	}
	return errors.Join(errs...)
}

// checkVersion checks one version on the XRs, and on the nested XRs that they would compose but that do not exist.
func (v Verifier) checkVersion(ctx context.Context, version string, xrs []*fleet.XR) ([]*check, error) {
	isGiven := make(map[*fleet.XR]bool, len(xrs))
	for _, xr := range xrs {
		isGiven[xr] = true
	}
	checkXR := func(xr *fleet.XR) (*check, *pipeline.Outcome) {
		c := &check{Entry: diff.Entry{XR: xr}, version: version, path: pathOf(v.Dir, version, xr.Ref())}
		return c, v.compare(ctx, c)
	}
	same := func(xr *fleet.XR) *fleet.XR { return xr }
	checks, err := pipeline.Walk[*fleet.XR, *check]{
		Start: same,
		XR:    same,
		Visit: func(xr *fleet.XR) (c *check, nested []*fleet.XR) {
			var outcome *pipeline.Outcome
			if (isGiven[xr] || (xr.Original == nil && v.Runner.IsOurs(xr))) && v.Runner.MayRun(xr, version) {
				c, outcome = checkXR(xr)
			}
			// A nested XR that exists is checked as it is, so that its snapshot does not depend on its parent.
			for _, child := range v.Runner.Nested(xr, outcome, pipeline.Change{}).All() {
				nested = append(nested, cmp.Or(child.Original, child))
			}
			return c, nested
		},
		Fail: func(xr *fleet.XR, err error) *check {
			c, _ := checkXR(xr)
			c.Notes = append(c.Notes, "its nested XRs are not checked: "+err.Error())
			return c
		},
	}.Each(ctx, v.Runner, xrs)
	return slices.DeleteFunc(checks, func(c *check) bool { return c == nil }), err
}

// refuseIfAlwaysFatal keeps an XR from being recorded if no version has an answer for it. A version may rightly be Fatal for an
// input that was written for another. But if every version is, something is wrong with the XR, and snapshots would prove nothing.
func refuseIfAlwaysFatal(checks []*check) {
	isFatal := func(c *check) bool { return c.unrecorded != nil && c.unrecorded.Fatal != "" }
	hasAnswer := map[fleet.Ref]bool{}
	for _, c := range checks {
		if c.Err == nil && !isFatal(c) {
			hasAnswer[c.XR.Ref()] = true
		}
	}
	for _, c := range checks {
		if isFatal(c) && !hasAnswer[c.XR.Ref()] {
			c.Err, c.unrecorded = fmt.Errorf("no version has an answer to record: %s", c.unrecorded.Fatal), nil
		}
	}
}

// compare fills in a check. It returns the outcome of the XR's pipeline, or nil if that was not run.
func (v Verifier) compare(ctx context.Context, c *check) *pipeline.Outcome {
	var recorded, now *snapshot
	if recorded, c.fileErr = load(c.path); c.fileErr != nil {
		return nil
	}
	c.hadSnapshot = recorded != nil
	var outcome *pipeline.Outcome
	switch now, outcome, c.Err = v.answer(ctx, c, recorded); {
	case c.Err != nil:
	case recorded == nil:
		c.unrecorded = now
	default:
		c.Changes = changesBetween(recorded, now, v.Ignore)
	}
	return outcome
}

// answer runs the check's version on its XR, and returns the result as a snapshot. Recorded is the snapshot that it
// will be compared with, or nil if it is to be recorded.
func (v Verifier) answer(ctx context.Context, c *check, recorded *snapshot) (*snapshot, *pipeline.Outcome, error) {
	if c.XR.Err != nil {
		return nil, nil, c.XR.Err
	}
	if err := v.Runner.CheckRunnable(c.XR.Composition); err != nil {
		return nil, nil, err
	}
	s := &snapshot{Format: currentFormat, Version: c.version, XR: c.XR.Ref()}
	outcome := v.Runner.Run(ctx, c.XR, pipeline.Options{Version: c.version, AsAnswered: true})
	// The dispatcher turns a dead process, a panic or a timeout into a Fatal result, but that is not the version's answer.
	if recorded == nil && slices.ContainsFunc(outcome.Reports, func(r pipeline.StepReport) bool { return r.Failure != nil }) {
		return nil, nil, fmt.Errorf("there is no answer to record: %w", outcome.Err)
	}
	if _, isFatal := errors.AsType[*pipeline.FatalError](outcome.Err); isFatal {
		s.Fatal = outcome.Err.Error()
	} else if outcome.Err != nil {
		return nil, nil, outcome.Err
	} else {
		s.Answer = compare.Of(outcome)[0]
	}
	return s, outcome, nil
}

func changesBetween(recorded, now *snapshot, ignore []compare.Ignore) []compare.Change {
	switch {
	case recorded.Answer != nil && now.Answer != nil:
		return compare.Compare(recorded.Answer, now.Answer, ignore)
	case recorded.Answer != nil:
		return []compare.Change{{Type: compare.FieldAdded, Path: "fatal", After: now.Fatal}}
	case now.Answer != nil:
		return []compare.Change{{Type: compare.FieldRemoved, Path: "fatal", Before: recorded.Fatal}}
	}
	return nil
}

// record writes the missing snapshots. It first runs each version again, to find fields that differ from run to run.
func (v Verifier) record(ctx context.Context, checks []*check) error {
	var xrs []*fleet.XR
	pending := map[*fleet.XR][]*check{}
	for _, c := range checks {
		if c.unrecorded == nil {
			continue
		}
		if pending[c.XR] == nil {
			xrs = append(xrs, c.XR)
		}
		pending[c.XR] = append(pending[c.XR], c)
	}
	if len(xrs) == 0 {
		return nil
	}
	select {
	case <-ctx.Done():
	case <-time.After(pauseBetweenRuns):
	}
	_, err := pipeline.Each(ctx, v.Runner, xrs, func(xr *fleet.XR) struct{} {
		for _, c := range pending[xr] {
			v.recordOne(ctx, c)
		}
		return struct{}{}
	})
	return err
}

func (v Verifier) recordOne(ctx context.Context, c *check) {
	first := c.unrecorded
	var second *snapshot
	if second, _, c.Err = v.answer(ctx, c, nil); c.Err != nil || ctx.Err() != nil {
		return
	}
	for _, change := range changesBetween(first, second, v.Ignore) {
		if change.Path == "" || (first.Fatal == "") != (second.Fatal == "") {
			c.Err, c.Notes = errors.New("two runs disagree on which resources there are, so nothing is recorded"), nil
			return
		}
		note := fmt.Sprintf("%[1]s of %[2]s differs between two runs: verify with --ignore '%[1]s'", change.Path, change.Subject())
		c.Notes = append(c.Notes, note)
	}
	content, err := first.encode()
	if err != nil {
		c.Err, c.Notes = fmt.Errorf("cannot record the answer: %w", err), nil
		return
	}
	if first.Fatal != "" {
		c.Notes = append(c.Notes, "what is recorded is that "+first.Fatal)
	}
	c.fileErr = create(c.path, content)
	c.recorded = c.fileErr == nil
}
