package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/command/convert"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/composition"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
)

// installedName is the name that the manual gives this Function. The executable's own name would not do: in the image, and
// after a download, it is another.
const installedName = "function-versioned"

type convertCommand struct {
	Write               bool   `help:"Change the files, in place of printing them." short:"w"`
	To                  string `help:"The logic version to pin. The default is the newest that changes no XR." placeholder:"VERSION" xor:"step"`
	NameTemplates       bool   `help:"Only give names to the anonymous templates of mode: Resources. Apply that before you convert." xor:"step"`
	AddRollout          bool   `help:"Only add a last step that rolls out the whole pipeline, whichever functions it calls." xor:"step"`
	EnvironmentFunction string `default:"function-environment-configs" help:"The name of the Function that a new environment step calls." placeholder:"NAME"`

	Fleet  fleetFlags `embed:""`
	Format textOrJSON `embed:""`
}

func (*convertCommand) examples() []string {
	return []string{
		"convert composition.yaml",
		"convert --add-rollout --write composition.yaml",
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
		comparer := convert.NewComparer(s.Runner)
		converted, err := c.convert(ctx, s, comparer)
		if err != nil {
			return nil, exitUsage, err
		}
		if !c.NameTemplates && !c.AddRollout {
			if converted.Diff, err = comparer.Compare(ctx, converted.Files); err != nil {
				return nil, exitFailure, err
			}
		}
		if c.Write {
			c.write(converted.Files)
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

func (c *convertCommand) write(files []*convert.File) {
	for _, f := range files {
		if c.To == "" {
			f.RefuseIfUnproven()
		}
		f.Write()
	}
}

// versions returns the built-in versions to choose from, oldest first.
func (c *convertCommand) versions(s *session) ([]convert.Version, error) {
	if err := checkVersion(s.Dispatcher, "--to", c.To); err != nil {
		return nil, err
	}
	var versions []convert.Version
	for _, v := range s.Dispatcher.Versions() {
		if checker, ok := steps.CheckerFor(s.Dispatcher.Versions(), v.Name, inputcheck.Surroundings{}); ok && (c.To == "" || c.To == v.Name) {
			versions = append(versions, convert.Version{Name: v.Name, Checker: checker, IsAskedFor: c.To != ""})
		}
	}
	if len(versions) == 0 && !c.AddRollout {
		return nil, errors.New("convert needs the built-in logic, which this build does not have")
	}
	return versions, nil
}

func (c *convertCommand) convert(ctx context.Context, s *session, comparer *convert.Comparer) (*convert.Report, error) {
	options := convert.Options{
		Function: installedName, EnvironmentFunction: c.EnvironmentFunction, NameTemplates: c.NameTemplates,
		CallsIncumbent: comparer.CallsIncumbent, CallsUs: comparer.CallsUs,
		AddRollout: c.AddRollout, KnowsHistoryLimit: c.AddRollout && convert.KnowsHistoryLimit(s.Fleet),
	}
	if len(c.Fleet.FunctionName) > 0 {
		options.Function = c.Fleet.FunctionName[0]
	}
	if options.Function == "" || options.EnvironmentFunction == "" {
		return nil, errors.New("--function-name and --environment-function cannot be empty")
	}
	versions, err := c.versions(s)
	if err != nil {
		return nil, err
	}
	options.Choose = func(d *manifest.Document) convert.Version {
		switch {
		case c.AddRollout:
			return convert.Version{}
		case c.To != "" || c.NameTemplates:
			return versions[0]
		}
		return comparer.Newest(ctx, options, versions, d)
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
	if c.AddRollout && result.Count(convert.Changed) > 0 {
		summary.Linef("Give the new rollout its waves and window: while it is {}, only the trial holds an XR back. Apply it with no other edit.")
	}
	if c.NameTemplates && result.Count(convert.Changed) > 0 {
		summary.Linef("Apply this change by itself, and let every XR reconcile. Then run convert without --name-templates.")
	}
}
