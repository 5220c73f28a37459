package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"

	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
)

// An exitStatus is the same for every command.
type exitStatus int

const (
	exitOK          exitStatus = 0
	exitFailure     exitStatus = 1 // A Fatal result or a finding.
	exitUsage       exitStatus = 2 // Bad usage, or input that cannot be read.
	exitDifferences exitStatus = 3
)

// A program is one run of the command line.
type program struct {
	bundle         Bundle
	name           string
	args           []string
	stdin          io.Reader
	stdout, stderr io.Writer

	bundleFlags bundleFlags
}

// A command returns its exit status, and any error that it has not already printed.
type command interface {
	run(ctx context.Context, p *program) (exitStatus, error)
}

type commandLine struct {
	Bundle  bundleFlags      `embed:""`
	Version kong.VersionFlag `help:"Print the version of this program."`

	Serve      serveCommand      `cmd:"" default:"withargs" help:"Serve the function to Crossplane. This is the default command."`
	Render     renderCommand     `cmd:"" help:"Show what each XR composes, and why."`
	Diff       diffCommand       `cmd:"" help:"Show what another version or an edited Composition would change."`
	Status     statusCommand     `cmd:"" help:"Show how far each rollout has got, and which XRs need attention."`
	History    historyCommand    `cmd:"" help:"List the editions of a Composition, or the moves of an XR."`
	Pause      pauseCommand      `cmd:"" help:"Stop a rollout on a cluster from moving more XRs."`
	Resume     resumeCommand     `cmd:"" help:"Undo a pause or an abort."`
	Abort      abortCommand      `cmd:"" help:"Pause a rollout, and take back the XRs that it may have hurt."`
	Lint       lintCommand       `cmd:"" help:"Find the mistakes in Compositions."`
	Verify     verifyCommand     `cmd:"" help:"Check that each version still gives its recorded answers."`
	Test       testCommand       `cmd:"" help:"Run CompositionTests, which assert what an XR composes."`
	Convert    convertCommand    `cmd:"" help:"Rewrite Compositions for this function, from mode: Resources or function-patch-and-transform."`
	Package    packageCommand    `cmd:"" help:"Build the Crossplane package of this program, or of a Bundle of releases, and push it."`
	Schema     schemaCommand     `cmd:"" help:"Print the JSON Schema of a Composition, a test and a Bundle, for an editor."`
	Completion completionCommand `cmd:"" help:"Print a script that makes a shell complete commands and flags."`
	Versions   versionsCommand   `cmd:"" help:"List the logic versions in this build, and the changes in each."`
}

func (p *program) run(ctx context.Context) exitStatus {
	selected, err := p.parse()
	if err != nil {
		p.printError(fmt.Errorf("%w (see %s --help)", err, p.name))
		return exitUsage
	}
	if selected == nil {
		return exitOK
	}
	status, err := selected.run(ctx, p)
	if errors.Is(err, context.Canceled) {
		status, err = exitFailure, errors.New("interrupted")
	}
	if err != nil {
		p.printError(err)
	}
	return status
}

// parse returns no command if it has answered --help, --version or a shell's request for completions.
func (p *program) parse() (command, error) {
	var line commandLine
	answered := false
	parser, err := kong.New(&line,
		kong.Name(p.name),
		kong.Description("A Crossplane composition function that holds every version of its logic, and chooses one for each XR."),
		kong.Vars{"version": p.name + " " + release()},
		kong.Writers(p.stdout, p.stderr),
		kong.Exit(func(int) { answered = true }),
		kong.Help(printHelp),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	)
	if err != nil {
		return nil, err
	}
	if kongplete.Complete(parser); answered {
		return nil, nil
	}
	parsed, err := parser.Parse(p.args)
	if answered {
		return nil, nil
	}
	if err != nil {
		return nil, cmp.Or(p.unknownCommand(parser), err)
	}
	p.bundleFlags = line.Bundle
	selected, _ := parsed.Selected().Target.Addr().Interface().(command)
	return selected, nil
}

// unknownCommand explains a misspelt command, which kong would report as an unknown argument of serve.
func (p *program) unknownCommand(parser *kong.Kong) error {
	var names []string
	for _, command := range parser.Model.Children {
		names = append(names, command.Name)
	}
	if len(p.args) == 0 || strings.HasPrefix(p.args[0], "-") || slices.Contains(names, p.args[0]) {
		return nil
	}
	if nearest := problem.Nearest(p.args[0], names); nearest != "" {
		return fmt.Errorf("there is no command %q: did you mean %q?", p.args[0], nearest)
	}
	return fmt.Errorf("there is no command %q", p.args[0])
}

// release returns the module version that the Go toolchain stamped on the build.
func release() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(unknown)"
}

// printError gives each of several joined errors a line of its own.
func (p *program) printError(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range joined.Unwrap() {
			p.printError(err)
		}
		return
	}
	terminal.NewPrinter(p.stderr).Styledf(terminal.Red, "error: %v", err)
}

func (p *program) printWarnings(warnings []string) {
	stderr := terminal.NewPrinter(p.stderr)
	for _, warning := range warnings {
		stderr.Styledf(terminal.Yellow, "warning: %s", warning)
	}
}

// A report is a command's result. Its JSON form is what -o json prints.
type report interface {
	Print(p *terminal.Printer)
}

func (p *program) print(r report, format string, status exitStatus) (exitStatus, error) {
	stdout := terminal.NewPrinter(p.stdout)
	if format == "json" {
		stdout.JSON(r)
	} else {
		r.Print(stdout)
	}
	if err := stdout.Err(); err != nil {
		return exitFailure, fmt.Errorf("cannot write the result: %w", err)
	}
	return status, nil
}

// statusOf prefers the status for a failure to that for differences, because after a failure the list of differences is incomplete.
func statusOf(failed, differs bool) exitStatus {
	switch {
	case failed:
		return exitFailure
	case differs:
		return exitDifferences
	}
	return exitOK
}
