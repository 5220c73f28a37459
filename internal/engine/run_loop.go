package engine

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/engine/expression"
	"github.com/function-versioned/function-versioned/internal/engine/naming"
)

type item struct {
	key   string
	value any
	rank  int // Its position when the items are sorted by key.
}

func (i *item) object() map[string]any { return map[string]any{"key": i.key, "value": i.value} }

var errLoopIsOff = errors.New("the loop's condition is false")

// targetsOf returns one target for a plain template, or one for each item of a loop, sorted by key.
func (r *run) targetsOf(t *template) ([]*patchTarget, error) {
	whole := &patchTarget{template: t, name: t.Name, key: t.Name}
	if t.loop == nil {
		return []*patchTarget{whole}, nil
	}
	// A loop that is switched off as a whole needs no source.
	if !t.condition.Uses(expression.Item) {
		if wanted, err := r.evaluateCondition(whole, t.condition); !wanted && err == nil {
			r.traceTemplate(whole, "its condition is false")
			return nil, errLoopIsOff
		}
	}
	items, err := r.itemsOf(whole)
	if isMissing(err) {
		if !r.index.LoopHasResources(t.Template) {
			r.traceTemplate(whole, "the source of its loop is not set")
			if missing, ok := errors.AsType[*expression.MissingError](err); ok && missing.ForAnItem {
				// The source exists, but one of its items lacks a field. Warn about that.
				return nil, r.holdBack(r.errorAt(whole, t.at.Field("forEach"), err))
			}
			return nil, nil
		}
		err = fmt.Errorf("%w, and the loop has resources; to delete them, give it an empty list", err)
	}
	if r.expanded += t.size * (len(items) - 1); err == nil && r.expanded > limit.Patches {
		err = limit.ErrPatches
	}
	if err != nil {
		return nil, r.errorAt(whole, t.at.Field("forEach"), err)
	}
	targets := make([]*patchTarget, len(items))
	for i := range items {
		targets[i] = &patchTarget{template: t, item: &items[i]}
	}
	return targets, nil
}

// nameItem gives a loop's target its name. That is left until the target runs, because a thousand long names take much memory.
func (r *run) nameItem(target *patchTarget) error {
	if target.item == nil {
		return nil
	}
	if err := r.spendOnItem(target.template, target.item.key); err != nil {
		return r.errorAt(target, target.at, err)
	}
	target.name = naming.ItemName(target.Name, target.item.key)
	return nil
}

// itemNames returns the names that a loop's items would have if it were switched on. It has none if its source is not set.
func (r *run) itemNames(t *template) map[string]bool {
	items, _ := r.itemsOf(&patchTarget{template: t})
	names := make(map[string]bool, len(items))
	for _, item := range items {
		names[naming.ItemName(t.Name, item.key)] = true
	}
	return names
}

func (r *run) itemsOf(target *patchTarget) ([]item, error) {
	source, err := r.loopSource(target)
	if err != nil {
		return nil, err
	}
	if err := r.budget.Spend(value.Size(source)); err != nil {
		return nil, err
	}
	items, err := target.loop.split(source, r.rules.Paths)
	if err != nil {
		return nil, err
	}
	// Sort by key, so that reordering a list changes nothing.
	slices.SortFunc(items, func(a, b item) int { return cmp.Compare(a.key, b.key) })
	for i := range items {
		switch items[i].rank = i; {
		case items[i].key == "":
			return nil, errors.New("an item's key is empty")
		case i > 0 && items[i].key == items[i-1].key:
			return nil, fmt.Errorf("the key of item %s is repeated", r.itemLabel(target.template, &items[i]))
		}
	}
	return items, nil
}

func (r *run) loopSource(target *patchTarget) (source any, err error) {
	if target.loop.expression != nil {
		source, err = r.evaluate(target, target.loop.expression, nil)
	} else {
		source, err = r.rules.Paths.Read(r.xr, target.loop.path)
	}
	if err == nil && source == nil {
		err = errNull
	}
	return source, err
}

func (l *loop) split(source any, paths fieldpath.Rules) ([]item, error) {
	list, isList := source.([]any)
	object, isObject := source.(map[string]any)
	switch {
	case !isList && !isObject:
		return nil, fmt.Errorf("the source is %s, not a list or a map", value.TypeName(source))
	case len(list)+len(object) > limit.Items:
		return nil, limit.ErrItems
	case len(object) > 0 && l.keyPath != nil:
		return nil, errors.New("the source is a map, which has keys of its own: remove keyFieldPath")
	}
	items := make([]item, 0, len(list)+len(object))
	for key, v := range object {
		items = append(items, item{key: key, value: v})
	}
	for i, v := range list {
		key, err := l.keyOf(v, paths)
		if err != nil {
			// Do not wrap err, or the caller would mistake a missing key for a missing source.
			return nil, fmt.Errorf("item %d: %s", i, err.Error())
		}
		items = append(items, item{key: key, value: v})
	}
	return items, nil
}

func (l *loop) keyOf(v any, paths fieldpath.Rules) (string, error) {
	_, isObject := v.(map[string]any)
	switch {
	case l.keyPath == nil && isObject:
		return "", errors.New("it is an object, so the loop needs keyFieldPath")
	case l.keyPath != nil && !isObject:
		return "", fmt.Errorf("it is %s, but keyFieldPath needs an object", value.TypeName(v))
	case l.keyPath != nil:
		var err error
		if v, err = paths.Get(v, l.keyPath); err != nil {
			return "", fmt.Errorf("it has no key: %w", err)
		}
	}
	key, ok := value.Text(v)
	if !ok {
		return "", fmt.Errorf("its key is %s, not a string, number or boolean", value.TypeName(v))
	}
	return key, nil
}

// A sharedWrite is a patch or a connection detail by which all items of a loop write to the same place.
type sharedWrite struct {
	loop   *template
	patch  *patch
	detail *detail
}

type firstValue struct {
	value     any
	isOutdone bool
}

// competes reports whether this is the first time that an item writes another value than the first item did.
func (r *run) competes(w sharedWrite, v any) bool {
	first := r.sharedWrites[w]
	if first == nil {
		if r.sharedWrites == nil {
			r.sharedWrites = map[sharedWrite]*firstValue{}
		}
		r.sharedWrites[w] = &firstValue{value: v}
		return false
	}
	if first.isOutdone {
		return false
	}
	first.isOutdone = !reflect.DeepEqual(first.value, v)
	return first.isOutdone
}

var errItemsCompete = errors.New("the loop's items give this different values, and only the last counts: put $(key) in its name")
