package cli

import (
	"context"
	"strings"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
)

type versionsCommand struct {
	Format textOrJSON `embed:""`
}

func (*versionsCommand) examples() []string {
	return []string{"versions", "versions --bundle bundle.yaml -o json"}
}

func (c *versionsCommand) run(_ context.Context, p *program) (exitStatus, error) {
	bundle, err := p.openForCommand()
	if err != nil {
		return exitUsage, err
	}
	defer bundle.close()
	var list versionList
	if functions := bundle.bundles.Functions(); len(functions) > 1 {
		for _, function := range functions {
			list.add(function, bundle.bundles.ByFunction[function])
		}
	} else {
		list.add("", bundle.Dispatcher)
	}
	return p.print(&list, c.Format.Output, exitOK)
}

func (l *versionList) add(function string, d *dispatch.Dispatcher) {
	for _, v := range d.Versions() {
		listed := listedVersion{Function: function, Name: v.Name, Default: v.Name == d.Default(), Summary: v.Summary, Changes: []listedChange{}}
		for _, change := range v.Changes {
			listed.Changes = append(listed.Changes, listedChange{Name: change.Name, Before: change.Before, After: change.After})
		}
		l.Versions = append(l.Versions, listed)
	}
}

type versionList struct {
	Versions []listedVersion `json:"versions"`
}

type listedVersion struct {
	Function string         `json:"function,omitempty"` // Set if there are several Bundles.
	Name     string         `json:"name"`
	Default  bool           `json:"default"`
	Summary  string         `json:"summary,omitempty"`
	Changes  []listedChange `json:"changes"`
}

type listedChange struct {
	Name   string `json:"name"`
	Before string `json:"before"`
	After  string `json:"after"`
}

func (l *versionList) Print(p *terminal.Printer) {
	for _, v := range l.Versions {
		title := strings.TrimSpace(v.Function + " " + v.Name)
		if v.Default {
			title += " (default)"
		}
		if v.Summary != "" {
			title += ": " + v.Summary
		}
		p.Styledf(terminal.Bold, "%s", title)
		for _, change := range v.Changes {
			p.Linef("  %s", change.Name)
			p.Linef("    before: %s", change.Before)
			p.Linef("    after:  %s", change.After)
		}
	}
}
