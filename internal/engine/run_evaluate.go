package engine

import (
	"fmt"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/engine/expression"
	"github.com/function-versioned/function-versioned/internal/engine/naming"
	"github.com/function-versioned/function-versioned/internal/engine/readiness"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// evaluateCondition returns the value of a condition. A nil condition is true.
func (r *run) evaluateCondition(target *patchTarget, condition *expression.Program) (bool, error) {
	if condition == nil {
		return true, nil
	}
	v, err := r.evaluate(target, condition, nil)
	holds, isBool := v.(bool)
	switch {
	case err != nil:
		return false, err
	case v == nil:
		return false, errNull
	case !isBool:
		return false, fmt.Errorf("the expression gives %s, not true or false", value.TypeName(v))
	}
	return holds, nil
}

// evaluate evaluates an expression. If it gives a patch's value, forPatch is that patch.
func (r *run) evaluate(target *patchTarget, p *expression.Program, forPatch *patch) (any, error) {
	if r.session == nil {
		r.session = expression.NewSession(r.ctx, map[string]any{
			expression.XR:       orEmpty(r.xr),
			expression.Observed: r.stateView(r.req.GetObserved(), r.rules.ObservedReadyFollowsCondition),
			expression.Desired:  r.stateView(r.req.GetDesired(), false),
			expression.Context:  orEmpty(r.reader.Read(r.req.GetContext())),
		}, &r.budget)
	}
	var scope expression.Scope
	if p.Uses(expression.Environment) {
		environment := r.environment.contents()
		if now, ok := expression.AsObject(environment); ok && r.futureEnvironment != nil {
			environment = futureView{call: r.call, target: target, now: now, later: r.futureEnvironment}
		}
		scope.Environment = environment
	}
	if p.Uses(expression.Item) {
		scope.Item = target.item.object()
	}
	v, err := r.session.Evaluate(p, scope)
	if err != nil {
		return nil, r.revealDetails(target, p, forPatch, err)
	}
	return v, nil
}

func orEmpty(v wire.Value) any {
	if !v.Exists() {
		return map[string]any{}
	}
	return v
}

// stateView returns the CEL variable observed or desired. Its fields have the names of a State's JSON form.
func (c *call) stateView(s *fnv1.State, readyFromCondition bool) map[string]any {
	var judge *readiness.Rules
	if readyFromCondition {
		judge = &c.rules.Readiness
	}
	return map[string]any{
		"composite": resourceView{s.GetComposite(), &c.reader, judge},
		"resources": resourcesView{s.GetResources(), c.index, &c.reader, judge},
	}
}

// A resourceView is the XR or a composed resource, as an expression sees it.
type resourceView struct {
	resource *fnv1.Resource
	reader   *wire.Reader
	judge    *readiness.Rules // If it is nil, ready is what the request says.
}

func (resourceView) Keys() []string {
	return []string{"connectionDetails", "connection_details", "ready", "resource"}
}

func (v resourceView) Get(key string) (any, bool) {
	switch key {
	case "resource":
		return orEmpty(v.reader.Read(v.resource.GetResource())), true
	case "ready":
		return v.ready().String(), true
	case "connectionDetails", "connection_details": // Functions that pass the protobuf message to CEL use the second spelling.
		details := make(map[string]any, len(v.resource.GetConnectionDetails()))
		for name, b := range v.resource.GetConnectionDetails() {
			details[name] = b
		}
		return details, true
	}
	return nil, false
}

func (v resourceView) ready() fnv1.Ready {
	if v.judge == nil {
		return v.resource.GetReady()
	}
	switch v.judge.Status(wire.Read(v.resource.GetResource())) {
	case "True":
		return fnv1.Ready_READY_TRUE
	case "False":
		return fnv1.Ready_READY_FALSE
	}
	return fnv1.Ready_READY_UNSPECIFIED
}

// A resourcesView lets expressions look up composed resources by name rather than by key.
type resourcesView struct {
	byKey  map[string]*fnv1.Resource
	index  *naming.Index
	reader *wire.Reader
	judge  *readiness.Rules // If it is nil, ready is what the request says.
}

func (v resourcesView) Get(name string) (any, bool) {
	key := v.index.Key(name)
	r, ok := v.byKey[key]
	if !ok || v.index.Name(key) != name {
		return nil, false
	}
	return resourceView{r, v.reader, v.judge}, true
}

func (v resourcesView) Keys() []string {
	var names []string
	for key := range v.byKey {
		if name := v.index.Name(key); v.index.Key(name) == key {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
