package diff

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/command/compare"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
)

// maxSamples is how many forms of one change are shown without --verbose.
const maxSamples = 3

// similarChanges are the forms that one change takes in different XRs, such as a tag that holds each XR's name.
type similarChanges struct {
	// pattern has the type, resource and path that the changes share. A "*" stands for a part that differs.
	pattern compare.Change
	changes []Change
}

// groupSimilar keeps the order of the changes as far as it can. It never groups deletions, since each must be seen.
func groupSimilar(changes []Change) []similarChanges {
	type place struct{ resource, path string }
	xrsAt := map[place]int{}
	for _, c := range changes {
		xrsAt[place{c.Resource, c.Path}] += c.Count
	}

	type key struct {
		place
		changeType compare.ChangeType
		kind       string
	}
	var groups []similarChanges
	index := map[key]int{}
	for _, c := range changes {
		at := place{c.Resource, c.Path}
		if xrsAt[at] == 1 {
			// No other XR has this resource or field, so it may be named after the XR.
			at = place{withoutName(at.resource, c.first.Name), withoutName(at.path, c.first.Name)}
		}
		if c.loop != "" {
			at.resource = c.loop + "-*"
		}
		k := key{at, c.Type, c.Kind}
		if _, ok := index[k]; !ok || c.Type == compare.ResourceDeleted {
			index[k] = len(groups)
			groups = append(groups, similarChanges{pattern: compare.Change{Type: c.Type, Resource: at.resource, Kind: c.Kind, Path: at.path}})
		}
		groups[index[k]].changes = append(groups[index[k]].changes, c)
	}
	return groups
}

// withoutName replaces the last whole word of text that is name with "*".
func withoutName(text, name string) string {
	isBoundary := func(i int) bool { return i < 0 || i >= len(text) || strings.ContainsRune(".-_/[]", rune(text[i])) }
	for i := len(text) - len(name); i >= 0; i-- {
		if strings.HasPrefix(text[i:], name) && isBoundary(i-1) && isBoundary(i+len(name)) {
			return text[:i] + "*" + text[i+len(name):]
		}
	}
	return text
}

// xrs returns the XRs that have any of the changes.
func (s similarChanges) xrs() Group {
	var titles []string
	for _, c := range s.changes {
		titles = append(titles, c.XRs...)
	}
	slices.Sort(titles)
	titles = slices.Compact(titles)
	return Group{Count: len(titles), XRs: titles}
}

var word = regexp.MustCompile(`[\pL\pN_.-]+`)

// samples returns the most common changes, but prefers one whose values look unlike those already chosen. So one
// format error among a hundred names is shown.
func (s similarChanges) samples() []Change {
	changes := slices.Clone(s.changes)
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.XRs[0], b.XRs[0])) })
	var unlike, alike []Change
	seen := map[string]bool{}
	for _, c := range changes {
		if shape := word.ReplaceAllLiteralString(terminal.Value([]any{c.Before, c.After}), "w"); seen[shape] {
			alike = append(alike, c)
		} else {
			seen[shape], unlike = true, append(unlike, c)
		}
	}
	return slices.Concat(unlike, alike)[:maxSamples]
}
