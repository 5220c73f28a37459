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
	Keep   bool // What is there wins, unless it is blank.
	Append bool // Lists are joined.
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
		"AppendArray":                   {Merge: true, Append: true},
	}
}

// Rules are what logic versions disagree on about merging.
type Rules struct {
	// IsBlank says which strings, numbers and booleans a keeping policy fills
	// in, as it does null and empty lists and objects.
	IsBlank func(scalar any) bool
}

// Apply returns src merged into dst. It changes neither, and the result may
// share parts of both.
func (r Rules) Apply(dst, src any, p Policy) (any, error) {
	if !p.Merge || dst == nil || src == nil {
		return src, nil
	}
	have, dstIsList := dst.([]any)
	more, srcIsList := src.([]any)
	if p.Append && dstIsList && srcIsList {
		return appendNew(have, more), nil
	}
	return r.merge(dst, src, p)
}

// appendNew skips the items that are there already. Only the list that a patch
// names gets this: lists within objects are appended whole.
func appendNew(have, more []any) any {
	if len(have)+len(more) == 0 {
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
			merged, err := r.mergeObjects(have, src, p)
			if err != nil || len(merged) > 0 {
				return merged, err
			}
		}
	}
	if p.Keep && !r.isEmpty(dst) {
		return dst, nil
	}
	return src, nil
}

func (r Rules) mergeObjects(dst, src map[string]any, p Policy) (map[string]any, error) {
	merged := maps.Clone(dst)
	for _, key := range slices.Sorted(maps.Keys(src)) {
		if src[key] == nil && p.Keep {
			continue
		}
		v, err := r.merge(dst[key], src[key], p)
		if err != nil {
			return nil, err
		}
		merged[key] = v
	}
	return merged, nil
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
