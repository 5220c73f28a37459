package expression

import (
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"
)

// meter counts the size of every value that a function call or a literal builds.
// CEL's cost limit does not cover this: [a, a] costs the same however large a is.
// CEL's own memory limit is too slow, because it measures the whole list of a
// comprehension again for every item.
func meter(tree *ast.AST) interpreter.InterpretableDecoratorV2 {
	buildsMap := mapBuilders(tree)
	return func(i interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
		// A field of the map, as in a.merge(b).c, is an attribute that starts with the same ID.
		if _, isAttribute := i.(interpreter.InterpretableAttribute); buildsMap[i.ID()] && !isAttribute {
			return meteredMapBuilder{i}, nil
		}
		switch i := i.(type) {
		case interpreter.InterpretableConstructor:
			return meteredLiteral{i}, nil
		case interpreter.InterpretableCall:
			if i.Function() == overloads.Matches {
				return meteredMatch{i}, nil
			}
			return meteredCall{i}, nil
		}
		return i, nil
	}
}

type meteredCall struct{ interpreter.InterpretableCall }

func (m meteredCall) Eval(vars interpreter.Activation) ref.Val {
	return sessionOf(vars).returned(m.InterpretableCall.Eval(vars))
}

func (m meteredCall) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	return sessionOf(frame).returned(m.InterpretableCall.Exec(frame))
}

func (s *Session) returned(v ref.Val) ref.Val {
	select {
	case <-s.done:
		panic(interpreter.EvalCancelledError{Cause: interpreter.ContextCancelled, Message: "the call has ended"})
	default:
	}
	switch list := v.(type) {
	case traits.MutableLister: // A comprehension's list. Its items have been counted already.
	case traits.MutableMapper: // It is counted when it is finished.
		return unfinishedMap{list}
	case traits.Lister:
		// Adding lists gives a view of both, which gets slower to read with each addition. Copy it instead.
		items := make([]ref.Val, length(list))
		for i := range items {
			items[i] = list.Get(types.Int(i))
			s.charge(items[i])
		}
		return types.NewRefValList(types.DefaultTypeAdapter, items)
	case types.String, types.Bytes:
		s.charge(v)
	}
	return v
}

type meteredLiteral struct {
	interpreter.InterpretableConstructor
}

func (m meteredLiteral) Eval(vars interpreter.Activation) ref.Val {
	return sessionOf(vars).constructed(m.InterpretableConstructor.Eval(vars))
}

func (m meteredLiteral) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	return sessionOf(frame).constructed(m.InterpretableConstructor.Exec(frame))
}

func (s *Session) constructed(v ref.Val) ref.Val {
	s.charge(v)
	if entries, ok := v.(traits.Mapper); ok {
		return literal{Mapper: entries, session: s}
	}
	return v
}

func sessionOf(vars interpreter.Activation) *Session {
	found, _ := vars.ResolveName(sessionVariable)
	s, _ := found.(*Session)
	return s
}

func (s *Session) charge(v ref.Val) {
	const valueBytes = 16
	blob, _ := v.(types.Bytes)
	if err := s.built.Spend(valueBytes + len(text(v)) + len(blob)); err != nil {
		abort(err)
	}
	switch v := v.(type) {
	case *lazyMap: // It is part of the request, so nothing was built.
	case *types.Optional:
		if v.HasValue() {
			s.charge(v.GetValue())
		}
	case traits.Lister:
		for i := range length(v) {
			s.charge(v.Get(types.Int(i)))
		}
	case traits.Foldable:
		v.Fold(charger{s})
	case literal:
		s.charge(v.Mapper)
	case *computedMap:
		s.charge(v.Mapper)
	}
}

type charger struct{ *Session }

func (c charger) FoldEntry(key, item any) bool {
	c.charge(types.DefaultTypeAdapter.NativeToValue(key))
	c.charge(types.DefaultTypeAdapter.NativeToValue(item))
	return true
}
