package terminal

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// lineWidth is where Kubernetes tools wrap a long string.
const lineWidth = 80

// EncodeYAML returns the JSON form of a value as YAML, laid out as Kubernetes tools do. Reading the text gives the same
// value again, and the text holds no invisible characters.
//
// It does not use sigs.k8s.io/yaml, which cannot be told to quote a string and which fails on some valid keys.
func EncodeYAML(value any) (string, error) {
	asJSON, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	decoder := json.NewDecoder(bytes.NewReader(asJSON))
	decoder.UseNumber()
	var plain any
	if err := decoder.Decode(&plain); err != nil {
		return "", err
	}

	text, err := yaml.Dump(forYAML(plain), yaml.WithV2Defaults(), yaml.WithCompactSeqIndent(), yaml.WithLineWidth(lineWidth))
	if err != nil {
		return "", err
	}
	// The library escapes only some invisible characters. The others are all inside double quotes, where YAML accepts Go's escapes.
	return replaceInvisible(string(text), func(r rune) string {
		if r == '\n' {
			return "\n"
		}
		return escapeRune(r)
	}), nil
}

// forYAML returns a copy of a JSON value in which each string and number has the Go type that the library writes correctly.
func forYAML(value any) any {
	switch value := value.(type) {
	case map[string]any:
		object := make(map[any]any, len(value))
		for key, field := range value {
			object[forYAML(key)] = forYAML(field)
		}
		return object
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = forYAML(item)
		}
		return list
	case json.Number:
		// As a float, a million would be written as 1e+06.
		if whole, err := value.Int64(); err == nil {
			return whole
		}
		number, _ := strconv.ParseFloat(value.String(), 64) // encoding/json wrote it.
		return number
	case string:
		if needsDoubleQuotes(value) {
			return doubleQuoted(value)
		}
	}
	return value
}

// needsDoubleQuotes reports whether the style that the library would choose for a string could change or hide its content.
func needsDoubleQuotes(text string) bool {
	switch {
	case text == "<<" || text == "=":
		// Without quotes, YAML 1.1 reads these as the merge key and the default value key.
		return true
	case strings.Contains(text, "\n") && (text[0] == ' ' || text[0] == '\n'):
		// The library gets the indentation of such a block wrong.
		return true
	}
	return strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && isInvisible(r) })
}

// A doubleQuoted string is written in double quotes, the only style of YAML that has escapes.
type doubleQuoted string

// MarshalYAML implements yaml.Marshaler.
func (s doubleQuoted) MarshalYAML() (any, error) {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: string(s)}, nil
}
