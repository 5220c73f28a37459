package engine

import (
	"fmt"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/engine/expression"
	"github.com/function-versioned/function-versioned/internal/engine/naming"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// holds evaluates a condition. One that is absent holds.
func (r *run) holds(u *unit, condition *expression.Program) (bool, error) {
	if condition == nil {
		return true, nil
	}
	v, _, err := r.evaluate(u, condition)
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

func (r *run) evaluate(u *unit, p *expression.Program) (any, value.Privacy, error) {
	if r.session == nil {
		r.session = expression.NewSession(r.ctx, map[string]any{
			expression.XR:       orEmpty(r.xr),
			expression.Observed: stateView(r.req.GetObserved(), r.index),
			expression.Desired:  stateView(r.req.GetDesired(), r.index),
			expression.Context:  expression.Guarded{Value: orEmpty(wire.Read(r.req.GetContext())), Privacy: value.Private},
		}, &r.budget)
	}
	var scope expression.Scope
	if p.Uses(expression.Environment) {
		environment := r.environment.contents()
		if now, ok := expression.AsObject(environment); ok && r.foreseen != nil {
			environment = foresight{call: r.call, unit: u, now: now, later: r.foreseen}
		}
		scope.Environment = expression.Guarded{Value: environment, Privacy: r.environmentPrivacy(nil)}
	}
	if p.Uses(expression.Item) {
		scope.Item = expression.Guarded{Value: u.item.object(), Privacy: u.item.privacy}
	}
	return r.session.Evaluate(p, scope)
}

func orEmpty(v wire.Value) any {
	if !v.Exists() {
		return map[string]any{}
	}
	return v
}

// stateView shows a State under the field names of its JSON form.
func stateView(s *fnv1.State, index *naming.Index) map[string]any {
	return map[string]any{
		"composite": resourceView(s.GetComposite(), value.Public),
		"resources": resourcesView{s.GetResources(), index},
	}
}

func resourceView(r *fnv1.Resource, privacy value.Privacy) map[string]any {
	details := make(map[string]any, len(r.GetConnectionDetails()))
	for key, v := range r.GetConnectionDetails() {
		details[key] = v
	}
	secret := expression.Guarded{Value: details, Privacy: value.Secret}
	return map[string]any{
		"resource":           expression.Guarded{Value: orEmpty(wire.Read(r.GetResource())), Privacy: privacy},
		"ready":              r.GetReady().String(),
		"connectionDetails":  secret,
		"connection_details": secret, // As functions that hand CEL the protobuf spell it.
	}
}

// A resourcesView shows composed resources by name rather than by key.
type resourcesView struct {
	byKey map[string]*fnv1.Resource
	index *naming.Index
}

func (v resourcesView) Get(name string) (any, bool) {
	key := v.index.Key(name)
	r, ok := v.byKey[key]
	if !ok || v.index.Name(key) != name {
		return nil, false
	}
	return resourceView(r, value.Private), true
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
