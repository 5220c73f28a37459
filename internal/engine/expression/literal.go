package expression

import (
	"cmp"
	"fmt"
	"slices"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// A literal is a map that is written in the expression itself, such as {'a': 1}.
// It iterates in key order. In Go's random map order, a list built from it would
// differ on every call.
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

func (l literal) IsZeroValue() bool { return l.Size() == types.IntZero }
