package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"unicode/utf8"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/function-versioned/function-versioned/internal/base/filter"
	"github.com/function-versioned/function-versioned/internal/base/flow"
	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/base/memory"
	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
	"github.com/function-versioned/function-versioned/internal/engine/expression"
	"github.com/function-versioned/function-versioned/internal/engine/naming"
	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A call holds the state that one request's real run shares with its dry runs. See run_lookahead.go.
type call struct {
	*program

	ctx    context.Context
	req    *fnv1.RunFunctionRequest
	xr     wire.Value
	index  *naming.Index
	budget limit.Budget
	reader wire.Reader
	drafts *wire.Drafts

	// xrFields caches the fields of the XR that have been read, by slot, because
	// most templates read the same few.
	xrFields []fieldValue

	session *expression.Session // Created when it is first needed.
	subject *filter.Subject     // Created when it is first needed.

	// futureEnvironment is the environment at the end of the last dry run. It is nil if there was none.
	futureEnvironment map[string]any
	// These are made when a message first needs them.
	knownSecrets             *flow.Set
	publicWords              *flow.PublicWords
	specTexts                map[string]bool
	requestSecrets, handedOn *flow.Contents
	secretHolders            map[string]bool

	// unblocked holds the templates whose dependencies an earlier run found to be ready.
	unblocked map[*template]bool
}

// A run is one pass through the program.
type run struct {
	*call

	composite    *document
	environment  *document
	composed     map[string]*resource // The resources that templates have composed or patched, by key.
	claimed      map[string]*template // The template whose base each key uses.
	switchedOff  map[string]bool      // The names of resources that their template's condition left out.
	skippedLoops map[string]bool      // The loops that are switched off or held back as a whole.
	targets      []*patchTarget       // Those that were composed or held back, in order.
	holds
	indexedWrites []indexedWrite
	sharedWrites  map[sharedWrite]*firstValue
	details       map[string][]byte
	expanded      int // The number of patches, including the items of the loops so far.
	warnings      []error
	trace         *patchtrace.Trace // Nil unless a trace is wanted.
}

// A resource is a composed resource of this step.
type resource struct {
	doc   *document
	ready fnv1.Ready
	// failedChecks is true if the last template that has readiness checks of its own found the resource unready.
	failedChecks bool
	// observedName has the identityFields of the resource that exists, once they have been read.
	observedName [2]string
}

// answer fills in rsp. If it returns an error, it has not changed rsp.
func (p *program) answer(ctx context.Context, req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse, trace *patchtrace.Trace) error {
	if p.invalid != nil {
		return p.invalid
	}
	index, lookup, err := p.resolveNames(ctx, req)
	if err == nil {
		err = p.runUntilSettled(ctx, req, index, rsp, trace)
	}
	switch {
	case lookup.pending:
		// A Fatal result would stop Crossplane from calling again. The next call starts from this answer's context.
		rsp.Context = req.GetContext()
	case err != nil:
		return p.newCall(ctx, req, index).maskKeysIn(err)
	}
	rsp.Requirements = lookup.requirements
	return nil
}

// runUntilSettled runs the templates, usually once. It runs them again if Recover gives a resource a new name, or if a
// resource turns out to have nothing left to wait for. A loop over renamed resources may then give Recover more to do.
func (p *program) runUntilSettled(
	ctx context.Context, req *fnv1.RunFunctionRequest, index *naming.Index, rsp *fnv1.RunFunctionResponse, trace *patchtrace.Trace,
) error {
	var unblocked map[*template]bool
	const maxRuns = 8
	for range maxRuns {
		c := p.newCall(ctx, req, index)
		c.unblocked = unblocked
		r, err := c.runOnce(trace)
		if err != nil {
			return err
		}
		renamed, err := index.Recover()
		if err != nil {
			return err
		}
		if renamed {
			unblocked = nil
			continue
		}
		if unblocked == nil {
			if unblocked = r.findUnblocked(); unblocked != nil {
				continue
			}
		}
		if err := r.checkDoubtfulEdits(); err != nil {
			return err
		}
		r.reportWaiting()
		defer c.drafts.Release()
		return r.respond(rsp)
	}
	return fmt.Errorf("the names of renamed resources did not settle after %d runs of the templates", maxRuns)
}

func (p *program) newCall(ctx context.Context, req *fnv1.RunFunctionRequest, index *naming.Index) *call {
	c := &call{program: p, ctx: ctx, req: req, index: index, drafts: wire.NewDrafts()}
	c.budget.Meter = memory.MeterOf(ctx)
	c.reader.Reserve = c.budget.Meter.Reserve
	c.xr, c.xrFields = c.reader.Read(req.GetObserved().GetComposite().GetResource()), make([]fieldValue, p.slots+1)
	return c
}

