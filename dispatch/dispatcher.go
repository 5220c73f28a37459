package dispatch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/crossplane/function-sdk-go/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/base/memory"
	"github.com/function-versioned/function-versioned/internal/decision"
	"github.com/function-versioned/function-versioned/internal/decision/directive"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A Dispatcher is a composition function that runs one of its versions for each
// request. It keeps no state that affects an answer, and is safe for
// concurrent use. Serve it with the cli package, or with the SDK's Serve.
type Dispatcher struct {
	fnv1.UnimplementedFunctionRunnerServiceServer

	versions  []Version
	bundle    decision.Bundle
	pipelines *edition.PipelineNames

	now     func() time.Time
	log     logging.Logger
	ttl     time.Duration
	metrics metrics
}

// New returns a Dispatcher of these versions, which are given oldest first.
func New(versions []Version, opts ...Option) (*Dispatcher, error) {
	names, err := namesOf(versions)
	if err != nil {
		return nil, err
	}
	d := &Dispatcher{
		versions:  slices.Clone(versions),
		bundle:    decision.Bundle{Reader: directive.NewReader(names), Passthrough: map[string]string{}},
		pipelines: edition.NewPipelineNames(),
		now:       time.Now,
		log:       logging.NewNopLogger(),
		ttl:       response.DefaultTTL,
		metrics:   newMetrics(),
	}
	for _, opt := range opts {
		opt(d)
	}
	if err := d.bundle.CheckVersion(d.bundle.Default); err != nil && d.bundle.Default != "" {
		return nil, fmt.Errorf("cannot use the default: %w", err)
	}
	if err := d.bundle.CheckVersion(d.bundle.Origin); err != nil && d.bundle.Origin != "" {
		return nil, fmt.Errorf("cannot use the origin: %w", err)
	}
	for apiVersion, version := range d.bundle.Passthrough {
		if err := d.bundle.CheckVersion(version); err != nil {
			return nil, fmt.Errorf("cannot pass %s through: %w", apiVersion, err)
		}
	}
	return d, nil
}

func namesOf(versions []Version) ([]string, error) {
	if len(versions) == 0 {
		return nil, errors.New("a bundle needs at least one version")
	}
	names := make([]string, 0, len(versions))
	for i, v := range versions {
		switch {
		case v.Name == "":
			return nil, fmt.Errorf("the version at index %d has no name", i)
		case v.Function == nil:
			return nil, fmt.Errorf("version %q has no Function", v.Name)
		case slices.Contains(names, v.Name):
			return nil, fmt.Errorf("version %q is given twice", v.Name)
		}
		names = append(names, v.Name)
	}
	return names, nil
}

// Versions returns the bundled versions, oldest first.
func (d *Dispatcher) Versions() []Version { return slices.Clone(d.versions) }

// Default returns the name of the default version, or "" if there is none.
func (d *Dispatcher) Default() string { return d.bundle.Default }

// RunFunction answers with the version that is due for the request's XR, and
// leaves req as it is. Whatever goes wrong in choosing or running a version is
// a Fatal result, which Crossplane shows on the XR, rather than an error.
func (d *Dispatcher) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	start := time.Now()
	rsp, report := d.Preview(ctx, req, decision.Options{})
	// The server discards the answer of a call that it has postponed, and calls again.
	if !memory.IsPostponed(ctx) {
		d.metrics.observe(report, rsp, time.Since(start))
	}
	return rsp, nil
}

// Preview is RunFunction with options, and also reports the decision. It is for the commands in package cli. Its types
// are internal, so it is not part of the compatibility promise.
//
// The options are arguments and not values in ctx, so they never reach a Dispatcher that a version calls.
func (d *Dispatcher) Preview(
	ctx context.Context, req *fnv1.RunFunctionRequest, options decision.Options,
) (*fnv1.RunFunctionResponse, decision.Report) {
	rsp, c := d.respond(ctx, req, options)
	// Only a caller that sent packed Structs can read them.
	if !wire.IsPacked(req) {
		if err := wire.UnpackResponse(rsp); err != nil {
			rsp = c.refuse(err)
		}
	}
	return rsp, c.report
}

// respond answers one request. The answer may be packed.
func (d *Dispatcher) respond(ctx context.Context, req *fnv1.RunFunctionRequest, options decision.Options) (*fnv1.RunFunctionResponse, *call) {
	c := d.newCall(req, options)
	rsp, err := c.dispatch(ctx)
	if err != nil {
		rsp = c.refuse(err)
	}
	return rsp, c
}

// Bundle returns what the Dispatcher chooses a version with. Like Preview, it is for the commands in package cli, and is
// not part of the compatibility promise.
func (d *Dispatcher) Bundle() *decision.Bundle { return &d.bundle }
