package terminal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"sigs.k8s.io/yaml"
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

// EncodeYAML returns a value as Kubernetes tools write it.
func EncodeYAML(value any) (string, error) {
	text, err := encodeJSON(value, "")
	if err != nil {
		return "", err
	}
	converted, err := yaml.JSONToYAML([]byte(text))
	return string(converted), err
}

// Value returns a JSON value on one line, so that 1 and "1" look different.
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
	// encoding/json escapes only the control characters below the space.
	var safe strings.Builder
	for _, r := range encoded.String() {
		if r != '\n' && drivesTerminal(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
			continue
		}
		safe.WriteRune(r)
	}
	return safe.String(), nil
}
