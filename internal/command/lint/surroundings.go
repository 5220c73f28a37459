package lint

import (
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// surroundings returns what a version cannot see from a step's input.
func (l *linter) surroundings(step *fleet.Step) inputcheck.Surroundings {
	around := inputcheck.Surroundings{StepName: step.Name, DescribeXRField: l.describeXRField}
	all := l.composition.Steps
	for _, later := range all[slices.Index(all, step)+1:] {
		described := inputcheck.Step{Name: later.Name}
		if role := l.Role(l.composition, later); role == steps.Ours || role == steps.Incumbent {
			described.Resources, _ = wire.Read(later.Input).At("resources").Decode().([]any)
		}
		around.LaterSteps = append(around.LaterSteps, described)
	}
	return around
}

func (l *linter) describeXRField(path fieldpath.Path) inputcheck.Field {
	field := inputcheck.Field{IsAlwaysSet: true}
	if s := l.xr.at(path.Pattern()); s != nil {
		field.Type = s.Type
	}
	if len(path) == 2 && path[0].Key == "metadata" && (path[1].Key == "name" || path[1].Key == "uid") {
		return field
	}
	for i, segment := range path {
		var required []any
		if parent := l.xr.at(path[:i]); parent != nil {
			required, _ = parent.Required.([]any)
		}
		own := l.xr.at(path[:i+1])
		isSet := i == 0 && segment.Key == "spec" || slices.Contains(required, any(segment.Key)) || own != nil && own.Default != nil
		field.IsAlwaysSet = field.IsAlwaysSet && isSet
	}
	return field
}
