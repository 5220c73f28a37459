package expression

import (
	"cmp"
	"fmt"
	"slices"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"
)

// orderLiterals makes the maps that an expression spells out iterate in order
// of key. In Go's order, a list made from one would differ on every call.
func orderLiterals(i interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
	if c, ok := i.(interpreter.InterpretableConstructor); ok && c.Type() == types.MapType {
		return literalMaker{c}, nil
	}
	return i, nil
}

type literalMaker struct {
	interpreter.InterpretableConstructor
}

func (m literalMaker) Eval(vars interpreter.Activation) ref.Val {
	return wrapLiteral(m.InterpretableConstructor.Eval(vars), vars)
}

func (m literalMaker) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	return wrapLiteral(m.InterpretableConstructor.Exec(frame), frame)
}

func wrapLiteral(v ref.Val, vars interpreter.Activation) ref.Val {
	m, isMap := v.(traits.Mapper)
	found, _ := vars.ResolveName(sessionVariable)
	if s, ok := found.(*Session); ok && isMap {
		return literal{Mapper: m, session: s}
	}
	return v
}

type literal struct {
	traits.Mapper
	session *Session
}

func (l literal) Find(key ref.Val) (ref.Val, bool) {
	v, found := l.Mapper.Find(key)
	l.session.missedLiteral = !found
	return v, found
}

func (l literal) Iterator() traits.Iterator {
	var keys []ref.Val
	for it := l.Mapper.Iterator(); it.HasNext() == types.True; {
		keys = append(keys, it.Next())
	}
	slices.SortFunc(keys, func(a, b ref.Val) int { return cmp.Compare(fmt.Sprintf("%T%[1]v", a), fmt.Sprintf("%T%[1]v", b)) })
	return types.NewRefValList(types.DefaultTypeAdapter, keys).Iterator()
}

func (l literal) AggregateSize(sizer types.AggregateSizer) uint32 {
	return sizer.AggregateSize(l.Mapper)
}

func (l literal) IsZeroValue() bool { return l.Size() == types.IntZero }
