package naming

import (
	"fmt"

	"github.com/function-versioned/function-versioned/internal/annotation"
)

// Mark gives a composed resource the annotations that later calls know it by.
// It removes any that a patch copied from elsewhere, such as an XR that is
// itself a composed resource.
func (t Template) Mark(composed map[string]any, name, key string) error {
	marks := [...]struct {
		key, value string
		applies    bool
	}{
		{annotation.Template, name, name != key},
		{annotation.Loop, t.Name, t.IsLoop},
		{annotation.Digest, t.Digest, t.Unnamed},
	}
	metadata, _ := composed["metadata"].(map[string]any)
	annotations, _ := metadata["annotations"].(map[string]any)
	for _, m := range marks {
		if !m.applies {
			delete(annotations, m.key)
			continue
		}
		var err error
		if metadata, err = objectAt(composed, "metadata"); err != nil {
			return err
		}
		if annotations, err = objectAt(metadata, "annotations"); err != nil {
			return err
		}
		annotations[m.key] = m.value
	}
	return nil
}

func objectAt(parent map[string]any, key string) (map[string]any, error) {
	if parent[key] == nil {
		parent[key] = map[string]any{}
	}
	object, ok := parent[key].(map[string]any)
	if !ok {
		return nil, fmt.Errorf("cannot annotate the resource: %s is not an object", key)
	}
	return object, nil
}
