package compare

// Likeness says how much of resource b is also in a, from 0 to 1. Each field counts for half if a has it, and in full if
// a has the same value. Resources of different kinds are not alike at all.
func Likeness(a, b Resource) float64 {
	if a.groupKind() != b.groupKind() {
		return 0
	}
	return likeness(a.Object, b.Object) / float64(max(countScalars(b.Object), 1))
}

func likeness(a, b any) (sum float64) {
	switch a := a.(type) {
	case map[string]any:
		b, _ := b.(map[string]any)
		for key, field := range a {
			sum += likeness(field, fieldOf(b, key))
		}
		return sum
	case []any:
		b, _ := b.([]any)
		for i, item := range a {
			sum += likeness(item, itemOf(b, i))
		}
		return sum
	}
	switch {
	case isAbsent(b):
		return 0
	case a == b:
		return 1
	}
	return 0.5
}

func countScalars(v any) (count int) {
	switch v := v.(type) {
	case map[string]any:
		for _, field := range v {
			count += countScalars(field)
		}
	case []any:
		for _, item := range v {
			count += countScalars(item)
		}
	default:
		count = 1
	}
	return count
}
