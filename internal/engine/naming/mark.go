package naming

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// Marks are the annotations that later calls know a composed resource by.
type Marks map[string]any

func namingKeys() []string {
	return []string{annotation.Template, annotation.Formerly, annotation.Loop, annotation.Digest}
}

// Marks returns those of a resource that t composes. Observed may be missing.
func (t Template) Marks(observed wire.Value, name, key string) Marks {
	if name == key && !t.IsLoop && !t.Unnamed {
		return nil
	}
	marks := Marks{}
	if t.IsLoop {
		marks[annotation.Loop] = t.Name
	}
	if t.Unnamed {
		marks[annotation.Digest] = t.Digest
	}
	if name == key {
		return marks
	}
	marks[annotation.Template] = name
	former := append(formerNames(observed), observed.Annotation(annotation.Template))
	if former = slices.DeleteFunc(former, func(n string) bool { return n == "" || n == name || n == key }); len(former) > 0 {
		text, _ := json.Marshal(former)
		marks[annotation.Formerly] = string(text)
	}
	return marks
}

// formerNames returns the oldest first. A mark that is malformed has none.
func formerNames(resource wire.Value) []string {
	var names []string
	_ = json.Unmarshal([]byte(resource.Annotation(annotation.Formerly)), &names)
	return names
}

// MarksOn returns those that an earlier template or step gave a resource, and
// its records, which a patch must not lose either.
func MarksOn(composed map[string]any) Marks {
	marks := maps.Clone(annotationsOf(composed))
	maps.DeleteFunc(marks, func(key string, _ any) bool {
		return !slices.Contains(namingKeys(), key) && !annotation.IsRecord(key)
	})
	return marks
}

func annotationsOf(composed map[string]any) map[string]any {
	metadata, _ := composed["metadata"].(map[string]any)
	annotations, _ := metadata["annotations"].(map[string]any)
	return annotations
}

// Put puts the marks on a resource that has been patched. It removes any that a
// patch copied from elsewhere, such as an XR that is itself a composed resource.
func (m Marks) Put(composed map[string]any) error {
	if annotations := annotationsOf(composed); len(annotations) > 0 {
		for _, key := range namingKeys() {
			delete(annotations, key)
		}
	}
	if len(m) == 0 {
		return nil
	}
	object := composed
	for _, key := range []string{"metadata", "annotations"} {
		if object[key] == nil {
			object[key] = map[string]any{}
		}
		var ok bool
		if object, ok = object[key].(map[string]any); !ok {
			return fmt.Errorf("cannot annotate the resource: %s is not an object", key)
		}
	}
	maps.Copy(object, m)
	return nil
}
