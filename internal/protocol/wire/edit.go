package wire

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"
)

// Without returns s without the given top-level keys. It does not change s, but the result may share memory with it.
func Without(s *structpb.Struct, keys ...string) *structpb.Struct {
	v := Read(s)
	if !slices.ContainsFunc(keys, func(key string) bool { return v.field(key).Exists() }) {
		return s
	}
	if v.message != nil {
		fields := maps.Clone(s.GetFields())
		for _, key := range keys {
			delete(fields, key)
		}
		return &structpb.Struct{Fields: fields}
	}
	return pack(appendEntriesExcept(make([]byte, 0, len(v.content)), v.content, keys))
}

func appendEntriesExcept(kept, b []byte, keys []string) []byte {
	for len(b) > 0 {
		key, _, rest := cutEntry(b)
		if !slices.Contains(keys, string(key)) {
			kept = append(kept, b[:len(b)-len(rest)]...)
		}
		b = rest
	}
	return kept
}

// With returns a copy of s in which the field at the given keys is set to a JSON value. There must be at least one key.
// Objects on the way that are missing or null are created. Any other value on the way is an error.
func With(s *structpb.Struct, value any, keys ...string) (*structpb.Struct, error) {
	b := packedBytes(s)
	if b == nil {
		return ordinaryWith(s, value, keys)
	}
	e := newEncoder()
	defer e.release()
	e.objectWith(b, value, keys)
	if e.err != nil {
		return nil, e.err
	}
	return pack(bytes.Clone(e.written())), nil
}

func (e *encoder) objectWith(b []byte, value any, keys []string) {
	old := Value{kind: Object, content: b}.field(keys[0])
	// The other entries must keep their order, because the last of a repeated key wins. So they are copied forwards into
	// the reserved space, and then moved to its end.
	room := e.reserve(len(b))
	kept := appendEntriesExcept(room[:0], b, keys[:1])
	e.start += len(room) - copy(room[len(room)-len(kept):], kept)

	mark := e.size()
	switch {
	case len(keys) == 1:
		e.value(value, 0)
	case old.IsUnsetOr(Object):
		e.objectWith(old.content, value, keys[1:])
		e.wrap(tagObject, mark)
	default:
		e.err = notAnObject(keys[0])
	}
	e.entry(keys[0], mark)
}

func ordinaryWith(s *structpb.Struct, value any, keys []string) (*structpb.Struct, error) {
	fields := make(map[string]*structpb.Value, len(s.GetFields())+1)
	maps.Copy(fields, s.GetFields())
	if len(keys) == 1 {
		v, err := structpb.NewValue(value)
		if err != nil {
			return nil, fmt.Errorf("cannot encode %s: %w", keys[0], err)
		}
		fields[keys[0]] = v
		return &structpb.Struct{Fields: fields}, nil
	}
	if !fromMessage(fields[keys[0]]).IsUnsetOr(Object) {
		return nil, notAnObject(keys[0])
	}
	inner, err := ordinaryWith(fields[keys[0]].GetStructValue(), value, keys[1:])
	if err != nil {
		return nil, err
	}
	fields[keys[0]] = structpb.NewStructValue(inner)
	return &structpb.Struct{Fields: fields}, nil
}

func notAnObject(key string) error { return fmt.Errorf("%s is not an object", key) }