func (c *call) runOnce(trace *patchtrace.Trace) (*run, error) {
	if err := c.dryRun(); err != nil {
		return nil, err
	}
	r := c.newRun()
	if trace == nil {
		return r, r.compose()
	}
	if trace.Patches, trace.FailedChecks = nil, nil; !trace.SkipsPatches {
		r.trace = trace
	}
	err := r.compose()
	for key, composed := range r.composed {
		if composed.failedChecks {
			trace.FailedChecks = append(trace.FailedChecks, key)
		}
	}
	return r, err
}

func (c *call) newRun() *run {
	desired := c.req.GetDesired().GetComposite()
	r := &run{
		call:         c,
		composite:    c.compositeFrom(c.reader.Read(desired.GetResource())),
		environment:  environmentOf(c.reader.Read(c.req.GetContext())),
		composed:     make(map[string]*resource, len(c.templates)),
		claimed:      make(map[string]*template, len(c.templates)),
		switchedOff:  map[string]bool{},
		skippedLoops: map[string]bool{},
		details:      map[string][]byte{},
		expanded:     c.patches,
		targets:      make([]*patchTarget, 0, len(c.templates)),
	}
	maps.Copy(r.details, desired.GetConnectionDetails())
	return r
}

// compositeFrom returns the desired XR that earlier steps made, if any, with the observed XR's type.
func (c *call) compositeFrom(desired wire.Value) *document {
	apiVersion, kind := c.xr.At("apiVersion").Text(), c.xr.At("kind").Text()
	if !desired.Exists() && utf8.ValidString(apiVersion) && utf8.ValidString(kind) {
		draft := c.drafts.New(nil)
		draft.Set("apiVersion", apiVersion)
		draft.Set("kind", kind)
		return &document{draft: draft, normalized: true}
	}
	doc := &document{received: desired}
	xr := doc.open()
	xr["apiVersion"], xr["kind"] = apiVersion, kind
	return doc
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
	if err := cmp.Or(r.index.CheckMoves(), r.checkGaps()); err != nil {
		return err
	}
	return r.composeSecret()
}

// checkDoubtfulEdits must wait until the names have settled, and it is known which resources are created.
func (r *run) checkDoubtfulEdits() error {
	composed := func(key string) map[string]any {
		if r.composed[key] == nil {
			return nil
		}
		return r.composed[key].doc.open()
	}
	if r.rules.RefusesPossibleSwaps {
		if err := r.index.CheckSwaps(composed); err != nil {
			return err
		}
	}
	if r.rules.RefusesMisspeltSources {
		return r.index.CheckSources(composed)
	}
	return nil
}

// maxWarnings keeps the answer small. Crossplane also turns each warning into an event.
const maxWarnings = 100

func (r *run) warn(err error) {
	switch {
	case len(r.warnings) < maxWarnings:
		r.warnings = append(r.warnings, err)
		_ = r.budget.Use(4 * len(err.Error())) // Each wrapping holds a copy. If the call must stop, the next patch finds that out.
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
	earlier, arena := r.req.GetDesired(), wire.ArenaOf(r.ctx)
	xr, err := r.composite.encode(arena)
	if err != nil {
		return nil, fmt.Errorf("cannot encode the XR: %w", err)
	}
	state := &fnv1.State{
		Composite: &fnv1.Resource{Resource: xr, ConnectionDetails: r.details},
		Resources: make(map[string]*fnv1.Resource, len(earlier.GetResources())+len(r.composed)),
	}
	switch {
	case r.anyHeldBack:
		state.Composite.Ready = fnv1.Ready_READY_FALSE
	case r.rules.KeepsEarlierReadiness:
		state.Composite.Ready = earlier.GetComposite().GetReady()
	}
	for key := range earlier.GetResources() {
		if r.composed[key] == nil {
			r.composed[key] = r.earlierResource(key)
		}
	}
	for _, key := range r.withheldKeys {
		delete(r.composed, key) // An earlier template or step has composed it, if this template has no base.
	}
	if err := r.checkObjectsDiffer(); err != nil {
		return nil, err
	}
	for key, c := range r.composed {
		object, err := c.doc.encode(arena)
		if err != nil {
			return nil, fmt.Errorf("cannot encode the resource %q: %w", key, err)
		}
		state.Resources[key] = &fnv1.Resource{Resource: object, Ready: c.ready}
	}
	return state, nil
}

// earlierResource returns the resource that an earlier step composed under a key, or nil.
func (c *call) earlierResource(key string) *resource {
	earlier, ok := c.req.GetDesired().GetResources()[key]
	if !ok {
		return nil
	}
	return &resource{doc: &document{received: c.reader.Read(earlier.GetResource())}, ready: earlier.GetReady()}
}
