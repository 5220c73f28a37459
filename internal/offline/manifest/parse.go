package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"runtime"
	"slices"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A parser parses files, one after another.
type parser struct {
	aliases *aliasBudget
	// literalKeys is set for files that a program wrote. A key is then never a merge, nor a typing mistake.
	literalKeys bool
}

// Parse returns the documents in a file's content, in order. Its error joins an *Error for each document that cannot be read.
func Parse(name string, content []byte) ([]*Document, error) {
	return (&parser{aliases: newAliasBudget()}).parse(name, content)
}

// ParseWithoutMerges is like Parse, but reads "<<" as an ordinary key.
func ParseWithoutMerges(name string, content []byte) ([]*Document, error) {
	return (&parser{aliases: newAliasBudget(), literalKeys: true}).parse(name, content)
}

func toUTF8() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

func startOf(file string) Position { return Position{File: file, Line: 1, Column: 1} }

func (p *parser) parse(name string, content []byte) ([]*Document, error) {
	if documents, ok := p.stream(name, bytes.NewReader(content)); ok {
		return documents, nil
	}
	text, _, err := transform.Bytes(toUTF8(), content)
	if err != nil {
		return nil, &Error{Position: Position{File: name}, Message: err.Error()}
	}
	if bytes.ContainsRune(text, '\r') {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	if err := checkText(name, text); err != nil {
		return nil, err
	}
	p.aliases.grow(len(text))
	file := &piece{parser: p, start: startOf(name), text: text}
	documents, err := inParallel(file.splitDocuments(), parseDocument)
	if err = cmp.Or(p.aliases.err(), err); err != nil {
		return nil, err
	}
	return documents, nil
}

// stream returns the documents of a file that is one List in JSON, and false for any other file.
func (p *parser) stream(name string, content io.Reader) ([]*Document, bool) {
	return p.readJSONList(transform.NewReader(content, toUTF8()), startOf(name))
}

// checkText returns an error that names the first line that is not UTF-8. The YAML library would not say which line it is,
// and the JSON library would silently replace the bytes.
func checkText(name string, text []byte) error {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return &Error{Position: Position{File: name, Line: number}, Message: "this is not UTF-8 text: save the file as UTF-8"}
		}
	}
	return nil
}

func parseDocument(p *piece) ([]*Document, error) {
	if bytes.HasPrefix(p.text, []byte("{")) {
		if documents, ok := p.parser.readJSONList(bytes.NewReader(p.text), p.start); ok {
			return documents, nil
		}
	}
	if items := p.splitList(); items != nil {
		// This fails if one item refers to an anchor in another. The List is then parsed as a whole.
		if documents, err := inParallel(items, (*piece).documents); err == nil {
			return documents, nil
		}
	}
	return p.documents()
}

func inParallel(pieces []*piece, parse func(*piece) ([]*Document, error)) ([]*Document, error) {
	documents, errs := make([][]*Document, len(pieces)), make([]error, len(pieces))
	var workers errgroup.Group
	// A goroutine for each piece would have to grow a new stack each time.
	cores := runtime.GOMAXPROCS(0)
	for first := range min(len(pieces), cores) {
		workers.Go(func() error {
			for i := first; i < len(pieces); i += cores {
				documents[i], errs[i] = parse(pieces[i])
			}
			return nil
		})
	}
	_ = workers.Wait() // Every piece's error is wanted, in order.
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return slices.Concat(documents...), nil
}
