package cli

import (
	"fmt"

	"github.com/alecthomas/kong"
)

// A commandWithExamples has example command lines for its help. They leave out the program's name.
type commandWithExamples interface {
	examples() []string
}

// printHelp ends a command's help with its examples. The program's own help is followed
// by that of serve, because serve is the default command.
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
	if command, ok := ctx.Selected().Target.Addr().Interface().(commandWithExamples); ok {
		text += "Examples:\n"
		for _, example := range command.examples() {
			text += fmt.Sprintf("  %s %s\n", ctx.Model.Name, example)
		}
	}
	_, err := fmt.Fprint(ctx.Stdout, text)
	return err
}
