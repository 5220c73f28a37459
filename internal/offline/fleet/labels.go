package fleet

import "iter"

// A labelIndex finds items by their labels, without looking at every item.
type labelIndex[T any] struct {
	all     []labelled[T]
	byLabel map[label][]labelled[T]
}

type label struct{ key, value string }

type labelled[T any] struct {
	item   T
	labels map[string]string
}

func newLabelIndex[T any](items []T, labelsOf func(T) map[string]string) *labelIndex[T] {
	index := &labelIndex[T]{byLabel: map[label][]labelled[T]{}}
	for _, item := range items {
		entry := labelled[T]{item, labelsOf(item)}
		index.all = append(index.all, entry)
		for key, value := range entry.labels {
			index.byLabel[label{key, value}] = append(index.byLabel[label{key, value}], entry)
		}
	}
	return index
}

// matching yields the items that have all of the wanted labels, in their original order.
func (index *labelIndex[T]) matching(want map[string]string) iter.Seq[T] {
	candidates := index.all
	for key, value := range want {
		if fewer := index.byLabel[label{key, value}]; len(fewer) < len(candidates) {
			candidates = fewer
		}
	}
	return func(yield func(T) bool) {
		for _, candidate := range candidates {
			if hasLabels(candidate.labels, want) && !yield(candidate.item) {
				return
			}
		}
	}
}

func hasLabels(labels, want map[string]string) bool {
	for key, value := range want {
		if got, ok := labels[key]; !ok || got != value {
			return false
		}
	}
	return true
}
