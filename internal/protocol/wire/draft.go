package wire

import (
	"iter"
	"sync"

	"google.golang.org/protobuf/types/known/structpb"
)

// A Base is a JSON object that is encoded once, and then used as the start of many Drafts. It is immutable.
type Base struct {
	entries []baseEntry
	clone   func(any) any
}

type baseEntry struct {
	key     string
	value   any
	object  *Base  // It is set if value is an object that is narrow enough.
	encoded []byte // The whole entry.
}

// widestSearched is the most fields that are searched one by one. It must not exceed the bits of Draft.replaced.
const widestSearched = 32

// NewBase returns the Base of an object that will not change, and about how much memory that adds. Clone must return a deep
// copy of a JSON value. The Base is nil if the object has too many fields, or cannot be encoded.
func NewBase(object map[string]any, clone func(any) any) (base *Base, bytes int) {
	packed, err := Pack(object)
	if err != nil {
		return nil, 0
	}
	encoded := packedBytes(packed)
	base, bytes = newBase(object, encoded, clone)
	return base, bytes + len(encoded)
}

func newBase(object map[string]any, encoded []byte, clone func(any) any) (base *Base, bytes int) {
	if len(object) > widestSearched {
		return nil, 0
	}
	const baseBytes, entryBytes = 32, 96
	base, bytes = &Base{entries: make([]baseEntry, 0, len(object)), clone: clone}, baseBytes
	for len(encoded) > 0 {
		key, value, rest := cutEntry(encoded)
		entry := baseEntry{key: string(key), value: object[string(key)], encoded: encoded[:len(encoded)-len(rest)]}
		if inner, isObject := entry.value.(map[string]any); isObject {
			var innerBytes int
			entry.object, innerBytes = newBase(inner, fromBytes(value).content, clone)
			bytes += innerBytes
		}
		base.entries, bytes, encoded = append(base.entries, entry), bytes+entryBytes+len(key), rest
	}
	return base, bytes
}

// A Draft is a JSON object that holds only its differences from a Base. Changing a few fields of one and encoding it costs
// far less than copying maps would, because the other fields keep their encoding.
//
// The value of a field may be another Draft. A map or a list must never hold one.
type Draft struct {
	base     *Base  // It may be nil.
	replaced uint32 // Has a bit for each entry of the base that fields has taken over.
	fields   []draftField
	index    map[string]int // Into fields, once there are too many to search.
	source   *Drafts
}

// Drafts makes Drafts. It is not safe for concurrent use.
type Drafts struct {
	made []*Draft // Those from used on are left from an earlier call, and are empty.
	used int
}

var spareDrafts = sync.Pool{New: func() any { return &Drafts{} }} //nolint:gochecknoglobals // Scratch space, not state.

// NewDrafts returns Drafts that reuse the memory of those that have been released.
func NewDrafts() *Drafts { return spareDrafts.Get().(*Drafts) } //nolint:forcetypeassert // The pool holds nothing else.

// Release ends the use of s, and of every Draft that it has made.
func (s *Drafts) Release() {
	const mostKept = 4096
	if len(s.made) > mostKept {
		return
	}
	for _, d := range s.made[:s.used] {
		if clear(d.fields); d.index != nil {
			d.fields = nil
		}
		*d = Draft{fields: d.fields[:0], source: s}
	}
	s.used = 0
	spareDrafts.Put(s)
}

type draftField struct {
	key   string
	value any
}

// removed is the value of a field that has been removed.
type removed struct{}

// New returns an object with the fields of base. It has none if base is nil.
func (s *Drafts) New(base *Base) *Draft {
	if s.used == len(s.made) {
		s.made = append(s.made, &Draft{source: s})
	}
	d := s.made[s.used]
	d.base = base
	s.used++
	return d
}

// NewChild returns an empty object, to become the value of one of d's fields.
func (d *Draft) NewChild() *Draft { return d.source.New(nil) }

