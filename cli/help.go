package cli

import (
	"fmt"

	"github.com/alecthomas/kong"
)

// An exemplar is a command with examples, each a command line less the program's name.
type exemplar interface {
	examples() []string
}

// printHelp ends a command's help with its examples. The program's own help
// goes on with that of serve, whose flags it takes.
func printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	if err := kong.DefaultHelpPrinter(options, ctx); err != nil {
		return err
	}
	text := "\n"
	if ctx.Selected() == nil {
		serve, err := kong.Trace(ctx.Kong, []string{"serve"})
		if err != nil {
			return err
		}
		if _, err := fmt.Fprint(ctx.Stdout, text); err != nil {
			return err
		}
		for _, flag := range ctx.Model.Flags {
			flag.Hidden = true // They have just been listed.
		}
		return printHelp(options, serve)
	}
	if command, ok := ctx.Selected().Target.Addr().Interface().(exemplar); ok {
		text += "Examples:\n"
		for _, example := range command.examples() {
			text += fmt.Sprintf("  %s %s\n", ctx.Model.Name, example)
		}
	}
	_, err := fmt.Fprint(ctx.Stdout, text)
	return err
}
