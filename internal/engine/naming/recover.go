package naming

import (
	"fmt"
	"maps"
	"slices"

	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
)

// A claim says that a template with a base has taken a name in this run.
type claim struct {
	name, key string
	template  *Template
}

// A recovery compares the resources that a run left out with the names that it would create resources for.
type recovery struct {
	*Index

	byName  map[string]claim
	byLoop  map[string][]claim
	cleared map[string]bool // The keys from which checkReusedName has found no vacancy.
	orphans []string        // The keys of the resources that nothing claimed, sorted.
}

// Recover looks for resources that the run would delete only because the input
// knows them by another name. It is called once all templates have run, because
// only then is it known which items the loops have.
//
// If the run would create a resource under such a name, Recover gives the name to
// the existing resource and returns true. The caller must then run the templates
// again. Recover fails if a resource may belong to a template, but it cannot tell which.
func (x *Index) Recover() (renamed bool, err error) {
	if len(x.plan.moves) == 0 && len(x.undecidedLoops) == 0 && !slices.ContainsFunc(x.claims, x.isVacant) {
		return false, nil
	}
	r := x.newRecovery()
	found := map[string]string{} // Keys by their new names.
	for _, key := range r.orphans {
		name, ok := r.vacancyFor(key)
		if !ok {
			continue
		}
		if rival, contested := found[name]; contested {
			return false, errBothWouldBe(rival, key, name)
		}
		found[name] = key
	}
	if len(found) == 0 {
		return false, r.checkOrphans()
	}
	for name, key := range found {
		if old := x.Name(key); x.keys[old] == key {
			delete(x.keys, old)
		}
		x.rename(key, name)
		x.keys[name], x.recovered[key] = key, true
	}
	x.claims = nil
	clear(x.offLoops)
	clear(x.undecidedLoops)
	return true, nil
}

// isVacant reports whether a claim has no resource yet.
func (x *Index) isVacant(c claim) bool { return x.observed[c.key] == nil && x.desired[c.key] == nil }

func (x *Index) newRecovery() *recovery {
	r := &recovery{Index: x, byName: make(map[string]claim, len(x.claims)), byLoop: map[string][]claim{}, cleared: map[string]bool{}}
	for _, c := range x.claims {
		r.byName[c.name] = c
		if c.template.IsLoop {
			r.byLoop[c.template.Name] = append(r.byLoop[c.template.Name], c)
		}
	}
	for key := range x.observed {
		if r.byName[x.Name(key)].key != key && x.desired[key] == nil && !x.isBeingDeleted(key) {
			r.orphans = append(r.orphans, key)
		}
	}
	slices.Sort(r.orphans)
	return r
}

func (r *recovery) loopOf(key string) string { return r.existing(key).Annotation(annotation.Loop) }

// movedLoop returns where the input moves the loop that a resource is an item of, if that loop is gone.
func (r *recovery) movedLoop(key string) (to string, ok bool) {
	loop := r.loopOf(key)
	to, ok = r.plan.moves[loop]
	return to, ok && !r.plan.loops[loop]
}

// possibleNames returns what this input may call a resource, the likeliest first.
func (r *recovery) possibleNames(key string) []string {
	var names []string
	for _, name := range knownNames(r.existing(key), key) {
		names = append(names, r.plan.moved(name))
		for loop := range r.plan.prefixes(name) {
			if to := r.plan.moves[loop]; r.plan.loops[to] {
				names = append(names, r.plan.moved(to+name[len(loop):]))
			}
		}
	}
	if to, ok := r.movedLoop(key); ok {
		names = append(names, to) // The loop may have become a single template.
	}
	if items := r.itemsOfRestoredLoop(key); len(items) == 1 {
		names = append(names, items[0])
	}
	return names
}

// itemsOfRestoredLoop handles a resource that was created after a loop had been
// moved to its template. If the input has that loop again, and none of the loop's
// items has a resource, it returns their names.
func (r *recovery) itemsOfRestoredLoop(key string) []string {
	if r.loopOf(key) != "" {
		return nil
	}
	var items []string
	seen := map[string]bool{}
	for _, alias := range namesIn(r.existing(key), annotation.Aliases) {
		loop := r.plan.moved(alias)
		if seen[loop] {
			continue
		}
		seen[loop] = true
		for _, c := range r.byLoop[loop] {
			if !r.hasKindOf(key, c) {
				continue
			}
			if !r.isVacant(c) {
				return nil
			}
			items = append(items, c.name)
		}
	}
	return items
}

