package merge

// Narrow returns the part of dst that merging src into it can change, so that a small merge into a large object costs
// little. If both are objects, the result is a new object that shares dst's values.
//
// Merging src into the result and then calling Widen has the same effect as merging it into dst. Dst must not itself be a list,
// because appending to that one drops duplicates.
func (p Policy) Narrow(dst, src any) any {
	if p.appendsLists(dst, src) {
		return []any{}
	}
	have, more, ok := objects(dst, src)
	if !ok {
		return dst
	}
	part := make(map[string]any, len(more)+1)
	for key, v := range more {
		if old, found := have[key]; found {
			part[key] = p.Narrow(old, v)
		}
	}
	// Merging treats an empty object specially, so the part must not be empty unless dst is.
	if len(part) == 0 {
		for key, old := range have {
			part[key] = old
			break
		}
	}
	return part
}

// Widen puts the result of merging src into Narrow(dst, src) back. It changes dst, and returns it if it is still the value.
func (p Policy) Widen(dst, src, merged any) any {
	if added, isList := merged.([]any); isList && p.appendsLists(dst, src) {
		have, _ := dst.([]any)
		return append(have, added...)
	}
	have, more, ok := objects(dst, src)
	part, isObject := merged.(map[string]any)
	if !ok || !isObject {
		return merged
	}
	for key, v := range part {
		have[key] = p.Widen(have[key], more[key], v)
	}
	return have
}

func (p Policy) appendsLists(dst, src any) bool {
	have, _ := dst.([]any)
	_, isList := src.([]any)
	return p.Append && len(have) > 0 && isList
}

func objects(dst, src any) (have, more map[string]any, ok bool) {
	have, _ = dst.(map[string]any)
	more, _ = src.(map[string]any)
	return have, more, len(have) > 0 && more != nil
}
