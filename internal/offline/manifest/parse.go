package manifest

import (
	"bytes"
	"errors"
	"runtime"
	"slices"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Parse returns the documents in a file's content, in order. Its error joins an
// *Error for each document that cannot be read.
func Parse(name string, content []byte) ([]*Document, error) {
	return parseFile(name, content, false)
}

// ParseWithoutMerges is like Parse, but reads "<<" as an ordinary key.
func ParseWithoutMerges(name string, content []byte) ([]*Document, error) {
	return parseFile(name, content, true)
}

func parseFile(name string, content []byte, ignoresMerges bool) ([]*Document, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return nil, &Error{Position: Position{File: name}, Message: err.Error()}
	}
	if bytes.ContainsRune(text, '\r') {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	if err := checkText(name, text); err != nil {
		return nil, err
	}
	file := newSource(name, text)
	file.ignoresMerges = ignoresMerges
	return inParallel(file.piece(0, len(text)).splitDocuments(), parseDocument)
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
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, p := range pieces {
		workers.Go(func() error {
			documents[i], errs[i] = parse(p)
			return errs[i]
		})
	}
	if workers.Wait() != nil {
		return nil, errors.Join(errs...)
	}
	return slices.Concat(documents...), nil
}
