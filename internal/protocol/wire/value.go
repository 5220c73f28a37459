package wire

import (
	"encoding/binary"
	"iter"
	"maps"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/types/known/structpb"
)

// A Kind is the JSON type of a Value.
type Kind uint8

// The kinds of Value.
const (
	Missing Kind = iota
	Null
	Number
	String
	Bool
	Object
	List
)

// A Value is a read-only view of a JSON value. Only the parts that are read get decoded. The zero Value is Missing, and so
// is every field of a Missing value.
type Value struct {
	kind    Kind
	sorted  bool            // See Sorted.
	content []byte          // For a packed value: the bytes after its tag and length.
	message *structpb.Value // For an ordinary value.
	reader  *Reader         // May be nil.
}

// Read returns a view of s, which is Missing if s is nil.
func Read(s *structpb.Struct) Value {
	if s == nil {
		return Value{}
	}
	if b := packedBytes(s); b != nil {
		return Value{kind: Object, sorted: isSorted(s), content: b}
	}
	return Value{kind: Object, message: structpb.NewStructValue(s)}
}

func fromBytes(b []byte) Value {
	kind, content := split(b)
	return Value{kind: kind, content: content}
}

// split returns the kind of an encoded Value, and the bytes after its tag and length.
func split(b []byte) (Kind, []byte) {
	kind := Kind(b[0] >> 3) // The kinds are the numbers of the Value's fields.
	content := b[1:]
	if b[0]&7 == byte(protowire.BytesType) {
		for content[0] >= 0x80 {
			content = content[1:]
		}
		content = content[1:]
	} else if kind == Null {
		content = nil
	}
	return kind, content
}

// child returns a field or an item of v, given its bytes. It is Missing if there are none.
func (v Value) child(b []byte) Value {
	if b == nil {
		return Value{}
	}
	kind, content := split(b)
	return Value{kind: kind, content: content, reader: v.reader}
}

func fromMessage(m *structpb.Value) Value {
	switch m.GetKind().(type) {
	case *structpb.Value_BoolValue:
		return Value{kind: Bool, message: m}
	case *structpb.Value_NumberValue:
		return Value{kind: Number, message: m}
	case *structpb.Value_StringValue:
		return Value{kind: String, message: m}
	case *structpb.Value_StructValue:
		return Value{kind: Object, message: m}
	case *structpb.Value_ListValue:
		return Value{kind: List, message: m}
	}
	return Value{kind: Null}
}

// Kind returns the value's JSON type.
func (v Value) Kind() Kind { return v.kind }

// Exists reports whether there is a value. Null counts as one.
func (v Value) Exists() bool { return v.kind != Missing }

// IsSet reports whether there is a value other than null.
func (v Value) IsSet() bool { return v.kind != Missing && v.kind != Null }

// IsUnsetOr reports whether the value is missing, null or of the given kind.
func (v Value) IsUnsetOr(kind Kind) bool { return !v.IsSet() || v.kind == kind }

// At returns the value below the given keys of nested objects.
func (v Value) At(keys ...string) Value {
	if v.message != nil {
		return v.ordinaryAt(keys)
	}
	if len(keys) == 0 {
		return v
	}
	if v.kind != Object {
		return Value{}
	}
	object := v.content
	for _, key := range keys[:len(keys)-1] {
		found := v.reader.find(object, key)
		if found == nil || found[0] != tagObject {
			return Value{}
		}
		object, _ = cut(found)
	}
	return v.child(v.reader.find(object, keys[len(keys)-1]))
}

func (v Value) ordinaryAt(keys []string) Value {
	m := v.message
	for _, key := range keys {
		var found bool
		if m, found = m.GetStructValue().GetFields()[key]; !found {
			return Value{}
		}
	}
	return fromMessage(m)
}

