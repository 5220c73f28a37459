package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/function-versioned/function-versioned/internal/command/jsonschema"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
)

type schemaCommand struct {
	Output string `default:"json" enum:"json" help:"Output format: only json." short:"o"`
}

func (*schemaCommand) examples() []string { return []string{"schema > composition.schema.json"} }

func (c *schemaCommand) run(_ context.Context, p *program) (exitStatus, error) {
	bundle, err := p.openForCommand()
	if err != nil {
		return exitUsage, err
	}
	defer bundle.close()
	versions := cmp.Or(bundle.bundles.BuiltIn, bundle.Dispatcher).Bundle().Versions()
	for _, function := range bundle.bundles.Functions() {
		for _, name := range bundle.bundles.ByFunction[function].Bundle().Versions() {
			if !slices.Contains(versions, name) {
				versions = append(slices.Clip(versions), name)
			}
		}
	}
	schema, err := jsonschema.Build(versions)
	if err != nil {
		return exitFailure, err
	}
	return p.print(schemaReport(schema), c.Output, exitOK)
}

type schemaReport map[string]any

func (r schemaReport) Print(p *terminal.Printer) { p.JSON(r) }
