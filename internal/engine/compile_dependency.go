package engine

import (
	"maps"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/base/problem"
)

// A dependencyChecker walks the graph that dependsOn makes of the templates' names.
type dependencyChecker struct {
	*compiler

	byName  map[string][]*template // A name has several templates if some of them have no base.
	path    []string               // The names that lead to the present one.
	visited map[string]bool        // It is false for the names in path, and true for those that are finished.
}

// checkDependencies rejects unknown names and cycles in dependsOn.
func (c *compiler) checkDependencies() {
	templates := c.program.templates
	if !slices.ContainsFunc(templates, func(t *template) bool { return len(t.dependsOn) > 0 }) {
		return
	}
	d := &dependencyChecker{compiler: c, byName: map[string][]*template{}, visited: map[string]bool{}}
	for _, t := range templates {
		d.byName[t.Name] = append(d.byName[t.Name], t)
	}
	for _, t := range templates {
		d.visit(t.Name)
	}
}

func (d *dependencyChecker) visit(name string) {
	if d.visited[name] {
		return
	}
	d.path, d.visited[name] = append(d.path, name), false
	for _, t := range d.byName[name] {
		for i := range t.dependsOn {
			if d.checkEntry(t, i) {
				d.visit(t.dependsOn[i])
			}
		}
	}
	d.path, d.visited[name] = d.path[:len(d.path)-1], true
}

// checkEntry reports whether one entry of a template's dependsOn is valid.
func (d *dependencyChecker) checkEntry(t *template, i int) bool {
	name := t.dependsOn[i]
	finished, started := d.visited[name]
	var mistake string
	switch {
	case t.Unnamed:
		mistake = "dependsOn needs templates with names"
	case d.byName[name] != nil && (finished || !started):
		return true
	case len(d.Rejections) > 100: // Only 100 are shown, so skip the work of describing more.
		return false
	case d.byName[name] == nil:
		mistake = problem.Unknown("template", name, slices.Sorted(maps.Keys(d.byName))...)
	default:
		cycle := slices.Concat(d.path[slices.Index(d.path, name):], []string{name})
		mistake = "dependsOn makes a cycle: " + strings.Join(shortened(cycle), " -> ")
	}
	d.Owner = templateOwner(d.input.Resources[t.index].Name)
	d.AlwaysRejectf(t.at.Field("dependsOn").Index(i), "%s", mistake)
	return false
}

// shortened leaves out the middle of a list that is too long for a message.
func shortened(names []string) []string {
	const atEachEnd = 5
	if len(names) <= 2*atEachEnd+1 {
		return names
	}
	return slices.Concat(names[:atEachEnd], []string{"..."}, names[len(names)-atEachEnd:])
}