// Pick sets each of fields to the field of v that has the key at the same index. It is quicker than At for each key.
func (v Value) Pick(keys []string, fields []Value) {
	if v.kind != Object || v.message != nil {
		for i, key := range keys {
			fields[i] = v.At(key)
		}
		return
	}
	clear(fields)
	for b := v.content; len(b) > 0; {
		var key, value []byte
		key, value, b = cutEntry(b)
		for i := range keys {
			if string(key) == keys[i] {
				fields[i] = v.child(value)
			}
		}
	}
}

// Index returns an item of a list.
func (v Value) Index(i int) Value {
	if items := v.message.GetListValue().GetValues(); i >= 0 && i < len(items) {
		return fromMessage(items[i])
	}
	if i >= longestScan && v.kind == List && len(v.content) > 0 {
		if x := v.reader.indexOf(List, v.content); x != nil {
			if i >= len(x.items) {
				return Value{}
			}
			return v.child(x.items[i])
		}
	}
	for item := range v.Items() {
		if i == 0 {
			return item
		}
		i--
	}
	return Value{}
}

// Items yields the items of a list, and nothing for another kind.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.kind != List {
			return
		}
		for _, m := range v.message.GetListValue().GetValues() {
			if !yield(fromMessage(m)) {
				return
			}
		}
		for b := v.content; len(b) > 0; {
			var item []byte
			if item, b = cut(b); !yield(v.child(item)) {
				return
			}
		}
	}
}

// Fields yields the fields of an object, sorted by key. It yields nothing for any other kind.
func (v Value) Fields() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if v.kind != Object {
			return
		}
		fields := map[string]Value{}
		for key, m := range v.message.GetStructValue().GetFields() {
			fields[key] = fromMessage(m)
		}
		for b := v.content; len(b) > 0; {
			var key, value []byte
			key, value, b = cutEntry(b)
			fields[string(key)] = v.child(value)
		}
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			if !yield(key, fields[key]) {
				return
			}
		}
	}
}

// Struct returns an object without copying it, and nil for another kind.
func (v Value) Struct() *structpb.Struct {
	if v.kind == Object && v.message == nil {
		return pack(v.content)
	}
	return v.message.GetStructValue()
}

// Text returns a string, and "" for another kind.
func (v Value) Text() string {
	if v.kind != String {
		return ""
	}
	if v.message != nil {
		return v.message.GetStringValue()
	}
	return string(v.content)
}

// Number returns a number, and 0 for another kind.
func (v Value) Number() float64 {
	if v.kind == Number && v.message == nil {
		return math.Float64frombits(binary.LittleEndian.Uint64(v.content))
	}
	return v.message.GetNumberValue()
}

// Is reports whether the value is this string. Unlike Text, it copies nothing.
func (v Value) Is(text string) bool {
	return v.kind == String && (v.message == nil && string(v.content) == text || v.message != nil && v.message.GetStringValue() == text)
}

// DecodeObject is Decode for an object. It gives nil for another kind.
func (v Value) DecodeObject() map[string]any {
	object, _ := v.Decode().(map[string]any)
	return object
}

// Decode builds the value as structpb's AsInterface does, and gives nil for a
// Missing one. The result shares no memory with packed bytes.
func (v Value) Decode() any {
	if v.message != nil {
		return v.message.AsInterface()
	}
	// Short scalars are by far the most common, and too small to be worth counting.
	const negligible = 64
	if (len(v.content) > negligible || v.kind == Object && len(v.content) > 0) && !v.reader.mayDecode(v) {
		v.content = nil
	}
	return v.decode()
}

func (v Value) decode() any {
	switch v.kind {
	case Bool:
		return v.content[0] == 1
	case Number:
		return structpb.NewNumberValue(v.Number()).AsInterface()
	case String:
		return string(v.content)
	case Object:
		object := map[string]any{}
		for b := v.content; len(b) > 0; {
			var key, value []byte
			key, value, b = cutEntry(b)
			object[string(key)] = fromBytes(value).decode()
		}
		return object
	case List:
		list := []any{}
		for b := v.content; len(b) > 0; {
			var item []byte
			item, b = cut(b)
			list = append(list, fromBytes(item).decode())
		}
		return list
	default:
		return nil
	}
}
