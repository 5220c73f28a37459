package compositiontest

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
)

// ErrNoTests is returned if the documents hold no test.
var ErrNoTests = errors.New("the files hold no CompositionTest")

// A Suite says how tests are run.
type Suite struct {
	// NewRunner returns a Runner of its own for a fleet.
	NewRunner func(*fleet.Fleet) *pipeline.Runner
	// Functions are the documents of a functions.yaml. They help to tell who runs a step.
	Functions []*manifest.Document
	// Version, unless it is empty, is run by each of our steps.
	Version  string
	Coverage bool
	Progress pipeline.Progress

	files    files
	setups   onceEach[setupKey, *pipeline.Runner]
	coverage coverage
}

// Tests that have the same setupKey share a Runner, so their Composition is parsed and checked only once.
type setupKey struct {
	composition, xrd sourceKey
	timeoutSeconds   int32
}

// A sourceKey identifies an object in a file by its place, and an inline one by its content.
type sourceKey struct {
	document *manifest.Document
	digest   [sha256.Size]byte
}

func (s source) key() sourceKey {
	if s.inline == nil {
		return sourceKey{document: s.Document}
	}
	return sourceKey{digest: sha256.Sum256(s.At().AppendCanonical(nil))}
}

// Run runs the tests among some documents, on all cores, and reports them in order.
func (s *Suite) Run(ctx context.Context, documents []*manifest.Document) (*Report, error) {
	tests, otherKinds := findTests(documents, map[manifest.Position]bool{})
	if len(tests) == 0 {
		return nil, ErrNoTests
	}
	s.Progress.Expect(len(tests))
	results := make([]Result, len(tests))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(tests) && ctx.Err() == nil; i++ {
		workers.Go(func() error {
			results[i] = s.run(ctx, load(tests[i], &s.files))
			s.Progress.Step()
			return nil
		})
	}
	if err := errors.Join(workers.Wait(), ctx.Err()); err != nil {
		return nil, ctx.Err()
	}
	report := newReport(results)
	report.Warnings = warnings(tests, otherKinds)
	if s.Coverage {
		report.Coverage = s.coverage.report()
	}
	return report, nil
}

func warnings(tests, otherKinds []*manifest.Document) (all []string) {
	var validating []string
	for _, d := range tests {
		if d.At("spec", "validate").Decode() == true {
			validating = append(validating, d.Name)
		}
	}
	if len(validating) > 0 {
		all = append(all, terminal.Few(validating)+": spec.validate is ignored, as test checks no schema: give the CRDs to lint")
	}
	for _, d := range otherKinds {
		all = append(all, fmt.Sprintf("%s: %s is not run: only a CompositionTest is", d.Locate(nil), d))
	}
	return all
}

func (s *Suite) run(ctx context.Context, t *test) Result {
	result := Result{Name: t.name(), Position: t.document.Locate(nil), Outcome: Invalid}
	for _, mistake := range t.mistakes {
		result.Failures = append(result.Failures, t.failure(mistake.Path, "%s", mistake))
	}
	if len(t.mistakes) > 0 {
		return result
	}
	runner, err := s.setups.get(setupKey{t.composition.key(), t.xrd.key(), t.spec.TimeoutSeconds}, func() (*pipeline.Runner, error) {
		return s.setUp(t)
	})
	var own *fleet.Fleet
	if err == nil {
		own, err = runner.Fleet.With(t.given)
	}
	if err != nil {
		result.Failures = []Failure{t.failure(nil, "%v", err)}
		return result
	}
	xr := own.XRs[0]
	result.Outcome = Failed
	if err := runner.CheckRunnable(xr.Composition); err != nil {
		result.Failures = []Failure{t.failure(nil, "%v", err)}
		return result
	}
	outcome := runner.Run(ctx, xr, pipeline.Options{Context: t.context, Version: s.Version, Trace: s.Coverage})
	if s.Coverage {
		s.coverage.add(runner, xr.Composition, outcome)
	}
	if result.Failures = t.assert(xr, outcome); len(result.Failures) == 0 {
		result.Outcome = Passed
	} else {
		result.Notes = notesOn(runner, xr, outcome)
	}
	return result
}

func (s *Suite) setUp(t *test) (*pipeline.Runner, error) {
	var documents []*manifest.Document
	for _, source := range []source{t.composition, t.xrd} {
		if source.inline != nil {
			documents = append(documents, t.document.Below(source.inline))
		} else if source.Document != nil {
			documents = append(documents, source.Document)
		}
	}
	shared, err := fleet.New(append(documents, s.Functions...))
	if err != nil {
		return nil, err
	}
	runner := s.NewRunner(shared)
	if t.spec.TimeoutSeconds > 0 {
		runner.Timeout = time.Duration(t.spec.TimeoutSeconds) * time.Second
	}
	return runner, nil
}

// notesOn returns what may explain a failure, such as a resource that a step holds back.
func notesOn(runner *pipeline.Runner, xr *fleet.XR, outcome *pipeline.Outcome) []string {
	notes := slices.Concat(runner.Notes(xr.Composition), xr.Notes, outcome.Notes)
	for _, result := range outcome.Results {
		notes = append(notes, fmt.Sprintf("step %q: %s", result.Step, result.Message))
	}
	return notes
}
