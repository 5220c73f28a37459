package expression

import (
	"maps"
	"reflect"
	"slices"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// An Object is a map whose values are decoded on demand. A value may be a []byte,
// or of any type that NewSession accepts for a variable.
type Object interface {
	Get(key string) (any, bool)
	Keys() []string // Sorted.
}

type wireObject struct{ wire.Value }

func (o wireObject) Get(key string) (any, bool) {
	v := o.At(key)
	return v, v.Exists()
}

func (o wireObject) Keys() []string {
	var keys []string
	for key := range o.Fields() {
		keys = append(keys, key)
	}
	return keys
}

type plainObject map[string]any

func (o plainObject) Get(key string) (any, bool) {
	v, ok := o[key]
	return v, ok
}

func (o plainObject) Keys() []string { return slices.Sorted(maps.Keys(o)) }

// AsObject returns v as an Object, if it is a map of any kind.
func AsObject(v any) (Object, bool) {
	switch v := v.(type) {
	case wire.Value:
		return wireObject{v}, v.Kind() == wire.Object
	case map[string]any:
		return plainObject(v), true
	}
	o, ok := v.(Object)
	return o, ok
}

// itemsPerCost is how many items of a list are read for one unit of cost.
const itemsPerCost = 10

func (s *Session) adapt(v any) ref.Val {
	if o, ok := AsObject(v); ok {
		return &lazyMap{session: s, object: o}
	}
	switch v := v.(type) {
	case wire.Value:
		if v.Kind() == wire.List {
			return adaptList(s, slices.Collect(v.Items()))
		}
		return s.adapt(v.Decode())
	case []any:
		return adaptList(s, v)
	case float64:
		if i, ok := value.Whole(v); ok {
			return types.Int(i)
		}
	}
	return types.DefaultTypeAdapter.NativeToValue(v)
}

func adaptList[T any](s *Session, list []T) ref.Val {
	s.cost += uint64(len(list) / itemsPerCost)
	const itemBytes = 128
	if err := s.built.Use(itemBytes * len(list)); err != nil {
		return types.WrapErr(err)
	}
	items := make([]ref.Val, len(list))
	for i, item := range list {
		items[i] = s.adapt(item)
	}
	return types.NewRefValList(types.DefaultTypeAdapter, items)
}

// A lazyMap is an Object as CEL sees it.
type lazyMap struct {
	session *Session
	object  Object
	read    map[string]ref.Val
	keys    traits.Lister
}

func (m *lazyMap) Find(key ref.Val) (ref.Val, bool) {
	m.session.missedLiteral = false
	name, ok := key.(types.String)
	if !ok {
		return types.NewErr("no such overload"), false
	}
	v, ok := m.read[string(name)]
	if !ok {
		raw, found := m.object.Get(string(name))
		if !found {
			m.session.mayMiss = true
			return nil, false
		}
		if m.read == nil {
			m.read = map[string]ref.Val{}
		}
		v = m.session.adapt(raw)
		m.read[string(name)] = v
	}
	switch v.(type) {
	case types.Null, traits.Lister:
		m.session.mayMiss = true
	}
	return v, true
}

func (m *lazyMap) Get(key ref.Val) ref.Val {
	v, found := m.Find(key)
	if !found {
		return types.ValOrErr(v, "no such key: %v", key)
	}
	return v
}

func (m *lazyMap) Contains(key ref.Val) ref.Val {
	_, found := m.Find(key)
	return types.Bool(found)
}

func (m *lazyMap) keyList() traits.Lister {
	if m.keys == nil {
		keys := m.object.Keys()
		m.session.cost += uint64(len(keys) / itemsPerCost)
		m.keys = types.NewStringList(types.DefaultTypeAdapter, keys)
	}
	return m.keys
}

func (m *lazyMap) Iterator() traits.Iterator { return m.keyList().Iterator() }

func (m *lazyMap) Size() ref.Val { return m.keyList().Size() }

func (m *lazyMap) IsZeroValue() bool { return m.Size() == types.IntZero }

func (m *lazyMap) whole() traits.Mapper {
	fields := map[ref.Val]ref.Val{}
	for it := m.Iterator(); it.HasNext() == types.True; {
		key := it.Next()
		fields[key] = m.Get(key)
	}
	return types.NewRefValMap(types.DefaultTypeAdapter, fields)
}

func (m *lazyMap) Equal(other ref.Val) ref.Val {
	if _, ok := other.(traits.Mapper); !ok {
		return types.False
	}
	return m.whole().Equal(other)
}

func (m *lazyMap) ConvertToNative(t reflect.Type) (any, error) { return m.whole().ConvertToNative(t) }

func (m *lazyMap) ConvertToType(t ref.Type) ref.Val {
	if t == types.MapType {
		return m
	}
	return m.whole().ConvertToType(t)
}

func (m *lazyMap) Type() ref.Type { return types.MapType }

func (m *lazyMap) Value() any { return m.whole().Value() }
