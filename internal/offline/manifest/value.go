package manifest

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// maxDepth is how deep values may nest, which is as deep as in a request.
const maxDepth = wire.MaxDepth

// A converter turns YAML nodes into the JSON values that sigs.k8s.io/yaml would give. We cannot use that library, because
// it reports no positions. go.yaml.in/yaml/v3 does, but it follows YAML 1.2 where Kubernetes follows 1.1.
type converter struct{ piece *piece }

func (c converter) errorf(at *yaml.Node, format string, args ...any) error {
	return &Error{Position: c.piece.position(at.Line, at.Column), Message: fmt.Sprintf(format, args...)}
}

func (c converter) value(written *yaml.Node, depth int) (any, error) {
	node := resolve(written)
	if depth > maxDepth {
		return nil, c.errorf(written, "values are nested more than %d deep", maxDepth)
	}
	if node.Kind == yaml.MappingNode {
		return c.mapping(node, depth+1)
	}
	if node.Kind != yaml.SequenceNode {
		return c.scalar(node)
	}
	items := make([]any, len(node.Content))
	for i, item := range node.Content {
		var err error
		if items[i], err = c.value(item, depth+1); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func (c converter) mapping(node *yaml.Node, depth int) (map[string]any, error) {
	object := make(map[string]any, len(node.Content)/2)
	// A key may overwrite one that was merged in. Few mappings have a merge, and for the others object itself shows a duplicate.
	var written map[string]bool
	if !c.piece.parser.literalKeys && slices.ContainsFunc(node.Content, isMerge) {
		written = map[string]bool{}
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if written != nil && isMerge(pair[0]) {
			if err := c.merge(object, pair[1], depth); err != nil {
				return nil, err
			}
			continue
		}
		key, err := c.key(pair[0])
		if err != nil {
			return nil, err
		}
		_, isDuplicate := object[key]
		if written != nil {
			isDuplicate, written[key] = written[key], true
		}
		if isDuplicate {
			return nil, c.duplicateError(node, pair[0], key)
		}
		if object[key], err = c.value(pair[1], depth); err != nil {
			return nil, err
		}
	}
	return object, nil
}

func (c converter) duplicateError(mapping, second *yaml.Node, key string) error {
	first := second
	for pair := range slices.Chunk(mapping.Content, 2) {
		if other, _ := c.key(pair[0]); other == key {
			first = pair[0]
			break
		}
	}
	return c.errorf(second, "duplicate key %q: it is already set on line %d", key, c.piece.position(first.Line, 0).Line)
}

// merge applies a "<<" key. As in Kubernetes, it overwrites the keys above it.
func (c converter) merge(into map[string]any, from *yaml.Node, depth int) error {
	for _, source := range slices.Backward(mergeSources(from)) {
		value, err := c.value(source, depth)
		if err != nil {
			return err
		}
		object, ok := value.(map[string]any)
		if !ok {
			return c.errorf(source, "<< can only merge a mapping or a list of mappings")
		}
		maps.Copy(into, object)
	}
	return nil
}

func (c converter) key(written *yaml.Node) (string, error) {
	node := resolve(written)
	if node.Kind != yaml.ScalarNode {
		return "", c.errorf(written, "a key must be text; if this is a value that starts with {{, quote it")
	}
	// YAML takes indentation with no-break spaces for the start of the key, and so puts the field in the wrong object.
	if node.Style == 0 && !c.piece.parser.literalKeys && strings.HasPrefix(strings.TrimPrefix(node.Value, "-"), noBreakSpace) {
		return "", c.errorf(written, noBreakSpaceMessage)
	}
	if _, isBool := asYAML11Bool(node); node.Tag == "!!str" && !isBool {
		return node.Value, nil
	}
	value, err := c.scalar(node)
	if err != nil {
		return "", err
	}
	switch key := value.(type) {
	case string:
		return key, nil
	case nil:
		return "", c.errorf(written, "a key cannot be null: quote it")
	case float64:
		return strconv.FormatFloat(key, 'g', -1, 32), nil
	}
	return fmt.Sprint(value), nil
}

func (c converter) scalar(node *yaml.Node) (any, error) {
	if value, isBool := asYAML11Bool(node); isBool {
		return value, nil
	}
	if node.Tag == "!!str" || node.Tag == "!!timestamp" {
		return node.Value, nil
	}
	var value any
	if err := node.Decode(&value); err != nil {
		return nil, c.errorf(node, "%s", strings.TrimPrefix(err.Error(), "yaml: "))
	}
	switch number := value.(type) {
	case int:
		return int64(number), nil
	case uint64:
		return float64(number), nil
	case float64:
		if math.IsNaN(number) || math.IsInf(number, 0) {
			return nil, c.errorf(node, "%s is not a number that Kubernetes can store: quote it", node.Value)
		}
	}
	return value, nil
}

// asYAML11Bool reads the words that are booleans in YAML 1.1, but text in 1.2.
func asYAML11Bool(node *yaml.Node) (value, isBool bool) {
	if node.Style == 0 || node.Tag == "!!bool" {
		switch node.Value {
		case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
			return true, true
		case "n", "N", "no", "No", "NO", "off", "Off", "OFF":
			return false, true
		}
	}
	return false, false
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isMerge(key *yaml.Node) bool { return key.Tag == "!!merge" && key.Value == "<<" }

// mergeSources returns the mappings that a "<<" key merges. An earlier one wins over a later one.
func mergeSources(node *yaml.Node) []*yaml.Node {
	if node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*yaml.Node{node}
}
