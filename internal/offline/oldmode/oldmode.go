// Package oldmode reads Compositions that have "mode: Resources", which is Crossplane's old built-in patching.
package oldmode

import (
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// UsedBy reports whether a Composition or a revision is in the old mode. That was the default before Crossplane 2.
func UsedBy(d *manifest.Document) bool {
	mode := d.At("spec", "mode").Text()
	return mode == "Resources" || (mode == "" && d.At("spec", "pipeline").Kind() != wire.List)
}

// HasField reports whether a field of spec belongs to the old mode. Crossplane 2 has none of these fields.
func HasField(name string) bool {
	return slices.Contains([]string{"resources", "patchSets", "environment"}, name)
}

// Input returns the fields of the old mode as the input that means the same, without an apiVersion or a kind.
func Input(d *manifest.Document) map[string]any {
	input := map[string]any{}
	for _, field := range []string{"resources", "patchSets"} {
		if value := d.At("spec", field).Decode(); value != nil {
			input[field] = value
		}
	}
	if patches := d.At("spec", "environment", "patches").Decode(); patches != nil {
		input["environment"] = map[string]any{"patches": patches}
	}
	for _, implied := range Defaults(d) {
		var parent any = input
		for _, segment := range implied.Path[:len(implied.Path)-1] {
			parent, _ = fieldpath.Child(parent, segment)
		}
		if object, ok := parent.(map[string]any); ok {
			object[implied.Path[len(implied.Path)-1].Key] = implied.Value
		}
	}
	return input
}

// A Default is a value that the old mode implied, and that an input has to state.
type Default struct {
	Path  fieldpath.Path // It starts below spec.
	Value any            // A string, or an empty object.
}

// Defaults returns what the API server filled into spec.resources, and does not fill into a step's input.
func Defaults(d *manifest.Document) []Default {
	var defaults []Default
	templates := d.At("spec", "resources")
	for i := 0; templates.Index(i).Exists(); i++ {
		template, at := templates.Index(i), fieldpath.At("resources").Index(i)
		// In logic v1, a patch cannot write below null.
		if metadata := template.At("base", "metadata"); metadata.Exists() && !metadata.IsSet() {
			defaults = append(defaults, Default{at.Field("base").Field("metadata"), map[string]any{}})
		}
		for j := 0; template.At("readinessChecks").Index(j).Exists(); j++ {
			condition := template.At("readinessChecks").Index(j).At("matchCondition")
			at := at.Field("readinessChecks").Index(j).Field("matchCondition")
			if condition.Kind() == wire.Object && !condition.At("status").IsSet() {
				defaults = append(defaults, Default{at.Field("status"), "True"})
			}
			if condition.Kind() == wire.Object && !condition.At("type").IsSet() {
				defaults = append(defaults, Default{at.Field("type"), "Ready"})
			}
		}
	}
	return defaults
}
