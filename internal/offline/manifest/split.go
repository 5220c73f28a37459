package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
)

// splitDocuments cuts a file into its YAML documents or JSON values.
func (p *piece) splitDocuments() []*piece {
	if json.Valid(p.text) {
		return []*piece{p}
	}
	if values := p.splitJSONStream(); values != nil {
		return values
	}
	var pieces []*piece
	start, offset, afterDirective := 0, 0, false
	for line := range bytes.Lines(p.text) {
		if startsWithToken(line, "---") {
			// A directive such as %YAML belongs to the document below it.
			if !afterDirective {
				pieces = append(pieces, p.slice(start, offset))
				start = offset
			}
			afterDirective = false
		}
		afterDirective = afterDirective || line[0] == '%'
		offset += len(line)
	}
	return append(pieces, p.slice(start, offset))
}

// splitJSONStream cuts objects that follow one another, as jq prints them. It
// returns nil for anything else.
func (p *piece) splitJSONStream() []*piece {
	var pieces []*piece
	for decoder := json.NewDecoder(bytes.NewReader(p.text)); ; {
		value, err := p.nextJSON(decoder)
		if errors.Is(err, io.EOF) {
			return pieces
		}
		if err != nil || value.text[0] != '{' {
			return nil
		}
		pieces = append(pieces, value)
	}
}

func (p *piece) nextJSON(decoder *json.Decoder) (*piece, error) {
	var raw json.RawMessage
	if err := decoder.Decode(&raw); err != nil {
		return nil, err
	}
	end := int(decoder.InputOffset())
	return p.slice(end-len(raw), end), nil
}

// splitList cuts a List as kubectl prints it into its items. It returns nil for
// anything else.
func (p *piece) splitList() []*piece {
	items, start, end := p.yamlItems()
	if items == nil {
		items, start, end = p.jsonItems()
	}
	if items == nil {
		return nil
	}
	rest := slices.Concat(p.text[:start], p.text[end:])
	values, err := newSource("", rest).piece(0, len(rest)).values()
	if err != nil || len(values) != 1 {
		return nil
	}
	list, _ := values[0].(map[string]any)
	if left, isArray := list["items"].([]any); !isList(list) || len(left) > 0 || (!isArray && list["items"] != nil) {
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
	itemStart := start
	end = start
	for line := range bytes.Lines(p.text[start:]) {
		startsItem := startsWithToken(line, dash)
		if !startsItem && bytes.IndexByte([]byte(" #\n"), line[0]) < 0 {
			break
		}
		if startsItem && end > itemStart {
			items = append(items, p.slice(itemStart, end))
			itemStart = end
		}
		end += len(line)
	}
	return append(items, p.slice(itemStart, end)), start, end
}

// jsonItems returns the items of the array under the top-level key "items", and the range of bytes between its brackets.
func (p *piece) jsonItems() (items []*piece, start, end int) {
	decoder := json.NewDecoder(bytes.NewReader(p.text))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return nil, 0, 0
	}
	for key, _ := decoder.Token(); key != "items"; key, _ = decoder.Token() {
		if _, err := p.nextJSON(decoder); err != nil {
			return nil, 0, 0
		}
	}
	if open, _ := decoder.Token(); open != json.Delim('[') {
		return nil, 0, 0
	}
	start = int(decoder.InputOffset())
	for decoder.More() {
		item, err := p.nextJSON(decoder)
		if err != nil {
			return nil, 0, 0
		}
		items, end = append(items, item), int(decoder.InputOffset())
	}
	return items, start, end
}

// startsWithToken reports whether text starts with token and then a blank.
func startsWithToken(text []byte, token string) bool {
	rest, ok := bytes.CutPrefix(text, []byte(token))
	return ok && (len(rest) == 0 || rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\n')
}
