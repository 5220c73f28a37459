package merge

// Narrow returns the part of dst that merging src into it can change, so that a small merge into a large object costs
// little. It returns dst itself unless both are objects. Otherwise the result is a new object that shares dst's values.
//
// Merging src into the result and then calling Widen has the same effect as merging it into dst.
func Narrow(dst, src any) any {
	have, more, ok := objects(dst, src)
	if !ok {
		return dst
	}
	part := make(map[string]any, len(more)+1)
	for key, v := range more {
		if old, found := have[key]; found {
			part[key] = Narrow(old, v)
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
func Widen(dst, src, merged any) any {
	have, more, ok := objects(dst, src)
	part, isObject := merged.(map[string]any)
	if !ok || !isObject {
		return merged
	}
	for key, v := range part {
		have[key] = Widen(have[key], more[key], v)
	}
	return have
}

func objects(dst, src any) (have, more map[string]any, ok bool) {
	have, _ = dst.(map[string]any)
	more, _ = src.(map[string]any)
	return have, more, len(have) > 0 && more != nil
}
