package diff

import (
	"maps"
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
)

// An outline is a step's input, and what its templates read and write.
type outline struct {
	value     map[string]any
	templates []inputcheck.Template
}

// outlineOf asks the version that can read the most, so that the outline does not depend on which one runs.
func (c *comparer) outlineOf(step *fleet.Step) outline {
	cached, _ := c.variants.Load(step)
	found, ok := cached.(outline)
	if ok {
		return found
	}
	found.value = step.InputMap()
	maps.DeleteFunc(found.value, func(field string, _ any) bool {
		return slices.Contains(edition.Directives(), field)
	})
	for _, version := range c.runner.Versions() {
		if outliner, ok := version.Function.(inputcheck.Outliner); ok {
			if templates := outliner.Outline(found.value); len(templates) >= len(found.templates) {
				found.templates = templates
			}
		}
	}
	c.variants.Store(step, found)
	return found
}

func (o outline) at(path fieldpath.Path) any {
	var value any = o.value
	for _, segment := range path {
		value, _ = fieldpath.Child(value, segment)
	}
	return value
}
