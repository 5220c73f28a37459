package terminal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf16"
)

// JSON prints a value as indented JSON.
func (p *Printer) JSON(value any) {
	text, err := encodeJSON(value, "  ")
	p.writeEncoded(text, err)
}

// YAML prints a value as one document of a YAML stream.
func (p *Printer) YAML(value any) {
	text, err := EncodeYAML(value)
	p.writeEncoded("---\n"+text, err)
}

func (p *Printer) writeEncoded(text string, err error) {
	if p.err == nil {
		p.err = err
	}
	p.write(text)
}

// Value returns a value as JSON on one line, so that 1 and "1" look different.
func Value(value any) string {
	text, err := encodeJSON(value, "")
	if err != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSuffix(text, "\n")
}

func encodeJSON(value any, indent string) (string, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return "", err
	}
	// encoding/json leaves most invisible characters as they are. They can only be inside strings, so escaping them is safe.
	return replaceInvisible(encoded.String(), func(r rune) string {
		if r == '\n' {
			return "\n"
		}
		var escaped strings.Builder
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
		return escaped.String()
	}), nil
}
