package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/command/convert"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/composition"
)

// installedName is the name that the manual gives this Function. The executable's own name would not do: in the image, and
// after a download, it is another.
const installedName = "function-versioned"

type convertCommand struct {
	Write               bool   `help:"Change the files, in place of printing them." short:"w"`
	To                  string `help:"The logic version to pin. The default is v1." placeholder:"VERSION" xor:"step"`
	NameTemplates       bool   `help:"Only give names to the anonymous templates of mode: Resources. Apply that before you convert." xor:"step"`
	EnvironmentFunction string `default:"function-environment-configs" help:"The name of the Function that a new environment step calls." placeholder:"NAME"`

	Fleet  fleetFlags `embed:""`
	Format textOrJSON `embed:""`
}

func (*convertCommand) examples() []string {
	return []string{
		"convert composition.yaml",
		"convert --name-templates --write compositions/",
		"convert --write compositions/ --cluster --function-name my-org-function-versioned",
	}
}

func (c *convertCommand) run(ctx context.Context, p *program) (exitStatus, error) {
	if c.Write && slices.Contains(c.Fleet.Files, "-") {
		return exitUsage, errors.New("--write cannot change standard input: give files, or leave --write out")
	}
	var result *convert.Report
	t := task{fleetFlags: c.Fleet, output: c.Format.Output, keepFiles: true}
	t.do = func(s *session) (report, exitStatus, error) {
		converted, err := c.convert(s)
		if err != nil {
			return nil, exitUsage, err
		}
		if !c.NameTemplates {
			if converted.Diff, err = convert.Compare(ctx, s.Runner, converted.Files, c.version()); err != nil {
				return nil, exitFailure, err
			}
		}
		if c.Write {
			for _, f := range converted.Files {
				f.Write()
			}
		}
		result = converted
		failed, differs := result.Count(convert.Refused) > 0, false
		if d := result.Diff; d != nil {
			failed, differs = failed || d.XRs.Failing > 0, d.XRs.Changed > 0
		}
		return result, statusOf(failed, differs), nil
	}
	status, err := p.perform(ctx, t)
	if result != nil {
		c.explain(p, result)
	}
	return status, err
}

func (c *convertCommand) version() string { return cmp.Or(c.To, convert.DefaultVersion) }

func (c *convertCommand) convert(s *session) (*convert.Report, error) {
	options := convert.Options{
		Version: c.version(), Function: installedName, EnvironmentFunction: c.EnvironmentFunction, NameTemplates: c.NameTemplates,
	}
	if len(c.Fleet.FunctionName) > 0 {
		options.Function = c.Fleet.FunctionName[0]
	}
	if options.Function == "" || options.EnvironmentFunction == "" {
		return nil, errors.New("--function-name and --environment-function cannot be empty")
	}
	if err := checkVersion(s.Dispatcher, "--to", c.To); err != nil {
		return nil, err
	}
	for _, v := range s.Dispatcher.Versions() {
		if v.Name == options.Version {
			options.Checker, _ = v.Function.(inputcheck.Checker)
		}
	}
	if options.Checker == nil {
		return nil, fmt.Errorf("convert needs the built-in logic, and this build has no built-in version %q", options.Version)
	}
	result := &convert.Report{}
	for _, file := range s.files {
		if slices.ContainsFunc(file.Documents, composition.Is) {
			result.Files = append(result.Files, options.File(file.Name, file.Content))
		}
	}
	if len(result.Files) == 0 {
		return nil, errors.New("the files hold no Composition")
	}
	return result, nil
}

// explain keeps standard output for the converted text, unless that went to the files.
func (c *convertCommand) explain(p *program, result *convert.Report) {
	stderr := terminal.NewPrinter(p.stderr)
	result.PrintMessages(stderr)
	if c.Format.Output == "json" {
		return
	}
	summary := stderr
	if c.Write {
		summary = terminal.NewPrinter(p.stdout)
	}
	result.PrintSummary(summary)
	if c.NameTemplates && result.Count(convert.Changed) > 0 {
		summary.Linef("Apply this change by itself, and let every XR reconcile. Then run convert without --name-templates.")
	}
}
