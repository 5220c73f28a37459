package manifest

import (
	"cmp"
	"errors"
	"fmt"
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
type converter struct {
	piece *piece
	out   *wire.Builder
	// fields is a stack, with the fields of each mapping that is being converted.
	fields []field
}

type field struct {
	key   string
	value *yaml.Node
}

// convert returns the value of a piece's parse tree.
func convert(p *piece, tree *yaml.Node) (wire.Value, error) {
	value, err := wire.Build(func(out *wire.Builder) error { return (&converter{piece: p, out: out}).value(tree, 0) })
	if placed, ok := errors.AsType[*Error](err); ok {
		return value, placed
	} else if err != nil {
		return value, &Error{Position: p.start, Message: err.Error()}
	}
	return value, nil
}

func (c *converter) errorf(at *yaml.Node, format string, args ...any) error {
	return &Error{Position: c.piece.position(at.Line, at.Column), Message: fmt.Sprintf(format, args...)}
}

func (c *converter) value(written *yaml.Node, depth int) error {
	switch node := resolve(written); {
	case depth > maxDepth:
		return c.errorf(written, "values are nested more than %d deep", maxDepth)
	case node.Kind == yaml.MappingNode:
		return c.mapping(node, depth+1)
	case node.Kind == yaml.SequenceNode:
		c.out.OpenList()
		for _, item := range node.Content {
			if err := c.value(item, depth+1); err != nil {
				return err
			}
		}
		c.out.CloseList()
	case isText(node):
		c.out.Text(node.Value)
	default:
		value, err := c.scalar(node)
		c.out.Scalar(value)
		return err
	}
	return nil
}

func (c *converter) mapping(node *yaml.Node, depth int) error {
	start := len(c.fields)
	hasMerge, err := c.pushFields(node)
	if err != nil {
		return err
	}
	fields := c.fields[start:]
	if hasMerge {
		// As in Kubernetes, a merge overwrites the keys above it, and is overwritten by those below.
		slices.Reverse(fields)
		slices.SortStableFunc(fields, func(a, b field) int { return cmp.Compare(a.key, b.key) })
		fields = slices.CompactFunc(fields, func(a, b field) bool { return a.key == b.key })
	}
	c.out.OpenObject()
	for _, f := range fields {
		c.out.Text(f.key)
		if err := c.value(f.value, depth); err != nil {
			return err
		}
	}
	c.out.CloseObject()
	c.fields = c.fields[:start]
	return nil
}

// pushFields adds a mapping's fields to the stack, with those of the mappings that it merges in the place of each "<<".
func (c *converter) pushFields(mapping *yaml.Node) (hasMerge bool, err error) {
	previous, isSorted := "", true
	for pair := range slices.Chunk(mapping.Content, 2) {
		if c.isMerge(pair[0]) {
			if err := c.pushMerged(pair[1]); err != nil {
				return false, err
			}
			hasMerge = true
			continue
		}
		key, err := c.key(pair[0])
		if err != nil {
			return false, err
		}
		// With a no-break space after its colon or dash, the only line of a block is valid YAML: it is read as text.
		if value := pair[1]; value.Line > pair[0].Line && value.Style == 0 && startsLikeABlock.MatchString(value.Value) {
			return false, c.errorf(value, noBreakSpaceMessage)
		}
		c.fields, previous, isSorted = append(c.fields, field{key, pair[1]}), key, isSorted && previous < key
	}
	// kubectl sorts its keys, and sorted keys cannot hold a duplicate.
	if !isSorted {
		err = c.checkDuplicates(mapping)
	}
	return hasMerge, err
}

func (c *converter) isMerge(key *yaml.Node) bool { return !c.piece.parser.literalKeys && isMerge(key) }

func (c *converter) pushMerged(from *yaml.Node) error {
	for _, source := range slices.Backward(mergeSources(from)) {
		if resolve(source).Kind != yaml.MappingNode {
			return c.errorf(source, "<< can only merge a mapping or a list of mappings")
		}
		if _, err := c.pushFields(resolve(source)); err != nil {
			return err
		}
	}
	return nil
}

func (c *converter) checkDuplicates(mapping *yaml.Node) error {
	lines := make(map[string]int, len(mapping.Content)/2)
	for pair := range slices.Chunk(mapping.Content, 2) {
		if c.isMerge(pair[0]) {
			continue
		}
		key, _ := c.key(pair[0]) // pushFields has checked it.
		if line, ok := lines[key]; ok {
			return c.errorf(pair[0], "duplicate key %q: it is already set on line %d", key, c.piece.position(line, 0).Line)
		}
		lines[key] = pair[0].Line
	}
	return nil
}

func (c *converter) key(written *yaml.Node) (string, error) {
	node := resolve(written)
	if node.Kind != yaml.ScalarNode {
		return "", c.errorf(written, "a key must be text; if this is a value that starts with {{, quote it")
	}
	// YAML takes indentation with no-break spaces for the start of the key, and so puts the field in the wrong object.
	if node.Style == 0 && !c.piece.parser.literalKeys && strings.HasPrefix(strings.TrimPrefix(node.Value, "-"), noBreakSpace) {
		return "", c.errorf(written, noBreakSpaceMessage)
	}
	if isText(node) {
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

// scalar reads a scalar that is not plain text.
func (c *converter) scalar(node *yaml.Node) (any, error) {
	if value, isBool := asYAML11Bool(node); isBool {
		return value, nil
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

func isText(node *yaml.Node) bool {
	_, isBool := asYAML11Bool(node)
	return !isBool && (node.Tag == "!!str" || node.Tag == "!!timestamp")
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
