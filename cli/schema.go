package cli

import (
	"context"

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
	var versions []string
	for _, v := range bundle.Versions() {
		versions = append(versions, v.Name)
	}
	schema, err := jsonschema.Composition(versions)
	if err != nil {
		return exitFailure, err
	}
	return p.print(schemaReport(schema), c.Output, exitOK)
}

type schemaReport map[string]any

func (r schemaReport) Print(p *terminal.Printer) { p.JSON(r) }
