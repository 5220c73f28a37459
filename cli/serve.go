package cli

import (
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/crossplane/function-sdk-go/logging"

	"github.com/function-versioned/function-versioned/internal/server"
)

// heapFloor is allocated and never touched. Without it the live heap is so small
// that the garbage collector would run every few calls. Raising GOGC instead would
// multiply the memory that a full cache takes.
const heapFloor = 8 << 20

type serveCommand struct {
	Server server.Options `embed:""`
	TTL    time.Duration  `default:"1m" help:"How long Crossplane may keep an answer before it calls again."`
}

func (*serveCommand) examples() []string { return []string{"--insecure --address 127.0.0.1:9443"} }

func (c *serveCommand) run(ctx context.Context, p *program) (exitStatus, error) {
	log, err := logging.NewLogger(p.bundleFlags.Debug)
	if err != nil {
		return exitFailure, err
	}
	if len(p.bundleFlags.Bundles) > 1 {
		return exitUsage, errors.New("a server is one Function, so give it one --bundle")
	}
	bundle, err := p.open(Settings{Log: log, TTL: c.TTL})
	if err != nil {
		return exitUsage, err
	}
	defer bundle.close()
	if err := bundle.fetchAll(ctx); err != nil {
		return exitUsage, err
	}
	defer runtime.KeepAlive(make([]byte, heapFloor))
	if err := server.Serve(ctx, bundle.Dispatcher, c.Server, log); err != nil {
		return exitFailure, err
	}
	return exitOK, nil
}
