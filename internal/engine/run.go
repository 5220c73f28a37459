package engine

import (
	"context"
	"fmt"
	"maps"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/function-versioned/function-versioned/internal/base/filter"
	"github.com/function-versioned/function-versioned/internal/base/flow"
	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
	"github.com/function-versioned/function-versioned/internal/engine/expression"
	"github.com/function-versioned/function-versioned/internal/engine/naming"
	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A call is what one request's run and its rehearsals share.
type call struct {
	*program

	ctx    context.Context
	req    *fnv1.RunFunctionRequest
	xr     wire.Value
	index  *naming.Index
	budget limit.Budget

	// remembered holds, by slot, the fields of the XR that have been read, as
	// most templates read the same few.
	remembered []*fieldValue

	session *expression.Session // Made when it is first needed.
	subject *filter.Subject     // Likewise.

	// foreseen is the environment as the last rehearsal left it.
	foreseen map[string]any
	// publicWords is made when a message first needs it.
	publicWords *flow.PublicWords
}

// A run goes through the program once.
type run struct {
	*call

	composite   *document
	environment *document
	composed    map[string]*resource // By key. Only those that a template ran for.
	claimed     map[string]*template // By key. Only templates with a base.
	switchedOff map[string]bool      // The names whose condition left nothing to patch.
	idleLoops   []string             // Those that are off, or held back, as a whole.
	details     map[string][]byte
	expanded    int // Patches, with the loops so far.
	heldBack    bool
	warnings    []error
	trace       *patchtrace.Trace // Nil unless a trace is wanted.
}

// A resource is a composed resource of this step.
type resource struct {
	doc   *document
	ready fnv1.Ready
}

// answer fills rsp, or leaves it as it is and fails.
func (p *program) answer(ctx context.Context, req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse, trace *patchtrace.Trace) error {
	if p.refusal != nil {
		return p.refusal
	}
	index, err := p.names.Resolve(req)
	if err != nil {
		return err
	}
	// Recover gives resources new names, so the templates must run again. A loop whose
	// items come from those resources may then give it more to do.
	const maxRuns = 8
	for range maxRuns {
		r, err := p.runOnce(ctx, req, index, trace)
		if err != nil {
			return err
		}
		renamed, err := index.Recover()
		if err != nil {
			return err
		}
		if !renamed {
			return r.respond(rsp)
		}
	}
	return fmt.Errorf("the names of renamed resources did not settle after %d runs of the templates", maxRuns)
}

func (p *program) runOnce(ctx context.Context, req *fnv1.RunFunctionRequest, index *naming.Index, trace *patchtrace.Trace) (*run, error) {
	if trace != nil {
		trace.Patches = nil
	}
	c := &call{program: p, ctx: ctx, req: req, index: index, xr: wire.Read(req.GetObserved().GetComposite().GetResource())}
	c.remembered = make([]*fieldValue, p.slots+1)
	if err := c.rehearse(); err != nil {
		return nil, err
	}
	r := c.newRun()
	r.trace = trace
	return r, r.compose()
}

func (c *call) newRun() *run {
	desired := c.req.GetDesired().GetComposite()
	r := &run{
		call:        c,
		composite:   &document{received: wire.Read(desired.GetResource())},
		environment: environmentOf(c.req),
		composed:    make(map[string]*resource, len(c.templates)),
		claimed:     make(map[string]*template, len(c.templates)),
		switchedOff: map[string]bool{},
		details:     map[string][]byte{},
		expanded:    c.patches,
	}
	maps.Copy(r.details, desired.GetConnectionDetails())
	xr := r.composite.open()
	xr["apiVersion"], xr["kind"] = c.xr.At("apiVersion").Text(), c.xr.At("kind").Text()
	return r
}

func (r *run) compose() error {
	if r.droppedPatches != nil {
		r.warn(r.droppedPatches)
	}
	if err := r.patchEnvironment(); err != nil {
		return err
	}
	for _, t := range r.templates {
		if err := r.runTemplate(t); err != nil {
			return err
		}
	}
	if err := r.index.CheckMoves(); err != nil {
		return err
	}
	return r.composeSecret()
}

// maxWarnings keeps the answer small: each becomes an event.
const maxWarnings = 100

func (r *run) warn(err error) {
	switch {
	case len(r.warnings) < maxWarnings:
		r.warnings = append(r.warnings, err)
	case len(r.warnings) == maxWarnings:
		r.warnings = append(r.warnings, fmt.Errorf("there are more than %d warnings", maxWarnings))
	}
}

func (r *run) respond(rsp *fnv1.RunFunctionResponse) error {
	desired, err := r.desired()
	if err != nil {
		return err
	}
	pipelineContext, err := r.context()
	if err != nil {
		return fmt.Errorf("cannot encode the environment: %w", err)
	}
	rsp.Desired, rsp.Context = desired, pipelineContext
	if r.ttl != nil {
		rsp.Meta.Ttl = durationpb.New(*r.ttl)
	}
	for _, w := range r.warnings {
		response.Warning(rsp, w)
	}
	return nil
}

func (r *run) desired() (*fnv1.State, error) {
	earlier := r.req.GetDesired()
	xr, err := r.composite.encode()
	if err != nil {
		return nil, fmt.Errorf("cannot encode the XR: %w", err)
	}
	state := &fnv1.State{
		Composite: &fnv1.Resource{Resource: xr, ConnectionDetails: r.details},
		Resources: make(map[string]*fnv1.Resource, len(earlier.GetResources())+len(r.composed)),
	}
	switch {
	case r.heldBack:
		state.Composite.Ready = fnv1.Ready_READY_FALSE
	case r.rules.KeepsEarlierReadiness:
		state.Composite.Ready = earlier.GetComposite().GetReady()
	}
	for key := range earlier.GetResources() {
		if r.composed[key] == nil {
			r.composed[key] = r.earlierResource(key)
		}
	}
	for key, c := range r.composed {
		object, err := c.doc.encode()
		if err != nil {
			return nil, fmt.Errorf("cannot encode the resource %q: %w", key, err)
		}
		state.Resources[key] = &fnv1.Resource{Resource: object, Ready: c.ready}
	}
	return state, nil
}

// earlierResource returns what an earlier step composed under a key, or nil.
func (c *call) earlierResource(key string) *resource {
	earlier, ok := c.req.GetDesired().GetResources()[key]
	if !ok {
		return nil
	}
	return &resource{doc: &document{received: wire.Read(earlier.GetResource())}, ready: earlier.GetReady()}
}
