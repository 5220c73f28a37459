package wire

import (
	"bytes"
	"errors"
	"fmt"
	"sync"
	"unicode/utf8"
)

// A Builder makes a packed Value from its parts, which are given in the order in which JSON would write them. That is much cheaper
// than making maps for Pack. The caller must close what it opens, and give each key of an object only once.
type Builder struct {
	tokens []token
	texts  []byte // The content of all strings.
	err    error
}

// A token's kind is the character that starts it in JSON, or 0 for a number.
type token struct {
	kind       byte
	start, end int // Of a string, in texts.
	number     float64
}

var builders = sync.Pool{New: func() any { return &Builder{} }} //nolint:gochecknoglobals // Scratch space, not state.

// Build returns the one value that add gives to a Builder.
func Build(add func(*Builder) error) (Value, error) {
	b := builders.Get().(*Builder) //nolint:forcetypeassert // The pool holds nothing else.
	defer builders.Put(b)
	b.tokens, b.texts, b.err = b.tokens[:0], b.texts[:0], nil
	if err := errors.Join(add(b), b.err); err != nil {
		return Value{}, err
	}
	e := newEncoder()
	defer e.release()
	// Pack counts the depth from the fields of the outermost object.
	if b.encode(e, -1); e.err != nil {
		return Value{}, e.err
	}
	return fromBytes(bytes.Clone(e.written())), nil
}

// OpenObject starts an object. Each of its fields is a Text for the key, and then a value.
func (b *Builder) OpenObject() { b.add('{') }

// CloseObject ends an object.
func (b *Builder) CloseObject() { b.add('}') }

// OpenList starts a list.
func (b *Builder) OpenList() { b.add('[') }

// CloseList ends a list.
func (b *Builder) CloseList() { b.add(']') }

// Text adds a string or a key.
func (b *Builder) Text(text string) {
	if !utf8.ValidString(text) {
		b.err = errors.New("a string is not UTF-8")
	}
	b.addText(append(b.texts, text...))
}

// Scalar adds nil, a bool, a string, an int64 or a float64.
func (b *Builder) Scalar(value any) {
	switch value := value.(type) {
	case nil:
		b.add('n')
	case bool:
		if value {
			b.add('t')
		} else {
			b.add('f')
		}
	case string:
		b.Text(value)
	case int64:
		b.tokens = append(b.tokens, token{kind: '0', number: float64(value)})
	case float64:
		b.tokens = append(b.tokens, token{kind: '0', number: value})
	default:
		b.err = fmt.Errorf("%T is not a JSON scalar", value)
	}
}

func (b *Builder) add(kind byte) { b.tokens = append(b.tokens, token{kind: kind}) }

// addText takes b.texts with one more string at its end.
func (b *Builder) addText(texts []byte) {
	b.tokens, b.texts = append(b.tokens, token{kind: '"', start: len(b.texts), end: len(texts)}), texts
}

func (b *Builder) pop() token {
	last := b.tokens[len(b.tokens)-1]
	b.tokens = b.tokens[:len(b.tokens)-1]
	return last
}

// popIf removes the last token if it is of the given kind.
func (b *Builder) popIf(kind byte) bool {
	return b.tokens[len(b.tokens)-1].kind == kind && b.pop().kind == kind
}

// encode writes the last value, and removes its tokens. It goes from back to front, as the encoder does.
func (b *Builder) encode(e *encoder, depth int) {
	if depth >= MaxDepth {
		e.err = fmt.Errorf("objects and lists nest more than %d deep", MaxDepth)
		return
	}
	switch last, mark := b.pop(), e.size(); last.kind {
	case '"':
		b.encodeText(e, tagString, last)
	case '0':
		e.number(last.number)
	case '}':
		for e.err == nil && !b.popIf('{') {
			mark := e.size()
			b.encode(e, depth+1)
			e.wrap(tagValue, mark)
			b.encodeText(e, tagKey, b.pop())
			e.wrap(tagEntry, mark)
		}
		e.wrap(tagObject, mark)
	case ']':
		for e.err == nil && !b.popIf('[') {
			mark := e.size()
			b.encode(e, depth+1)
			e.wrap(tagItem, mark)
		}
		e.wrap(tagList, mark)
	case 'n':
		e.value(nil, depth)
	default:
		e.value(last.kind == 't', depth)
	}
}

func (b *Builder) encodeText(e *encoder, tag byte, text token) {
	mark := e.size()
	copy(e.reserve(text.end-text.start), b.texts[text.start:text.end])
	e.wrap(tag, mark)
}
