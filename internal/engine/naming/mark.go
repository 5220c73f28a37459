package naming

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
)

// Marks are the annotations by which later calls recognize a composed resource.
type Marks map[string]any

func namingKeys() []string {
	return []string{annotation.Template, annotation.Formerly, annotation.Aliases, annotation.Loop, annotation.Digest}
}

// Marks returns the marks of the resource that t composes under a name.
func (x *Index) Marks(t *Template, name string) Marks {
	key := x.Key(name)
	var marks Marks // Most resources have none.
	set := func(annotation, text string) {
		if marks == nil {
			marks = Marks{}
		}
		marks[annotation] = text
	}
	if t.IsLoop {
		set(annotation.Loop, t.Name)
	}
	if t.Unnamed {
		set(annotation.Digest, t.Digest)
	}
	var former []string
	if name != key {
		observed := x.existing(key)
		set(annotation.Template, name)
		former = append(namesIn(observed, annotation.Formerly), observed.Annotation(annotation.Template))
		former = slices.DeleteFunc(former, func(n string) bool { return n == "" || n == name || n == key })
	}
	if len(former) > 0 {
		set(annotation.Formerly, asJSON(former))
	}
	if aliases := x.aliases(t, name, key, former); len(aliases) > 0 {
		set(annotation.Aliases, asJSON(aliases))
	}
	return marks
}

func asJSON(names []string) string {
	text, _ := json.Marshal(names) // Strings always encode.
	return string(text)
}

// MarksOn returns those that an earlier template or step gave a resource, and
// its records, which a patch must not lose either.
func MarksOn(composed map[string]any) Marks {
	annotations, _ := annotationsOf(composed).(map[string]any)
	marks := maps.Clone(annotations)
	maps.DeleteFunc(marks, func(key string, _ any) bool {
		return !slices.Contains(namingKeys(), key) && !annotation.IsRecord(key)
	})
	return marks
}

func annotationsOf(composed any) any { return fieldpath.Below(composed, "metadata", "annotations") }

// Put puts the marks on a resource that has been patched, which is a map or a wire.Draft. It removes any marks that a patch
// copied from elsewhere, such as an XR that is itself a composed resource.
func (m Marks) Put(composed any) error {
	if annotations := annotationsOf(composed); annotations != nil {
		for _, key := range namingKeys() {
			fieldpath.Remove(annotations, key)
		}
	}
	for key, mark := range m {
		at := fieldpath.Path{{Key: "metadata"}, {Key: "annotations"}, {Key: key}}
		if err := (fieldpath.Rules{NullIsMissing: true}).Set(composed, at, mark, nil); err != nil {
			return fmt.Errorf("cannot annotate the resource: %w", err)
		}
	}
	return nil
}
