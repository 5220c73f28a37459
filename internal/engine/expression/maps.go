package expression

import (
	"cmp"
	"slices"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"
)

const mergeName = "merge"

// mergeFunction declares a.merge(b), which has the entries of both maps. Where both have a key, it has b's value.
func mergeFunction() cel.EnvOption {
	anyMap := cel.MapType(cel.DynType, cel.DynType)
	return cel.Function(mergeName, cel.MemberOverload("map_merge_map", []*cel.Type{anyMap, anyMap}, anyMap, cel.BinaryBinding(mergeMaps)))
}

func mergeMaps(a, b ref.Val) ref.Val {
	entries := map[ref.Val]ref.Val{}
	for _, v := range []ref.Val{a, b} {
		m, ok := v.(traits.Mapper)
		if !ok {
			return types.MaybeNoSuchOverloadErr(v)
		}
		for it := m.Iterator(); it.HasNext() == types.True; {
			key := it.Next()
			entries[key] = m.Get(key)
		}
	}
	return types.NewRefValMap(types.DefaultTypeAdapter, entries)
}

// mapBuilders returns the nodes that build a map at run time: calls to merge, transformMap and transformMapEntry.
func mapBuilders(tree *ast.AST) map[int64]bool {
	nodes := map[int64]bool{}
	ast.PreOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		isMerge := e.Kind() == ast.CallKind && e.AsCall().FunctionName() == mergeName
		isTransform := e.Kind() == ast.ComprehensionKind && e.AsComprehension().HasIterVar2() &&
			e.AsComprehension().AccuInit().Kind() == ast.MapKind
		if isMerge || isTransform {
			nodes[e.ID()] = true
		}
	}))
	return nodes
}

// A meteredMapBuilder counts the size of the map that a node builds, and gives the map a fixed order.
type meteredMapBuilder struct{ interpreter.InterpretableV2 }

func (m meteredMapBuilder) Eval(vars interpreter.Activation) ref.Val {
	return sessionOf(vars).builtMap(m.InterpretableV2.Eval(vars))
}

func (m meteredMapBuilder) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	return sessionOf(frame).builtMap(m.InterpretableV2.Exec(frame))
}

func (s *Session) builtMap(v ref.Val) ref.Val {
	entries, ok := v.(traits.Mapper)
	if !ok {
		return v
	}
	s.charge(v)
	return &computedMap{Mapper: entries, session: s}
}

// A computedMap is a map that an expression built at run time. Like a literal, it iterates in key order. Unlike a literal's,
// its keys usually come from the request, so a key that it lacks counts as a field that is not set.
type computedMap struct {
	traits.Mapper
	session *Session
	keys    traits.Lister // Sorted when they are first needed.
}

func (m *computedMap) Find(key ref.Val) (ref.Val, bool) {
	v, found := m.Mapper.Find(key)
	m.session.missedLiteral, m.session.mayMiss = false, m.session.mayMiss || !found
	return v, found
}

func (m *computedMap) Iterator() traits.Iterator {
	if m.keys == nil {
		var keys []ref.Val
		for it := m.Mapper.Iterator(); it.HasNext() == types.True; {
			keys = append(keys, it.Next())
		}
		slices.SortFunc(keys, compareKeys)
		m.keys = types.NewRefValList(types.DefaultTypeAdapter, keys)
	}
	return m.keys.Iterator()
}

func (m *computedMap) IsZeroValue() bool { return m.Size() == types.IntZero }

// An unfinishedMap is the map that transformMap is still adding to. No expression can read it. It claims to be empty,
// because otherwise CEL copies all of its keys to check their type, once for each entry that it adds.
type unfinishedMap struct{ traits.MutableMapper }

func (unfinishedMap) Size() ref.Val { return types.IntZero }

// compareKeys orders a map's keys by type, and then by value.
func compareKeys(a, b ref.Val) int {
	ordered, ok := a.(traits.Comparer)
	if byType := cmp.Compare(a.Type().TypeName(), b.Type().TypeName()); byType != 0 || !ok {
		return byType
	}
	order, _ := ordered.Compare(b).(types.Int)
	return int(order)
}
