// Package rewrite changes objects in a YAML or JSON file, and leaves the rest of the text alone. Comments, order, quoting,
// anchors, line endings, the encoding and other documents stay as they are. New text follows the style around it.
//
// Each change is made twice: to the text, and to a copy of the object's value. Result reads the new text back and compares
// the two. So a change that would reach further than was asked, as through a shared anchor, is an error.
package rewrite

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

// A File is a file whose objects can be changed.
type File struct {
	Objects []*Object

	name     string
	encoding encoding.Encoding
	newline  string
	tree     *node
	err      error // The first change that could not be made.
}

// An Object is a document of a File. The embedded Document goes on describing it as it was read.
type Object struct {
	*manifest.Document

	file                *File
	root                *node
	newline, dashIndent string
	want                map[string]any // The value that the text must have after the changes.
}

// Open reads a file's content.
func Open(name string, content []byte) (*File, error) {
	documents, err := manifest.Parse(name, content)
	if err != nil {
		return nil, err
	}
	f := &File{name: name, encoding: encodingOf(content)}
	text, err := f.encoding.NewDecoder().String(string(content))
	if err == nil {
		f.tree, err = parse(text)
	}
	if err != nil {
		return nil, f.errorf("cannot edit this file: %v", err)
	}
	roots := objectsIn(f.tree)
	if len(roots) != len(documents) {
		return nil, f.errorf("cannot edit this file: its documents cannot be told apart")
	}
	f.newline = cmp.Or(lineBreak.FindString(text), "\n")
	for i, d := range documents {
		o := &Object{Document: d, file: f, root: roots[i], want: d.Map()}
		// Files that were joined together may differ in their line endings.
		var own strings.Builder
		o.root.print(&own, f.newline)
		o.newline = cmp.Or(lineBreak.FindString(own.String()), f.newline)
		o.dashIndent, _ = dashIndentOf(o.root)
		f.Objects = append(f.Objects, o)
	}
	return f, nil
}

// encodingOf returns the encoding that a byte-order mark names. It writes the mark again.
func encodingOf(content []byte) encoding.Encoding {
	for _, e := range []encoding.Encoding{
		unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		space, _ := e.NewEncoder().Bytes([]byte(" "))
		if mark := bytes.TrimRight(space, " \x00"); bytes.HasPrefix(content, mark) {
			return e
		}
	}
	return encoding.Nop
}

// objectsIn opens arrays and Lists, as package manifest does.
func objectsIn(n *node) []*node {
	n = n.resolve()
	kind, items, metadata := n.field("kind"), n.field("items"), n.field("metadata")
	switch {
	case n.isNull:
		return nil
	case kind != nil && items != nil && strings.HasSuffix(kind.value.resolve().value, "List") &&
		(metadata == nil || metadata.value.field("name") == nil):
		return objectsIn(items.value)
	case n.kind != sequence:
		return []*node{n}
	}
	var objects []*node
	for _, item := range n.entries {
		objects = append(objects, objectsIn(item.value)...)
	}
	return objects
}

func (f *File) errorf(format string, args ...any) error {
	return &manifest.Error{Position: manifest.Position{File: f.name}, Message: fmt.Sprintf(format, args...)}
}

// A Result is a file after its changes.
type Result struct {
	Text      string               // In UTF-8, with no byte-order mark.
	Content   []byte               // In the file's own encoding.
	Documents []*manifest.Document // One for each of the File's Objects.
}

// Result returns the changed file, or why the changes cannot be made to its text.
func (f *File) Result() (*Result, error) {
	if f.err != nil {
		return nil, f.err
	}
	var text strings.Builder
	f.tree.print(&text, f.newline)
	r := &Result{Text: text.String()}
	var err error
	if r.Content, err = f.encoding.NewEncoder().Bytes([]byte(r.Text)); err == nil {
		r.Documents, err = manifest.Parse(f.name, r.Content)
	}
	if err != nil {
		return nil, f.errorf("the edited file could not be read, which happens when an alias has to move above its anchor (%v)", err)
	}
	if len(r.Documents) != len(f.Objects) {
		return nil, f.errorf("the edit would change the number of documents")
	}
	for i, o := range f.Objects {
		if got := r.Documents[i].Map(); !reflect.DeepEqual(o.want, got) {
			path := firstDifference(o.want, got, nil)
			return nil, o.errorf(path, "the edit would give %s the wrong value: if it shares an anchor with another field, write it out", path)
		}
	}
	return r, nil
}

// firstDifference returns the path at which two unequal values part.
func firstDifference(want, got any, at fieldpath.Path) fieldpath.Path {
	var children []fieldpath.Path
	for _, value := range []any{want, got} {
		object, _ := value.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(object)) {
			children = append(children, at.Field(key))
		}
		list, _ := value.([]any)
		for i := range list {
			children = append(children, at.Index(i))
		}
	}
	for _, child := range children {
		a, _ := fieldpath.Child(want, child[len(at)])
		if b, _ := fieldpath.Child(got, child[len(at)]); !reflect.DeepEqual(a, b) {
			return firstDifference(a, b, child)
		}
	}
	return at
}

func (o *Object) errorf(at fieldpath.Path, format string, args ...any) error {
	return &manifest.Error{Position: o.Locate(at), Message: fmt.Sprintf(format, args...)}
}
