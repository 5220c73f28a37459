package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/types/known/structpb"
)

// PackJSON returns a packed Struct for the text of one JSON object, without building the object in between. A duplicate key
// is an error.
func PackJSON(text []byte) (*structpb.Struct, error) {
	t := tokenLists.Get().(*tokenList) //nolint:forcetypeassert // The pool holds nothing else.
	defer tokenLists.Put(t)
	if err := t.read(text); err != nil {
		return nil, err
	}
	e := newEncoder()
	defer e.release()
	t.pop()
	t.encodeFields(e, 0)
	if e.err != nil {
		return nil, e.err
	}
	return pack(bytes.Clone(e.written())), nil
}

// A tokenList holds the tokens of a JSON object. The encoder writes from back to front, so it takes them from the end.
type tokenList struct {
	decoder jsontext.Decoder
	tokens  []token
	texts   []byte // The content of all strings and numbers.
}

type token struct {
	kind       jsontext.Kind
	start, end int // In texts.
}

var tokenLists = sync.Pool{New: func() any { return &tokenList{} }} //nolint:gochecknoglobals // Scratch space, not state.

func (t *tokenList) read(text []byte) error {
	t.decoder.Reset(bytes.NewBuffer(text))
	t.tokens, t.texts = t.tokens[:0], t.texts[:0]
	if t.decoder.PeekKind() != '{' {
		return errors.New("the text is not a JSON object")
	}
	for len(t.tokens) == 0 || t.decoder.StackDepth() > 0 {
		if err := t.readToken(); err != nil {
			return err
		}
	}
	if _, err := t.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return errors.New("there is text after the JSON object")
	}
	return nil
}

func (t *tokenList) readToken() (err error) {
	next := token{kind: t.decoder.PeekKind(), start: len(t.texts)}
	var raw jsontext.Value
	if next.kind == '"' || next.kind == '0' {
		raw, err = t.decoder.ReadValue()
	} else {
		_, err = t.decoder.ReadToken()
	}
	switch {
	case err != nil:
	case next.kind != '"':
		t.texts = append(t.texts, raw...)
	case bytes.IndexByte(raw, '\\') < 0:
		t.texts = append(t.texts, raw[1:len(raw)-1]...)
	default:
		t.texts, err = jsontext.AppendUnquote(t.texts, raw)
	}
	next.end = len(t.texts)
	t.tokens = append(t.tokens, next)
	return err
}

func (t *tokenList) pop() token {
	last := t.tokens[len(t.tokens)-1]
	t.tokens = t.tokens[:len(t.tokens)-1]
	return last
}

// popIf removes the last token if it is of the given kind.
func (t *tokenList) popIf(kind jsontext.Kind) bool {
	return t.tokens[len(t.tokens)-1].kind == kind && t.pop().kind == kind
}

func (t *tokenList) encodeFields(e *encoder, depth int) {
	for e.err == nil && !t.popIf('{') {
		mark := e.size()
		t.encodeValue(e, depth)
		e.wrap(tagValue, mark)
		t.encodeText(e, tagKey, t.pop())
		e.wrap(tagEntry, mark)
	}
}

func (t *tokenList) encodeText(e *encoder, tag byte, text token) {
	mark := e.size()
	copy(e.reserve(text.end-text.start), t.texts[text.start:text.end])
	e.wrap(tag, mark)
}

func (t *tokenList) encodeValue(e *encoder, depth int) {
	last, mark := t.pop(), e.size()
	if depth >= MaxDepth {
		e.err = fmt.Errorf("objects and lists nest more than %d deep", MaxDepth)
		return
	}
	switch last.kind {
	case '"':
		t.encodeText(e, tagString, last)
	case '0':
		number, err := strconv.ParseFloat(string(t.texts[last.start:last.end]), 64)
		if string(t.texts[last.start:last.end]) == "-0" {
			number = 0 // Kubernetes reads it as an integer, which has no negative zero.
		}
		e.number(number)
		e.err = err
	case '}':
		t.encodeFields(e, depth+1)
		e.wrap(tagObject, mark)
	case ']':
		for e.err == nil && !t.popIf('[') {
			mark := e.size()
			t.encodeValue(e, depth+1)
			e.wrap(tagItem, mark)
		}
		e.wrap(tagList, mark)
	case 'n':
		e.value(nil, depth)
	default:
		e.value(last.kind == 't', depth)
	}
}
