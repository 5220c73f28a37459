package manifest

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// A cutter cuts smaller pieces from a piece, from front to back.
type cutter struct {
	whole    *piece
	offset   int
	position Position // Of offset.
	pieces   []*piece
}

func (p *piece) cutter() *cutter { return &cutter{whole: p, position: p.start} }

func (c *cutter) cut(start, end int) {
	c.position, c.offset = c.position.after(c.whole.text[c.offset:start]), start
	c.pieces = append(c.pieces, &piece{parser: c.whole.parser, start: c.position, text: c.whole.text[start:end]})
}

// splitDocuments cuts a file into its YAML documents or JSON objects.
func (p *piece) splitDocuments() []*piece {
	if objects := p.splitJSONStream(); objects != nil {
		return objects
	}
	c := p.cutter()
	start, offset, afterDirective := 0, 0, false
	for line := range bytes.Lines(p.text) {
		if startsWithToken(line, "---") {
			// A directive such as %YAML belongs to the document below it.
			if !afterDirective {
				c.cut(start, offset)
				start = offset
			}
			afterDirective = false
		}
		afterDirective = afterDirective || line[0] == '%'
		offset += len(line)
	}
	c.cut(start, offset)
	return c.pieces
}

// splitJSONStream cuts JSON objects that follow one another, as jq prints them. It returns nil for anything else.
func (p *piece) splitJSONStream() []*piece {
	c := p.cutter()
	for decoder := jsontext.NewDecoder(bytes.NewBuffer(p.text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); ; {
		value, err := decoder.ReadValue()
		if errors.Is(err, io.EOF) {
			return c.pieces
		}
		if err != nil || value.Kind() != '{' {
			return nil
		}
		end := int(decoder.InputOffset())
		c.cut(end-len(value), end)
	}
}

// splitList cuts a List in YAML, as kubectl prints it, into its items. It returns nil for anything else.
func (p *piece) splitList() []*piece {
	items, start, end := p.yamlItems()
	if items == nil {
		return nil
	}
	rest := piece{parser: &parser{}, text: slices.Concat(p.text[:start], p.text[end:])}
	values, _, err := rest.values()
	if list := values.Index(0); err != nil || values.Index(1).Exists() || !isList(list) || list.At("items").IsSet() {
		return nil
	}
	return items
}

// yamlItems returns the items of the block sequence under the top-level key "items", and where it starts and ends.
func (p *piece) yamlItems() (items []*piece, start, end int) {
	const key = "\nitems:\n"
	if start = bytes.Index(p.text, []byte(key)); start < 0 {
		return nil, 0, 0
	}
	start += len(key)
	indent := len(p.text[start:]) - len(bytes.TrimLeft(p.text[start:], " "))
	dash := string(p.text[start:start+indent]) + "-"
	if !startsWithToken(p.text[start:], dash) {
		return nil, 0, 0
	}
	c, itemStart := p.cutter(), start
	end = start
	for line := range bytes.Lines(p.text[start:]) {
		startsItem := startsWithToken(line, dash)
		if !startsItem && bytes.IndexByte([]byte(" #\n"), line[0]) < 0 {
			break
		}
		if startsItem && end > itemStart {
			c.cut(itemStart, end)
			itemStart = end
		}
		end += len(line)
	}
	c.cut(itemStart, end)
	return c.pieces, start, end
}

// startsWithToken reports whether text starts with token and then a blank.
func startsWithToken(text []byte, token string) bool {
	rest, ok := bytes.CutPrefix(text, []byte(token))
	return ok && (len(rest) == 0 || rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\n')
}
