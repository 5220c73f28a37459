package manifest

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
)

// A Position is a place in a file. Lines and columns count from 1, and are 0
// when unknown.
type Position struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

func (p Position) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// after returns the position at the end of a text that starts at p.
func (p Position) after(text []byte) Position {
	if end := bytes.LastIndexByte(text, '\n'); end >= 0 {
		p.Line, p.Column, text = p.Line+bytes.Count(text, []byte("\n")), 1, text[end+1:]
	}
	p.Column += utf8.RuneCount(text)
	return p
}

// An Error says where a file cannot be read, and why.
type Error struct {
	Position Position
	Message  string
}

func (e *Error) Error() string { return e.Position.String() + ": " + e.Message }

// Locate returns the position of the field at path. If that field does not exist, it returns that of its nearest parent.
// A field that comes from a YAML alias has its position at the anchor.
func (d *Document) Locate(path fieldpath.Path) Position {
	if len(path) == 0 || d.piece == nil {
		return d.start
	}
	return d.piece.locate(d.piece.tree(), slices.Concat(d.path, path))
}

func (p *piece) locate(node *yaml.Node, path fieldpath.Path) Position {
	place := &yaml.Node{Line: 1, Column: 1}
	for _, segment := range path {
		key, value := child(node, segment)
		if value == nil {
			break
		}
		place, node = key, value
	}
	return p.position(place.Line, place.Column)
}

// child returns the value that segment leads to. It also returns the node whose position should be reported, which is the
// key for a field, and the item itself for a list.
func child(node *yaml.Node, segment fieldpath.Segment) (place, value *yaml.Node) {
	node = resolve(node)
	if node.Kind == yaml.SequenceNode && segment.IsIndex && segment.Index < len(node.Content) {
		return node.Content[segment.Index], node.Content[segment.Index]
	}
	if node.Kind != yaml.MappingNode {
		return nil, nil
	}
	// Search backwards, because a later key or merge overrides an earlier one.
	for i := len(node.Content) - 2; i >= 0; i -= 2 {
		key := node.Content[i]
		if !isMerge(key) {
			if key.Value == segment.Key {
				return key, node.Content[i+1]
			}
			continue
		}
		for _, merged := range mergeSources(node.Content[i+1]) {
			if place, value := child(merged, segment); value != nil {
				return place, value
			}
		}
	}
	return nil, nil
}
