package wire

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/types/known/structpb"
)

var jsonDecoders = sync.Pool{New: func() any { return &jsontext.Decoder{} }} //nolint:gochecknoglobals // Scratch space, not state.

// PackJSON returns a packed Struct for the text of one JSON object. A duplicate key is an error.
func PackJSON(text []byte) (*structpb.Struct, error) {
	decoder := jsonDecoders.Get().(*jsontext.Decoder) //nolint:forcetypeassert // The pool holds nothing else.
	defer jsonDecoders.Put(decoder)
	decoder.Reset(bytes.NewBuffer(text))
	if decoder.PeekKind() != '{' {
		return nil, errors.New("the text is not a JSON object")
	}
	object, err := Build(func(b *Builder) error {
		for len(b.tokens) == 0 || decoder.StackDepth() > 0 {
			if err := b.addJSONToken(decoder); err != nil {
				return err
			}
		}
		if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
			return errors.New("there is text after the JSON object")
		}
		return nil
	})
	return object.Struct(), err
}

func (b *Builder) addJSONToken(decoder *jsontext.Decoder) error {
	kind := decoder.PeekKind()
	if kind != '"' && kind != '0' {
		b.add(byte(kind))
		_, err := decoder.ReadToken()
		return err
	}
	raw, err := decoder.ReadValue()
	switch {
	case err != nil:
	case string(raw) == "-0":
		b.Scalar(0.0) // Kubernetes reads it as an integer, which has no negative zero.
	case kind == '0':
		var number float64
		number, err = strconv.ParseFloat(string(raw), 64)
		b.Scalar(number)
	case bytes.IndexByte(raw, '\\') < 0:
		b.addText(append(b.texts, raw[1:len(raw)-1]...))
	default:
		var texts []byte
		texts, err = jsontext.AppendUnquote(b.texts, raw)
		b.addText(texts)
	}
	return err
}