func (r *recovery) hasKindOf(key string, c claim) bool {
	return r.existing(key).At("kind").Text() == c.template.Kind
}

// claimsFor returns the claims on a resource's possible names. Unless the input
// declares the move, a template of another kind has merely reused an old name.
func (r *recovery) claimsFor(key string) []claim {
	_, isDeclared := r.movedLoop(key)
	var claims []claim
	for _, name := range r.possibleNames(key) {
		if c, ok := r.byName[name]; ok && (isDeclared || r.hasKindOf(key, c)) {
			claims = append(claims, c)
		}
	}
	return claims
}

// vacancyFor returns the first of a resource's possible names that the run would create a resource for.
func (r *recovery) vacancyFor(key string) (name string, ok bool) {
	for _, c := range r.claimsFor(key) {
		if r.isVacant(c) {
			return c.name, true
		}
	}
	return "", false
}

// checkOrphans fails if the input may not mean to delete a resource that has found no name.
func (r *recovery) checkOrphans() error {
	for _, key := range r.orphans {
		for _, check := range []func(string) error{r.checkMovedLoop, r.checkRestoredLoop, r.checkReusedName} {
			if err := check(key); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkMovedLoop fails if a resource's loop is moved, and the destination has no place for the resource.
func (r *recovery) checkMovedLoop(key string) error {
	to, ok := r.movedLoop(key)
	if !ok || r.offLoops[to] != nil || r.isInOffLoop(to) {
		return nil
	}
	loop := r.loopOf(key)
	if c, ok := r.byName[to]; ok {
		// The entry may be about a single template that had the loop's name. That
		// template's resource has arrived, so the entry says nothing about the items.
		wasNamesake := r.loopOf(c.key) != loop && slices.Contains(knownNames(r.existing(c.key), c.key), loop)
		if wasNamesake || r.plan.becameItem[loop] {
			return nil
		}
	}
	return fmt.Errorf("the loop %q is moved to %q, which has no place for the resource %q, so it would be deleted. "+
		"Move the items that should stay one by one, and remove the loop's own entry from moved", loop, to, r.Name(key))
}

// checkRestoredLoop fails if a resource may be an item of a loop, but it is not known which.
func (r *recovery) checkRestoredLoop(key string) error {
	if items := r.itemsOfRestoredLoop(key); len(items) > 1 {
		return fmt.Errorf("the resource %q took the place of a loop that is back, and would be deleted. "+
			"Add an entry to moved from it to one of the loop's items, such as %q, or delete it", r.Name(key), items[0])
	}
	if loop := r.loopOf(key); loop == "" || r.plan.loops[loop] {
		return nil
	}
	for _, name := range r.possibleNames(key) {
		if loop := r.plan.loopOf(name); name != r.Name(key) && r.undecidedLoops[loop] {
			return fmt.Errorf("the resource %q may be an item of the loop %q, whose source is not set. "+
				"To delete it, give the loop an empty list", r.Name(key), loop)
		}
	}
	return nil
}

// checkReusedName fails if another resource holds one of this resource's names,
// and could itself go back to an earlier name. The input may be an old one that
// wants both, but a guess could give two resources each other's templates.
func (r *recovery) checkReusedName(key string) error {
	holders := map[string]bool{key: true}
	for queue := []string{key}; len(queue) > 0; queue = queue[1:] {
		for _, c := range r.claimsFor(queue[0]) {
			if r.isVacant(c) {
				return fmt.Errorf("the resources %q have used each other's names, so it is not clear which is which, and %q would be deleted. "+
					"Undo the renames one at a time, with entries in moved, or delete that resource", slices.Sorted(maps.Keys(holders)), key)
			}
			if !holders[c.key] && !r.cleared[c.key] {
				holders[c.key], queue = true, append(queue, c.key)
			}
		}
	}
	maps.Copy(r.cleared, holders)
	return nil
}
