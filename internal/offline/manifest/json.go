package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"runtime"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// KeyAnnotation is the annotation in which Crossplane keeps the key of a composed resource.
const KeyAnnotation = "crossplane.io/composition-resource-name"

var errNotAList = errors.New("not a JSON List")

// jsonDocument returns the piece's document if the piece is one JSON object other than a List, and otherwise nil.
func (p *piece) jsonDocument() *Document {
	if !bytes.HasPrefix(p.text, []byte("{")) {
		return nil
	}
	object, err := wire.PackJSON(p.text)
	if err != nil {
		return nil
	}
	d := (&Document{start: p.start, piece: p, path: fieldpath.Path{}.Index(0)}).withPacked(object)
	if isList(d.At()) {
		return nil
	}
	// Composed resources are most of a fleet, and no message points at one of their fields. So their text need not be kept.
	if d.Annotation(KeyAnnotation) != "" && d.Group() != "apiextensions.crossplane.io" {
		d.piece = nil
	}
	return d
}

// A jsonList reads a List or an array in JSON one item at a time, so that a large file is never in memory as a whole.
type jsonList struct {
	parser  *parser
	decoder *jsontext.Decoder

	// unread has the bytes that the decoder has taken since offset, which is at the given position.
	unread   bytes.Buffer
	offset   int64
	position Position

	workers errgroup.Group
	items   []*[]*Document
}

// readJSONList returns the documents of a List or an array in JSON. It returns false for any other text, and for a List
// with a mistake in it. The caller then parses the text as YAML, which gives better errors.
func (p *parser) readJSONList(text io.Reader, start Position) ([]*Document, bool) {
	l := &jsonList{parser: p, position: start}
	// Duplicate keys are found when each item is parsed.
	l.decoder = jsontext.NewDecoder(io.TeeReader(text, &l.unread), jsontext.AllowDuplicateNames(true))
	l.workers.SetLimit(runtime.GOMAXPROCS(0))
	read := l.readList
	if l.decoder.PeekKind() == '[' {
		read = l.readItems
	}
	if errors.Join(read(), l.workers.Wait()) != nil {
		return nil, false
	}
	if _, err := l.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, false
	}
	documents := make([]*Document, 0, len(l.items))
	for _, item := range l.items {
		documents = append(documents, *item...)
	}
	return documents, true
}

func (l *jsonList) readList() error {
	if open, err := l.decoder.ReadToken(); err != nil || open.Kind() != '{' {
		return errNotAList
	}
	list := map[string]any{}
	for l.decoder.PeekKind() != '}' {
		token, err := l.decoder.ReadToken()
		if err != nil {
			return err
		}
		key := token.String()
		if _, isDuplicate := list[key]; isDuplicate || !slices.Contains([]string{"apiVersion", "kind", "metadata", "items"}, key) {
			return errNotAList
		}
		if key == "items" {
			list[key], err = nil, l.readItems()
		} else {
			list[key], err = l.readValue()
		}
		if err != nil {
			return err
		}
	}
	packed, _ := wire.Pack(list) // If that fails, the result is no List.
	if _, err := l.decoder.ReadToken(); err != nil || !isList(wire.Read(packed)) {
		return errNotAList
	}
	return nil
}

func (l *jsonList) readValue() (value any, err error) {
	text, err := l.decoder.ReadValue()
	if err == nil {
		err = json.Unmarshal(text, &value)
	}
	return value, err
}

func (l *jsonList) readItems() error {
	if open, err := l.decoder.ReadToken(); err != nil || open.Kind() != '[' {
		return errNotAList
	}
	for l.decoder.PeekKind() != ']' {
		text, err := l.decoder.ReadValue()
		if err != nil {
			return err
		}
		start := l.decoder.InputOffset() - int64(len(text))
		l.position, l.offset = l.position.after(l.unread.Next(int(start-l.offset))), start
		item, documents := &piece{parser: l.parser, start: l.position, text: bytes.Clone(text)}, new([]*Document)
		l.items = append(l.items, documents)
		l.workers.Go(func() (err error) {
			*documents, err = item.documents()
			return err
		})
	}
	_, err := l.decoder.ReadToken()
	return err
}
