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
	b := packedBytes(s)
	if b == nil {
		return ordinaryWithout(s, keys)
	}
	kept, start := make([][]byte, 0, 4), 0
	for at := 0; at < len(b); {
		key, _, rest := cutEntry(b[at:])
		next := len(b) - len(rest)
		if slices.Contains(keys, string(key)) {
			kept, start = append(kept, b[start:at]), next
		}
		at = next
	}
	if start == 0 {
		return s
	}
	return pack(bytes.Join(append(kept, b[start:]), nil)) // Unlike make, Join does not clear its result first.
}

func ordinaryWithout(s *structpb.Struct, keys []string) *structpb.Struct {
	if !slices.ContainsFunc(keys, func(key string) bool { return Read(s).At(key).Exists() }) {
		return s
	}
	fields := maps.Clone(s.GetFields())
	for _, key := range keys {
		delete(fields, key)
	}
	return &structpb.Struct{Fields: fields}
}

// appendEntriesExcept also returns the Value of the last entry that it left out.
func appendEntriesExcept(kept, b []byte, keys []string) (_, dropped []byte) {
	for rest := b; len(rest) > 0; {
		key, value, next := cutEntry(rest)
		if slices.Contains(keys, string(key)) {
			kept, dropped, b = append(kept, b[:len(b)-len(rest)]...), value, next
		}
		rest = next
	}
	return append(kept, b...), dropped
}

// With returns a copy of s in which the field at the given keys is set to a JSON value. There must be at least one key.
// Objects on the way that are missing or null are created. Any other value on the way is an error.
func With(s *structpb.Struct, value any, keys ...string) (*structpb.Struct, error) {
	last := len(keys) - 1
	return WithFields(nil, s, Fields{Keys: keys[last:], Values: []any{value}}, keys[:last]...)
}

// Fields are JSON values to set in one object. Each value goes with the key at the same index.
type Fields struct {
	Keys   []string
	Values []any
}

// Add appends a field.
func (f *Fields) Add(key string, value any) {
	f.Keys, f.Values = append(f.Keys, key), append(f.Values, value)
}

// WithFields is like With, but sets several fields of the object below the given keys in one pass.
func WithFields(in *Arena, s *structpb.Struct, fields Fields, keys ...string) (*structpb.Struct, error) {
	b := packedBytes(s)
	if b == nil {
		return ordinaryWith(s, fields, keys)
	}
	e := newEncoder()
	e.objectWith(b, fields, keys)
	return e.finish(in)
}

func (e *encoder) objectWith(b []byte, fields Fields, keys []string) {
	if len(keys) == 0 {
		e.entriesExcept(b, fields.Keys)
		for i, key := range fields.Keys {
			e.field(key, fields.Values[i], 0)
		}
		return
	}
	old := Value{}.child(e.entriesExcept(b, keys[:1]))
	if !old.IsUnsetOr(Object) {
		e.err = notAnObject(keys[0])
		return
	}
	mark := e.size()
	e.objectWith(old.content, fields, keys[1:])
	e.wrap(tagObject, mark)
	e.entry(keys[0], mark)
}

// entriesExcept writes the entries of an object, less those with these keys, and returns the Value of the last that it left out. The
// encoder writes backwards, but the order of repeated keys matters. So the entries are copied forwards, and then moved up to what
// has been written.
func (e *encoder) entriesExcept(b []byte, keys []string) (dropped []byte) {
	room := e.reserve(len(b))
	kept, dropped := appendEntriesExcept(room[:0], b, keys)
	e.start += len(room) - copy(room[len(room)-len(kept):], kept)
	return dropped
}

func ordinaryWith(s *structpb.Struct, set Fields, keys []string) (*structpb.Struct, error) {
	fields := make(map[string]*structpb.Value, len(s.GetFields())+len(set.Keys))
	maps.Copy(fields, s.GetFields())
	if len(keys) == 0 {
		for i, key := range set.Keys {
			v, err := structpb.NewValue(set.Values[i])
			if err != nil {
				return nil, fmt.Errorf("cannot encode %s: %w", key, err)
			}
			fields[key] = v
		}
		return &structpb.Struct{Fields: fields}, nil
	}
	if !fromMessage(fields[keys[0]]).IsUnsetOr(Object) {
		return nil, notAnObject(keys[0])
	}
	inner, err := ordinaryWith(fields[keys[0]].GetStructValue(), set, keys[1:])
	if err != nil {
		return nil, err
	}
	fields[keys[0]] = structpb.NewStructValue(inner)
	return &structpb.Struct{Fields: fields}, nil
}

func notAnObject(key string) error { return fmt.Errorf("%s is not an object", key) }
