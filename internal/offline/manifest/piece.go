package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	kjson "sigs.k8s.io/json"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A piece is a part of a file that can be parsed by itself, such as one document or one item of a List. A parse tree takes
// about thirty times the memory of its text, so a large file is parsed one piece at a time.
type piece struct {
	parser *parser
	start  Position
	text   []byte

	once sync.Once
	kept *yaml.Node
}

// tree returns the piece's parse tree, for looking up the positions of fields. Few pieces are ever asked for one.
func (p *piece) tree() *yaml.Node {
	p.once.Do(func() {
		p.kept, _ = p.parse() // Some JSON is not valid YAML. Its fields get the position of the piece's start.
	})
	return p.kept
}

// position converts a line and column in the piece to a position in its file.
func (p *piece) position(line, column int) Position {
	if line == 1 && column > 0 {
		column += p.start.Column - 1
	}
	return Position{File: p.start.File, Line: p.start.Line + line - 1, Column: column}
}

// parse returns the piece's documents as the items of a sequence. The error is the YAML library's own.
func (p *piece) parse() (*yaml.Node, error) {
	documents := &yaml.Node{Kind: yaml.SequenceNode}
	for decoder := yaml.NewDecoder(bytes.NewReader(p.text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return documents, err
		}
		documents.Content = append(documents.Content, document.Content...)
	}
}

// values returns the list of the piece's documents, and their parse tree if it had to make one. The list is missing if the budget
// for aliases is used up, which the budget itself reports.
func (p *piece) values() (wire.Value, *yaml.Node, error) {
	if json.Valid(p.text) {
		var value any
		// A duplicate key is left to the YAML parser, which knows its line.
		if duplicates, err := kjson.UnmarshalStrict(p.text, &value); err == nil && len(duplicates) == 0 {
			if packed, err := wire.Pack(map[string]any{"": []any{value}}); err == nil {
				return wire.Read(packed).At(""), nil, nil
			}
		}
	}
	tree, err := p.parse()
	if err != nil {
		return wire.Value{}, nil, p.syntaxError(err)
	}
	if isAllowed, err := p.parser.aliases.spend(p, tree); !isAllowed {
		return wire.Value{}, nil, err
	}
	values, err := convert(p, tree)
	return values, tree, err
}

func (p *piece) documents() ([]*Document, error) {
	if d := p.jsonDocument(); d != nil {
		return []*Document{d}, nil
	}
	values, tree, err := p.values()
	if err != nil {
		return nil, err
	}
	if tree == nil && values.Exists() {
		tree = p.tree()
	}
	return p.appendDocuments(nil, values, nil, tree), nil
}

// appendDocuments appends the documents in value. It opens arrays and Kubernetes Lists.
func (p *piece) appendDocuments(documents []*Document, value wire.Value, path fieldpath.Path, tree *yaml.Node) []*Document {
	switch {
	case !value.IsSet():
		return documents
	case isList(value):
		return p.appendDocuments(documents, value.At("items"), path.Field("items"), tree)
	case value.Kind() != wire.List:
		place := Document{start: p.locate(tree, path), piece: p, path: path}
		return append(documents, place.withPacked(value.Struct()))
	}
	for i, item := range slices.Collect(value.Items()) {
		documents = p.appendDocuments(documents, item, path.Index(i), tree)
	}
	return documents
}

// isList reports whether an object is a Kubernetes List. A resource such as a PrefixList is not one, and has a name.
func isList(object wire.Value) bool {
	return strings.HasSuffix(object.At("kind").Text(), "List") && object.At("items").Exists() && !object.At("metadata", "name").IsSet()
}
