package steps

import (
	"slices"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
)

// CheckerFor returns the check of the named version, or false if it has none. The check also warns of what the later versions change.
func CheckerFor(versions []dispatch.Version, name string, around inputcheck.Surroundings) (inputcheck.Checker, bool) {
	i := slices.IndexFunc(versions, func(v dispatch.Version) bool { return v.Name == name })
	if i < 0 {
		return nil, false
	}
	own, ok := versions[i].Function.(inputcheck.Checker)
	return checker{own: own, later: versions[i+1:], around: around}, ok
}

type checker struct {
	own    inputcheck.Checker
	later  []dispatch.Version
	around inputcheck.Surroundings
}

func (c checker) Check(input map[string]any) inputcheck.Report {
	report := c.own.Check(input)
	for _, version := range c.later {
		if successor, ok := version.Function.(inputcheck.Successor); ok {
			report.Warnings = append(report.Warnings, successor.FindOldBehaviours(input, c.around)...)
		}
	}
	return report
}
