// Package merge combines a patch's value with the one that is already there.
package merge

import (
	"fmt"
	"maps"
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/value"
)

// A Policy says how to merge. The zero Policy replaces.
type Policy struct {
	Merge  bool
	Keep   bool // An existing value is kept, unless it is blank.
	Append bool // Lists are concatenated.
	// OneItem is for the policy Append. The caller wraps the value in a list of one item,
	// which is then added even if the list has an equal item.
	OneItem bool
}

// Policies returns the values of policy.toFieldPath.
func Policies() map[string]Policy {
	return map[string]Policy{
		"Replace":                       {},
		"MergeObjects":                  {Merge: true, Keep: true},
		"MergeObjectsAppendArrays":      {Merge: true, Keep: true, Append: true},
		"ForceMergeObjects":             {Merge: true},
		"ForceMergeObjectsAppendArrays": {Merge: true, Append: true},
		"MergeObject":                   {Merge: true, Keep: true},
		"Append":                        {Merge: true, Append: true, OneItem: true},
		"AppendArray":                   {Merge: true, Append: true},
	}
}

// Rules hold what logic versions do differently when they merge.
type Rules struct {
	// IsBlank reports whether a Keep policy may overwrite this string, number or
	// boolean. It may always overwrite null, and an empty list or object.
	IsBlank func(scalar any) bool
	// KeepsEmptyList makes appending an empty list to an empty list give an empty list. Otherwise it gives null.
	KeepsEmptyList bool
	// AppendsOnlyLists fails if a policy that appends arrays meets a list, but the value is none. Otherwise one of the two is lost.
	AppendsOnlyLists bool
}

// Apply returns src merged into dst. It changes neither, and the result may
// share parts of both.
func (r Rules) Apply(dst, src any, p Policy) (any, error) {
	if !p.Merge || dst == nil || src == nil {
		return src, nil
	}
	have, dstIsList := dst.([]any)
	more, srcIsList := src.([]any)
	switch {
	case p.OneItem && !dstIsList:
		return nil, fmt.Errorf("cannot append an item to %s", value.TypeName(dst))
	case p.OneItem:
		return slices.Concat(have, more), nil
	case p.Append && dstIsList && srcIsList:
		return r.appendNew(have, more), nil
	case p.Append && dstIsList && r.AppendsOnlyLists:
		return nil, fmt.Errorf("this policy appends a list, but the value is %s: to add one item, use the policy Append", value.TypeName(src))
	}
	return r.merge(dst, src, p)
}

// appendNew appends the items that the list does not have yet. It is used only for
// the list at the patch's toFieldPath. Lists nested in objects keep their duplicates.
func (r Rules) appendNew(have, more []any) any {
	if len(have)+len(more) == 0 && !r.KeepsEmptyList {
		return nil
	}
	seen := make(map[string]bool, len(have))
	for _, item := range have {
		seen[value.Fingerprint(item)] = true
	}
	list := slices.Clone(have)
	for _, item := range more {
		if !seen[value.Fingerprint(item)] {
			list = append(list, item)
		}
	}
	return list
}

func (r Rules) merge(dst, src any, p Policy) (any, error) {
	switch src := src.(type) {
	case []any:
		if p.Append && dst != nil {
			have, ok := dst.([]any)
			if !ok {
				return nil, fmt.Errorf("cannot append a list to %s", value.TypeName(dst))
			}
			return append(slices.Clip(have), src...), nil
		}
	case map[string]any:
		if have, ok := dst.(map[string]any); ok {
			merged := maps.Clone(have)
			if err := r.Into(mapObject(merged), src, p); err != nil {
				return nil, err
			}
			if len(merged) > 0 {
				return merged, nil
			}
		}
	}
	if p.Keep && !r.isEmpty(dst) {
		return dst, nil
	}
	return src, nil
}

// An Object is a JSON object that can be changed.
type Object interface {
	// Get returns nil for a field that is missing.
	Get(key string) any
	Set(key string, v any)
}

type mapObject map[string]any

func (m mapObject) Get(key string) any    { return m[key] }
func (m mapObject) Set(key string, v any) { m[key] = v }

// Into merges the fields of src into dst. If it fails, dst is of no use.
func (r Rules) Into(dst Object, src map[string]any, p Policy) (failure error) {
	var failed string
	for key, more := range src {
		if more == nil && p.Keep {
			continue
		}
		v, err := r.merge(dst.Get(key), more, p)
		// Of several failures, report the same one every time.
		if err != nil && (failure == nil || key < failed) {
			failure, failed = err, key
		}
		dst.Set(key, v)
	}
	return failure
}

func (r Rules) isEmpty(v any) bool {
	switch v := v.(type) {
	case nil:
		return true
	case []any:
		return len(v) == 0
	case map[string]any:
		return len(v) == 0
	}
	return r.IsBlank(v)
}
