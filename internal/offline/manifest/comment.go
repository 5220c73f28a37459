package manifest

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
)

// Comments returns the comments above and beside the field at path, and those of each field and item that it lies in.
func (d *Document) Comments(path fieldpath.Path) []string {
	if d.piece == nil {
		return nil // It is in no file.
	}
	var comments []string
	node := d.piece.tree()
	for _, segment := range slices.Concat(d.path, path) {
		key, value := child(node, segment)
		if value == nil {
			break
		}
		comments, node = append(comments, key.HeadComment, key.LineComment, value.LineComment), value
		// The comments around a mapping's first line are given to its first field, if the mapping has no key of its own.
		if key == value && value.Kind == yaml.MappingNode && len(value.Content) > 0 {
			comments = append(comments, value.Content[0].HeadComment, value.Content[1].LineComment)
		}
	}
	return comments
}
