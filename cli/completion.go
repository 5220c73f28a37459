package cli

import (
	"context"
	"fmt"
	"regexp"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"The shell: bash, zsh or fish."`
}

func (*completionCommand) examples() []string {
	return []string{"completion bash >> ~/.bashrc", "completion fish >> ~/.config/fish/config.fish"}
}

var plainName = regexp.MustCompile(`^\w[\w.-]*$`)

// run prints a script that has the shell call this program with the line so far in COMP_LINE. The shell itself completes files.
func (c *completionCommand) run(_ context.Context, p *program) (exitStatus, error) {
	if !plainName.MatchString(p.name) {
		return exitUsage, fmt.Errorf("a shell cannot complete a program named %q: rename it", p.name)
	}
	script := "complete -o default -C %[1]s %[1]s\n"
	switch c.Shell {
	case "zsh":
		script = "autoload -U +X compinit bashcompinit && compinit && bashcompinit\n" + script
	case "fish":
		script = "complete -c %[1]s -a '(env COMP_LINE=(commandline -cp) %[1]s)'\n"
	}
	if _, err := fmt.Fprintf(p.stdout, script, p.name); err != nil {
		return exitFailure, err
	}
	return exitOK, nil
}
