package v2_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// A layout is one input of a history. Each resource has an ID that it keeps whatever it is called.
type layout struct {
	singles map[string]string            // IDs by template name.
	loops   map[string]map[string]string // IDs by loop name and key.
	moves   map[string]string
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func pick[V any](r *rand.Rand, m map[string]V) string { return sortedKeys(m)[r.IntN(len(m))] }

// input returns the layout as the function's input. Every resource gets its ID in spec.id.
func (l layout) input() map[string]any {
	type object = map[string]any
	var resources, moves []any
	for _, name := range sortedKeys(l.singles) {
		resources = append(resources, object{"name": name, "base": object{"kind": "Thing", "spec": object{"id": l.singles[name]}}})
	}
	for _, name := range sortedKeys(l.loops) {
		var entries []string
		for _, key := range sortedKeys(l.loops[name]) {
			entries = append(entries, fmt.Sprintf("%q: %q", key, l.loops[name][key]))
		}
		resources = append(resources, object{
			"name": name, "base": object{"kind": "Thing"},
			"forEach": object{"expression": "{" + strings.Join(entries, ", ") + "}"},
			"patches": []any{object{"type": "FromItemFieldPath", "fromFieldPath": "value", "toFieldPath": "spec.id"}},
		})
	}
	for _, from := range sortedKeys(l.moves) {
		moves = append(moves, object{"from": from, "to": l.moves[from]})
	}
	return object{"resources": resources, "moved": moves}
}

// ids returns the ID of each resource by its name.
func (l layout) ids() map[string]string {
	ids := maps.Clone(l.singles)
	for loop, items := range l.loops {
		for key, id := range items {
			ids[loop+"-"+key] = id
		}
	}
	return ids
}

func (l layout) clone() layout {
	c := layout{singles: maps.Clone(l.singles), loops: map[string]map[string]string{}, moves: maps.Clone(l.moves)}
	for name, items := range l.loops {
		c.loops[name] = maps.Clone(items)
	}
	return c
}

// hubLoop is never renamed. v2 accepts a loop as the destination of a move only
// if its name looks like an item of another loop, so renamed loops start with this.
const hubLoop = "hub"

// An editor makes the random edits of one history.
type editor struct {
	*rand.Rand
	layout

	count int
	reuse bool     // Whether a resource may take a name that it or another had before.
	freed []string // Names that single templates had before.
}

func (e *editor) fresh(prefix string) string {
	e.count++
	return fmt.Sprint(prefix, e.count)
}

// takeResource removes a single template or an item of a loop.
func (e *editor) takeResource() (name, id string) {
	if loop := pick(e.Rand, e.loops); len(e.loops[loop]) > 0 && (len(e.singles) == 0 || e.IntN(3) == 0) {
		key := pick(e.Rand, e.loops[loop])
		defer delete(e.loops[loop], key)
		return loop + "-" + key, e.loops[loop][key]
	}
	if len(e.singles) == 0 {
		return e.takeResource()
	}
	name = pick(e.Rand, e.singles)
	defer delete(e.singles, name)
	return name, e.singles[name]
}

func (e *editor) moveResource() {
	singles := maps.Clone(e.singles)
	from, id := e.takeResource()
	_, wasSingle := singles[from]
	to := e.fresh("name")
	switch choice := e.IntN(5); {
	case choice == 0:
		loop := pick(e.Rand, e.loops)
		e.loops[loop][to] = id
		to = loop + "-" + to
	case choice == 1 && wasSingle: // The template becomes a loop.
		e.loops[from] = map[string]string{"a": id}
		to = from + "-a"
	case choice == 2: // The name only looks like that of an item.
		to = pick(e.Rand, e.loops) + "-" + to
		e.singles[to] = id
	default:
		if e.reuse && len(e.freed) > 0 {
			i := e.IntN(len(e.freed))
			to = e.freed[i]
			e.freed = slices.Delete(e.freed, i, i+1)
			e.removeEntry(to)
		}
		e.singles[to] = id
	}
	if wasSingle && e.loops[from] == nil {
		e.freed = append(e.freed, from)
	}
	e.moves[from] = to
}

// removeEntry removes the move from a name, and points the chains that led through it at its destination.
func (e *editor) removeEntry(from string) {
	to, ok := e.moves[from]
	if !ok {
		return
	}
	delete(e.moves, from)
	for old, target := range e.moves {
		if target == from {
			e.moves[old] = to
		}
	}
}

func (e *editor) moveLoop() {
	from := pick(e.Rand, e.loops)
	items := e.loops[from]
	if from == hubLoop {
		return
	}
	delete(e.loops, from)
	e.removeEntry(from)
	to := e.fresh(hubLoop + "-loop")
	newName := func(key string) string { return to + "-" + key }
	if len(items) == 1 && e.IntN(2) == 0 {
		to = e.fresh("name")
		e.singles[to], newName = items[pick(e.Rand, items)], func(string) string { return to }
	} else {
		e.loops[to] = items
	}
	for old, target := range e.moves {
		if key, ok := strings.CutPrefix(target, from+"-"); ok && items[key] != "" {
			e.moves[old] = newName(key)
		}
	}
	e.moves[from] = to
}

// dropEntries drops some entries of moved, and then those that lead nowhere.
func (e *editor) dropEntries() {
	for _, from := range sortedKeys(e.moves) {
		if e.IntN(3) == 0 {
			delete(e.moves, from)
		}
	}
	ids := e.ids()
	for _, from := range sortedKeys(e.moves) {
		end := from
		for e.moves[end] != "" {
			end = e.moves[end]
		}
		if ids[end] == "" && (e.loops[end] == nil || !strings.HasPrefix(end, hubLoop+"-")) {
			delete(e.moves, from)
		}
	}
}

// newHistory returns inputs that all compose the same resources. Each declares the moves from the one before.
func newHistory(r *rand.Rand, length int, reuse bool) []layout {
	e := &editor{Rand: r, reuse: reuse, layout: layout{
		singles: map[string]string{"db": "1", "cache": "2"},
		loops:   map[string]map[string]string{hubLoop: {"a": "3"}, "subnet": {"a": "4", "b": "5"}, "zone": {"a": "6"}},
		moves:   map[string]string{},
	}}
	history := []layout{e.clone()}
	for len(history) < length {
		e.dropEntries()
		switch e.IntN(5) {
		case 0: // Only drop entries.
		case 1, 2:
			e.moveLoop()
		default:
			e.moveResource()
		}
		history = append(history, e.clone())
	}
	return history
}