// Field returns the value of a field. An object or a list belongs to the Draft, so changing it changes the Draft.
func (d *Draft) Field(key string) (value any, found bool) {
	if i := d.find(key); i >= 0 {
		if _, isRemoved := d.fields[i].value.(removed); isRemoved {
			return nil, false
		}
		return d.fields[i].value, true
	}
	i := d.findInBase(key)
	if i < 0 {
		return nil, false
	}
	entry := &d.base.entries[i]
	switch entry.value.(type) {
	case map[string]any, []any:
		if entry.object != nil {
			value = d.source.New(entry.object)
		} else {
			value = d.base.clone(entry.value)
		}
		d.add(key, value, i)
		return value, true
	}
	return entry.value, true
}

// Set gives a field a value, which then belongs to the Draft.
func (d *Draft) Set(key string, value any) {
	if i := d.find(key); i >= 0 {
		d.fields[i].value = value
		return
	}
	d.add(key, value, d.findInBase(key))
}

// Remove removes a field, if there is one.
func (d *Draft) Remove(key string) {
	if d.find(key) >= 0 || d.findInBase(key) >= 0 {
		d.Set(key, removed{})
	}
}

func (d *Draft) find(key string) int {
	if d.index != nil {
		return d.index[key] - 1
	}
	for i := range d.fields {
		if d.fields[i].key == key {
			return i
		}
	}
	return -1
}

func (d *Draft) findInBase(key string) int {
	for i := range d.base.all() {
		if d.base.entries[i].key == key {
			return i
		}
	}
	return -1
}

func (b *Base) all() []baseEntry {
	if b == nil {
		return nil
	}
	return b.entries
}

// add appends a field. It takes the place of the base's entry with the index inBase, unless that is negative.
func (d *Draft) add(key string, value any, inBase int) {
	if inBase >= 0 {
		d.replaced |= 1 << inBase
	}
	if d.fields = append(d.fields, draftField{key, value}); len(d.fields) <= widestSearched {
		return
	}
	if d.index == nil {
		d.index = map[string]int{}
	}
	// The index counts from 1, so that a key that it lacks gives 0.
	for i := len(d.index); i < len(d.fields); i++ {
		d.index[d.fields[i].key] = i + 1
	}
}

// All yields the fields, in no order. The caller must not change their values.
func (d *Draft) All() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for i := range d.base.all() {
			if entry := &d.base.entries[i]; d.replaced>>i&1 == 0 && !yield(entry.key, entry.value) {
				return
			}
		}
		for _, f := range d.fields {
			if _, isRemoved := f.value.(removed); !isRemoved && !yield(f.key, f.value) {
				return
			}
		}
	}
}

// Map returns the object as maps. The result takes over the Draft's values, so only one of the two may be changed later.
func (d *Draft) Map() map[string]any {
	object := make(map[string]any, len(d.base.all())+len(d.fields))
	for i := range d.base.all() {
		if entry := &d.base.entries[i]; d.replaced>>i&1 == 0 {
			object[entry.key] = d.base.clone(entry.value)
		}
	}
	for _, f := range d.fields {
		switch value := f.value.(type) {
		case removed:
		case *Draft:
			object[f.key] = value.Map()
		default:
			object[f.key] = value
		}
	}
	return object
}

// Pack is like the function of that name, but uses an Arena.
func (d *Draft) Pack(in *Arena) (*structpb.Struct, error) {
	e := newEncoder()
	e.draft(d, 0)
	return e.finish(in)
}

func (e *encoder) draft(d *Draft, depth int) {
	for i := range d.base.all() {
		if encoded := d.base.entries[i].encoded; d.replaced>>i&1 == 0 {
			copy(e.reserve(len(encoded)), encoded)
		}
	}
	for _, f := range d.fields {
		if _, isRemoved := f.value.(removed); !isRemoved {
			e.field(f.key, f.value, depth)
		}
	}
}
