// Package cli turns a bundle of logic versions into a program. With no command
// the program serves the bundle to Crossplane. Its commands (render, diff,
// status, lint, verify and versions) run the same dispatcher on files, so a
// preview cannot disagree with the server.
//
// The commands work for any function and any input type. Only the built-in
// logic can also have its input checked by lint and its patches traced by
// "render --explain".
package cli

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/crossplane/function-sdk-go/logging"

	"github.com/function-versioned/function-versioned/dispatch"
)

// Settings are the values from the command line that a bundle needs.
type Settings struct {
	// Log is verbose with --debug. Without that flag, it is silent in every command but the server.
	Log logging.Logger
	// TTL is how long Crossplane may keep an answer, from --ttl.
	TTL time.Duration
}

// A Bundle builds the dispatcher to serve or to run a command with. It is called
// at most once, after the flags are parsed, and not at all under --versions-dir.
type Bundle func(Settings) (*dispatch.Dispatcher, error)

// An Option configures Main.
type Option func(*program)

// WithName names the program in its help and messages. The commands also assume
// that a Function with this name is this program. The default is
// the name of the executable.
func WithName(name string) Option { return func(p *program) { p.name = name } }

// WithArgs sets the command line, without the program's name. The default is
// os.Args[1:].
func WithArgs(args ...string) Option { return func(p *program) { p.args = args } }

// Main runs the program. It returns if all went well, and otherwise exits: with
// 1 for a Fatal result, a finding or a server that fails, 2 for bad usage or
// unreadable input, and 3 for differences.
//
// On SIGTERM or SIGINT the server finishes its calls in flight and Main returns.
// A second signal ends the process at once.
func Main(bundle Bundle, opts ...Option) {
	p := &program{
		bundle: bundle,
		name:   filepath.Base(os.Args[0]),
		args:   os.Args[1:],
		stdin:  os.Stdin,
		stdout: os.Stdout,
		stderr: os.Stderr,
	}
	for _, opt := range opts {
		opt(p)
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	context.AfterFunc(ctx, stop)
	status := p.run(ctx)
	stop()
	if status != exitOK {
		os.Exit(int(status))
	}
}
