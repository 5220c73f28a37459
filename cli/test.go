package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/command/compositiontest"
	"github.com/function-versioned/function-versioned/internal/command/lint"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
)

type testCommand struct {
	Paths        []string `arg:"" help:"Files with CompositionTests, or folders to search for them." name:"path"`
	Flags        runFlags `embed:""`
	LogicVersion string   `help:"Run this version, whatever the Compositions say." placeholder:"VERSION"`
	Coverage     bool     `help:"Name the templates and patches that no test reached."`
	Output       string   `default:"text" enum:"text,json,junit,github" help:"Output format: text, json, junit, or github for workflow annotations." short:"o"`
}

func (*testCommand) examples() []string {
	return []string{"test tests/ --coverage", "test . --function function-go-templating=bin/function-go-templating -o junit"}
}

func (c *testCommand) run(ctx context.Context, p *program) (exitStatus, error) {
	bundle, err := p.openForCommand()
	if err != nil {
		return exitUsage, err
	}
	defer bundle.close()
	progress := terminal.StartProgress(p.stderr, "Testing")
	s := p.newSession(bundle, c.Flags, progress)
	defer s.disconnect()
	result, err := c.runTests(ctx, s, manifest.NewReader(p.stdin))
	progress.Stop()
	p.printWarnings(s.notes)
	if err != nil {
		if c.Output == "github" {
			lint.AnnotationsOf(err).Print(terminal.NewPrinter(p.stdout))
		}
		return exitUsage, err
	}
	p.printWarnings(result.Warnings)
	if result.Invalid > 0 {
		status, err := p.print(c.format(result), c.Output, exitUsage)
		return status, errors.Join(err, result.Mistakes())
	}
	return p.print(c.format(result), c.Output, statusOf(result.Failed > 0, false))
}

func (c *testCommand) runTests(ctx context.Context, s *session, reader *manifest.Reader) (_ *compositiontest.Report, err error) {
	if c.Flags.Timeout <= 0 {
		return nil, errors.New("--timeout must be more than 0s")
	}
	if reader.Excluded, err = manifest.NewGlobs(c.Flags.Exclude); err != nil {
		return nil, fmt.Errorf("--exclude: %w", err)
	}
	if err := errors.Join(s.connect(c.Flags.Function), s.readEnvironment(c.Flags.Environment, reader), c.checkVersion(s)); err != nil {
		return nil, err
	}
	functions, err := s.readFunctions(c.Flags.Functions, reader)
	if err != nil {
		return nil, err
	}
	documents, err := reader.Read(notExcluded(c.Paths, reader)...)
	for _, file := range reader.PassedOver {
		if slices.Contains(file.Kinds, v1beta1.CompositionTestKind) {
			err = errors.Join(err, file.Err) // A test that is not run would look like one that passes.
		}
	}
	if s.notePassedOver(reader); err != nil {
		return nil, err
	}
	suite := compositiontest.Suite{NewRunner: s.runnerFor, Functions: functions, Version: c.LogicVersion, Coverage: c.Coverage, Progress: s.Progress}
	return suite.Run(ctx, documents)
}

// checkVersion accepts the version of any function, since each test has a fleet of its own.
func (c *testCommand) checkVersion(s *session) error {
	for _, d := range append(slices.Collect(maps.Values(s.Bundles.ByFunction)), s.Bundles.BuiltIn) {
		if d != nil && checkVersion(d, "", c.LogicVersion) == nil {
			return nil
		}
	}
	return checkVersion(s.Dispatcher, "--logic-version", c.LogicVersion)
}

func (c *testCommand) format(result *compositiontest.Report) report {
	switch c.Output {
	case "junit":
		return compositiontest.JUnit{Report: result}
	case "github":
		return compositiontest.GitHub{Report: result}
	}
	return result
}

// runnerFor returns a Runner like the session's, for another fleet.
func (s *session) runnerFor(f *fleet.Fleet) *pipeline.Runner {
	return &pipeline.Runner{
		Resolver: &steps.Resolver{
			Dispatcher: s.Dispatcher, Bundles: s.Bundles, Fleet: f, Names: s.Names, Remotes: s.Remotes, Fallbacks: s.Fallbacks, Skip: s.Skip,
		},
		Clients: s.Clients, At: s.At, Timeout: s.Timeout, Environment: s.Environment, Progress: s.Progress,
	}
}
