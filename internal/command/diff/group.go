package diff

import (
	"cmp"
	"maps"
	"slices"

	"github.com/function-versioned/function-versioned/internal/command/compare"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
)

// A Group is some XRs, in the fleet's order.
type Group struct {
	Count int      `json:"count"`
	XRs   []string `json:"xrs"`

	first *fleet.XR
}

func (g Group) with(xr *fleet.XR) Group {
	if g.Count > 0 && g.XRs[g.Count-1] == xr.Title {
		return g
	}
	return Group{Count: g.Count + 1, XRs: append(g.XRs, xr.Title), first: cmp.Or(g.first, xr)}
}

// changeGroups collects equal changes.
type changeGroups map[changeKey]*changeGroup

// A changeKey is a change in a form that a map can have as its key.
type changeKey struct {
	compare.Change
	moved Move
}

type changeGroup struct {
	Change
	bodyIndex map[string]int // By the body's JSON.
}

func (g changeGroups) add(entry Entry, changes []compare.Change) {
	for _, change := range changes {
		details := entry.Details[change.Resource]
		key := changeKey{Change: change}
		key.Before, key.After = asKey(change.Before), asKey(change.After)
		if details.Moved != nil {
			key.moved = *details.Moved
		}
		group := g[key]
		if group == nil {
			group = &changeGroup{Change: Change{Change: change, Moved: details.Moved, loop: details.Loop}, bodyIndex: map[string]int{}}
			g[key] = group
		}
		group.Group = group.with(entry.XR)
		if change.Type == compare.ResourceAdded && details.Body != nil {
			group.addBody(details.Body, entry.XR)
		}
	}
}

// asKey returns a scalar as it is, and the JSON text of an object or a list.
func asKey(value any) any {
	type jsonText string
	switch value.(type) {
	case map[string]any, []any:
		return jsonText(terminal.Value(value))
	}
	return value
}

func (g *changeGroup) addBody(object map[string]any, xr *fleet.XR) {
	key := terminal.Value(object)
	if _, ok := g.bodyIndex[key]; !ok {
		g.bodyIndex[key], g.Bodies = len(g.Bodies), append(g.Bodies, Body{Object: object})
	}
	body := &g.Bodies[g.bodyIndex[key]]
	body.Group = body.with(xr)
}

func (g changeGroups) sorted() []Change {
	byJSON := make(map[string]Change, len(g))
	for key, group := range g {
		slices.SortStableFunc(group.Bodies, func(a, b Body) int { return cmp.Compare(b.Count, a.Count) })
		byJSON[terminal.Value(group.Change.Change)+key.moved.String()] = group.Change
	}
	changes := make([]Change, 0, len(g))
	for _, key := range slices.Sorted(maps.Keys(byJSON)) {
		changes = append(changes, byJSON[key])
	}
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(
			cmp.Compare(a.category(), b.category()), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Resource, b.Resource),
			cmp.Compare(b.Count, a.Count))
	})
	return changes
}

// A category is a kind of change that is listed under one heading. They are listed in this order.
type category int

const (
	deletions category = iota
	additions
	fieldChanges
)

func (c Change) category() category {
	switch c.Type {
	case compare.ResourceDeleted:
		return deletions
	case compare.ResourceAdded:
		return additions
	default:
		return fieldChanges
	}
}

// messageGroups collects equal messages.
type messageGroups map[string]Group

func (g messageGroups) add(xr *fleet.XR, messages ...string) {
	for _, message := range messages {
		g[message] = g[message].with(xr)
	}
}

func (g messageGroups) sorted() []Message {
	all := make([]Message, 0, len(g))
	for _, message := range slices.Sorted(maps.Keys(g)) {
		all = append(all, Message{Message: message, Group: g[message]})
	}
	return all
}
