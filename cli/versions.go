package cli

import (
	"context"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
)

type versionsCommand struct {
	Format textOrJSON `embed:""`
}

func (*versionsCommand) examples() []string {
	return []string{"versions", "versions --versions-dir /versions -o json"}
}

func (c *versionsCommand) run(_ context.Context, p *program) (exitStatus, error) {
	bundle, err := p.openForCommand()
	if err != nil {
		return exitUsage, err
	}
	defer bundle.close()
	var list versionList
	for _, v := range bundle.Versions() {
		listed := listedVersion{Name: v.Name, Default: v.Name == bundle.Default(), Summary: v.Summary, Changes: []listedChange{}}
		for _, change := range v.Changes {
			listed.Changes = append(listed.Changes, listedChange{Name: change.Name, Before: change.Before, After: change.After})
		}
		list.Versions = append(list.Versions, listed)
	}
	return p.print(list, c.Format.Output, exitOK)
}

type versionList struct {
	Versions []listedVersion `json:"versions"`
}

type listedVersion struct {
	Name    string         `json:"name"`
	Default bool           `json:"default"`
	Summary string         `json:"summary,omitempty"`
	Changes []listedChange `json:"changes"`
}

type listedChange struct {
	Name   string `json:"name"`
	Before string `json:"before"`
	After  string `json:"after"`
}

func (l versionList) Print(p *terminal.Printer) {
	for _, v := range l.Versions {
		title := v.Name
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
