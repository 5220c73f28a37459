package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
	"weak"

	"go.yaml.in/yaml/v3"
	kjson "sigs.k8s.io/json"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
)

// A source is the text of a file.
type source struct {
	name       string
	text       []byte
	lineStarts func() []int

	ignoresMerges bool // Whether "<<" is an ordinary key.
}

func newSource(name string, text []byte) *source {
	return &source{name: name, text: text, lineStarts: sync.OnceValue(func() []int {
		starts := []int{0}
		for line := range bytes.Lines(text) {
			starts = append(starts, starts[len(starts)-1]+len(line))
		}
		return starts
	})}
}

// A piece is a part of a file that can be parsed by itself, such as one document or one item of a List. A parse tree takes
// about thirty times the memory of its text, so a large file is parsed one piece at a time.
type piece struct {
	source *source
	start  int
	text   []byte

	mu     sync.Mutex
	parsed weak.Pointer[yaml.Node]
}

func (s *source) piece(start, end int) *piece {
	return &piece{source: s, start: start, text: s.text[start:end]}
}

// tree returns the piece's parse tree, for looking up positions. It is cached by a weak pointer. Otherwise a report that
// gives the position of every document would keep all of their trees in memory.
func (p *piece) tree() *yaml.Node {
	p.mu.Lock()
	defer p.mu.Unlock()
	tree := p.parsed.Value()
	if tree == nil {
		tree, _ = p.parse() // Some JSON is not valid YAML. Its fields get the position of the piece's start.
		p.parsed = weak.Make(tree)
	}
	return tree
}

func (p *piece) slice(start, end int) *piece { return p.source.piece(p.start+start, p.start+end) }

// position converts a line and column in the piece to a position in its file.
func (p *piece) position(line, column int) Position {
	starts := p.source.lineStarts()
	before, atLineStart := slices.BinarySearch(starts, p.start)
	if !atLineStart {
		before--
	}
	if line == 1 && column > 0 {
		column += utf8.RuneCount(p.source.text[starts[before]:p.start])
	}
	return Position{File: p.source.name, Line: before + line, Column: column}
}

// parse returns the piece's documents as the items of a sequence.
func (p *piece) parse() (*yaml.Node, error) {
	documents := &yaml.Node{Kind: yaml.SequenceNode}
	for decoder := yaml.NewDecoder(bytes.NewReader(p.text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return documents, p.syntaxError(err)
		}
		documents.Content = append(documents.Content, document.Content...)
	}
}

var (
	linePrefix    = regexp.MustCompile(`^line (\d+): `)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
)

// syntaxError adds a position to an error of the YAML library. The library has the line only in the error's text.
func (p *piece) syntaxError(err error) error {
	line, message := 1, strings.TrimPrefix(err.Error(), "yaml: ")
	if match := linePrefix.FindStringSubmatch(message); match != nil {
		line, _ = strconv.Atoi(match[1])
		message = message[len(match[0]):]
	} else if match := unknownAnchor.FindStringSubmatch(message); match != nil {
		before, _, _ := bytes.Cut(p.text, []byte("*"+match[1]))
		line += bytes.Count(before, []byte("\n"))
	}
	return &Error{Position: p.position(line, 0), Message: "broken YAML: " + message}
}

// values returns the piece's documents as JSON values.
func (p *piece) values() ([]any, error) {
	if json.Valid(p.text) {
		var value any
		// A duplicate key is left to the YAML parser, which knows its line.
		if duplicates, err := kjson.UnmarshalStrict(p.text, &value); err == nil && len(duplicates) == 0 {
			return []any{value}, nil
		}
	}
	tree, err := p.parse()
	if err != nil {
		return nil, err
	}
	value, err := newConverter(p).value(tree, 0)
	values, _ := value.([]any)
	return values, err
}

func (p *piece) documents() ([]*Document, error) {
	values, err := p.values()
	if err != nil {
		return nil, err
	}
	return p.flatten(values, nil)
}

// flatten returns the documents in value. It opens arrays and Kubernetes Lists.
func (p *piece) flatten(value any, path fieldpath.Path) ([]*Document, error) {
	object, _ := value.(map[string]any)
	items, isArray := value.([]any)
	switch {
	case value == nil:
		return nil, nil
	case isList(object):
		return p.flatten(object["items"], path.Field("items"))
	case !isArray:
		document, err := newDocument(object, p, path)
		return []*Document{document}, err
	}
	var documents []*Document
	for i, item := range items {
		found, err := p.flatten(item, path.Index(i))
		if err != nil {
			return nil, err
		}
		documents = append(documents, found...)
	}
	return documents, nil
}

// isList reports whether an object is a Kubernetes List. A resource such as a PrefixList is not one, and has a name.
func isList(object map[string]any) bool {
	kind, _ := object["kind"].(string)
	metadata, _ := object["metadata"].(map[string]any)
	_, hasItems := object["items"]
	return hasItems && strings.HasSuffix(kind, "List") && metadata["name"] == nil
}
