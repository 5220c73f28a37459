package naming

import "github.com/function-versioned/function-versioned/internal/protocol/annotation"

// An itemKind describes resources that are named like the items of a loop.
type itemKind struct {
	loop     string
	isMarked bool   // They have the loop's annotation.
	kind     string // Their kind, if they have no loop annotation. They may have had templates of their own until now.
}

// LoopHasResources reports whether any resource may be an item of the loop.
func (x *Index) LoopHasResources(loop Template) bool {
	if x.items == nil {
		x.items = map[itemKind]int{}
		for key := range x.observed {
			x.countItem(key, +1)
		}
	}
	return x.items[itemKind{loop: loop.Name, isMarked: true}]+x.items[itemKind{loop: loop.Name, kind: loop.Kind}] > 0
}

// rename gives a resource a name, and keeps the count of items up to date.
func (x *Index) rename(key, name string) {
	x.countItem(key, -1)
	if x.names[key] = name; name == key {
		delete(x.names, key)
	}
	x.countItem(key, +1)
}

func (x *Index) countItem(key string, change int) {
	name := x.Name(key)
	_, exists := x.observed[key]
	if _, isSingle := x.plan.single[name]; x.items == nil || !exists || isSingle || x.isBeingDeleted(key) {
		return
	}
	mark, kind := x.existing(key).Annotation(annotation.Loop), x.existing(key).At("kind").Text()
	for loop := range x.plan.prefixes(name) {
		switch {
		case mark == loop:
			x.items[itemKind{loop: loop, isMarked: true}] += change
		case mark == "" && x.desired[key] == nil:
			x.items[itemKind{loop: loop, kind: kind}] += change
		}
	}
}
