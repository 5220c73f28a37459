package rewrite

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// A parser gives each node of the YAML library its text. The library says only where a node starts, so the parser walks
// through the text beside the library's tree to find where each one ends.
type parser struct {
	text  string
	at    int // Everything before this offset has been given to a node.
	start map[*yaml.Node]int
	nodes map[*yaml.Node]*node

	// lineStart is the start of the line that holds the offset searched. It saves searching a long line again and again.
	lineStart, searched int
}

// parse returns a file's documents as the items of a sequence.
func parse(text string) (*node, error) {
	p := &parser{text: text, start: map[*yaml.Node]int{}, nodes: map[*yaml.Node]*node{}}
	documents, err := p.decodeJSON()
	if err != nil {
		documents, err = p.decodeYAML()
	}
	if err != nil {
		return nil, err
	}
	file := &node{kind: sequence}
	for _, document := range documents {
		file.entries = append(file.entries, p.item(document))
	}
	file.foot = p.take(len(text))
	return file, nil
}

// yamlBreak matches what the YAML library counts as the end of a line.
var yamlBreak = regexp.MustCompile(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`)

func (p *parser) decodeYAML() ([]*yaml.Node, error) {
	lineStarts := []int{0}
	for _, match := range yamlBreak.FindAllStringIndex(p.text, -1) {
		lineStarts = append(lineStarts, match[1])
	}
	line, column, offset := 1, 1, 0
	var place func(n *yaml.Node)
	place = func(n *yaml.Node) {
		if n.Line > len(lineStarts) {
			p.start[n] = len(p.text)
			return
		}
		if n.Line != line || n.Column < column {
			line, column, offset = n.Line, 1, lineStarts[n.Line-1]
		}
		for ; column < n.Column; column++ {
			_, size := utf8.DecodeRuneInString(p.text[offset:])
			offset += size
		}
		p.start[n] = offset
		for _, child := range n.Content {
			place(child)
		}
	}
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(p.text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		if root := document.Content[0]; root.Tag != "!!null" {
			place(root)
			documents = append(documents, root)
		}
	}
}

// decodeJSON is needed because the YAML library refuses some JSON, such as several objects in a row and \ud83d\ude00.
func (p *parser) decodeJSON() ([]*yaml.Node, error) {
	decoder := json.NewDecoder(strings.NewReader(p.text))
	decoder.UseNumber()
	var documents []*yaml.Node
	for decoder.More() {
		document, err := p.decodeJSONValue(decoder)
		if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
	return documents, nil
}

func (p *parser) decodeJSONValue(decoder *json.Decoder) (*yaml.Node, error) {
	start := len(p.text) - len(strings.TrimLeft(p.text[decoder.InputOffset():], ",: \t\r\n"))
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	n := &yaml.Node{Kind: yaml.ScalarNode, Value: p.text[start:decoder.InputOffset()]}
	p.start[n] = start
	switch token := token.(type) {
	case nil:
		n.Tag = "!!null"
	case string:
		n.Value, n.Style = token, yaml.DoubleQuotedStyle
	case json.Delim:
		if n.Kind, n.Style = yaml.SequenceNode, yaml.FlowStyle; token == '{' {
			n.Kind = yaml.MappingNode
		}
		for decoder.More() {
			child, err := p.decodeJSONValue(decoder)
			if err != nil {
				return nil, err
			}
			n.Content = append(n.Content, child)
		}
		_, err = decoder.Token()
	}
	return n, err
}

// take returns the text up to an offset, and moves there.
func (p *parser) take(end int) string {
	start := p.at
	p.at = max(start, end)
	return p.text[start:p.at]
}

// takeMatch takes what a pattern that starts with ^ matches.
func (p *parser) takeMatch(pattern *regexp.Regexp) string {
	return p.take(p.at + len(pattern.FindString(p.text[p.at:])))
}

const blanks = `(?:\s|#[^\r\n]*[\r\n])*` // White space and comments.

var (
	properties     = regexp.MustCompile(`^(?:[&!][^\s,\[\]{}]*[ \t]*)*`)
	leadingBlanks  = regexp.MustCompile(`^` + blanks)
	openingBracket = regexp.MustCompile(`^` + blanks + `[\[{]`)
	closingBracket = regexp.MustCompile(`^` + blanks + `[\]}]`)
	comma          = regexp.MustCompile(`^` + blanks + `,`)
	colon          = regexp.MustCompile(`^[ \t]*:`)
	lineComment    = regexp.MustCompile(`^[ \t]*#[^\r\n]*`)
	restOfLine     = regexp.MustCompile(`^[ \t]*(?:#[^\r\n]*)?`)
	commentLine    = regexp.MustCompile(`^\s*[\r\n]([ \t]*)#[^\r\n]*`)
	emptyLine      = regexp.MustCompile(`^(?:\r\n|\r|\n) *`)
	doubleQuoted   = regexp.MustCompile(`^` + blanks + `"(?s:[^"\\]|\\.)*"`)
	singleQuoted   = regexp.MustCompile(`^` + blanks + `'(?:[^']|'')*'`)
	blockHeader    = regexp.MustCompile(`^` + blanks + `[|>][^\r\n]*`)
)

func isBlockMapping(n *yaml.Node) bool {
	return n.Kind == yaml.MappingNode && n.Style&yaml.FlowStyle == 0
}

func (p *parser) node(from *yaml.Node) *node {
	n := &node{value: from.Value, isNull: from.Tag == "!!null", isFlow: from.Style&yaml.FlowStyle != 0}
	if from.Anchor != "" {
		p.nodes[from] = n
	}
	// A mapping may start where its first key does. An anchor there is the key's.
	if len(from.Content) == 0 || p.start[from.Content[0]] > p.at {
		n.head = p.takeMatch(properties)
	}
	switch from.Kind {
	case yaml.AliasNode:
		n.kind, n.target, n.text = alias, p.nodes[from.Alias], p.take(p.at+len("*"+from.Value))
	case yaml.MappingNode:
		n.kind = mapping
		p.collection(n, from)
	case yaml.SequenceNode:
		n.kind = sequence
		p.collection(n, from)
	default:
		n.text = p.scalar(from)
	}
	return n
}

func (p *parser) collection(n *node, from *yaml.Node) {
	// The one pair in [a: b] is a flow mapping with no brackets.
	if n.isFlow = n.isFlow && (len(from.Content) == 0 || p.start[from.Content[0]] > p.at); n.isFlow {
		n.head += p.takeMatch(openingBracket) + p.takeMatch(lineComment)
	} else if n.head != "" {
		n.head += p.takeMatch(lineComment)
	}
	if len(from.Content) > 0 {
		n.indent = p.indentAt(p.start[from.Content[0]], n.isFlow)
	}
	for i := 0; i < len(from.Content); i++ {
		var e *entry
		if n.kind == mapping {
			e = p.field(from.Content[i], from.Content[i+1])
			i++
		} else {
			e = p.item(from.Content[i])
		}
		if n.isFlow {
			e.gap, n.trailingComma = strings.CutSuffix(p.takeMatch(comma), ",")
			e.tail = p.takeMatch(lineComment)
		} else if n.kind == mapping {
			e.tail = p.commentsBelow(n.indent)
		}
		n.entries = append(n.entries, e)
	}
	if n.isFlow {
		n.foot = p.takeMatch(closingBracket)
	}
}

// indentAt returns the indentation for the entries of a collection whose first entry is at an offset.
func (p *parser) indentAt(offset int, isFlow bool) string {
	if offset < p.searched {
		p.lineStart, p.searched = 0, 0
	}
	if i := strings.LastIndexAny(p.text[p.searched:offset], "\r\n"); i >= 0 {
		p.lineStart = p.searched + i + 1
	}
	p.searched = offset
	before := p.text[p.lineStart:offset]
	if isFlow {
		return before[:len(before)-len(strings.TrimLeft(before, " \t"))]
	}
	return strings.Repeat(" ", len(before))
}

func (p *parser) item(value *yaml.Node) *entry {
	e := &entry{lead: p.take(p.start[value])}
	e.value = p.node(value)
	return e
}

func (p *parser) field(key, value *yaml.Node) *entry {
	e := &entry{name: key.Value, isMerge: key.Tag == "!!merge", lead: p.take(p.start[key])}
	start := p.at
	p.node(key)
	p.takeMatch(colon)
	if isBlockMapping(value) && p.start[value] == p.start[value.Content[0]] {
		// The comments above the mapping's first key belong to that key.
		p.takeMatch(lineComment)
	} else {
		p.take(p.start[value])
	}
	e.key = p.text[start:p.at]
	e.value = p.node(value)
	return e
}

// commentsBelow takes the rest of the line, and the comments after it that are indented further than a key.
func (p *parser) commentsBelow(indent string) string {
	start := p.at
	p.takeMatch(restOfLine)
	for {
		match := commentLine.FindStringSubmatch(p.text[p.at:])
		if match == nil || len(match[1]) <= len(indent) {
			return p.text[start:p.at]
		}
		p.take(p.at + len(match[0]))
	}
}

func (p *parser) scalar(n *yaml.Node) string {
	start := p.at
	switch {
	case n.Style&yaml.DoubleQuotedStyle != 0:
		p.takeMatch(doubleQuoted)
	case n.Style&yaml.SingleQuotedStyle != 0:
		p.takeMatch(singleQuoted)
	case n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		p.takeMatch(blockHeader)
		p.skipWords(n.Value)
		// Under |+ the empty lines at the end are part of the value.
		p.takeMatch(restOfLine)
		words := strings.TrimRight(n.Value, " \n")
		for range strings.Count(n.Value[len(words):], "\n") - min(len(words), 1) {
			p.takeMatch(emptyLine)
		}
	case n.Value != "":
		p.takeMatch(leadingBlanks)
		p.skipWords(n.Value)
	}
	return p.text[start:p.at]
}

// skipWords moves past a scalar that has no escapes. Its text differs from its value only in white space.
func (p *parser) skipWords(value string) {
	for word := range strings.FieldsSeq(value) {
		if i := strings.Index(p.text[p.at:], word); i >= 0 {
			p.at += i + len(word)
		}
	}
}
