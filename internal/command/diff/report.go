package diff

import (
	"cmp"
	"maps"
	"slices"

	"github.com/function-versioned/function-versioned/internal/command/compare"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
)

// An Entry is what a comparison found for one XR.
type Entry struct {
	XR      *fleet.XR
	Changes []compare.Change
	Notes   []string
	Err     error
}

// A Report holds what was found for many XRs, with equal findings grouped.
type Report struct {
	XRs struct {
		Changed   int `json:"changed"`
		Unchanged int `json:"unchanged"`
		Failing   int `json:"failing"`
	} `json:"xrs"`
	Resources struct {
		Added   int `json:"added"`
		Changed int `json:"changed"`
		Deleted int `json:"deleted"`
	} `json:"resources"`

	Changes  []Change  `json:"changes"` // Deletions, then additions, then fields by path.
	Failures []Message `json:"failures"`
	Notes    []Message `json:"notes"`
}

// A Change is one difference, and the XRs that have it.
type Change struct {
	compare.Change
	Group
}

// A Message is one failure or note, and the XRs that have it.
type Message struct {
	Message string `json:"message"`
	Group
}

// A Group is some XRs, in the fleet's order.
type Group struct {
	Count int      `json:"count"`
	XRs   []string `json:"xrs"`
}

func (g Group) with(xr *fleet.XR) Group {
	if g.Count > 0 && g.XRs[g.Count-1] == xr.Title {
		return g
	}
	return Group{Count: g.Count + 1, XRs: append(g.XRs, xr.Title)}
}

// NewReport sums up entries.
func NewReport(entries []Entry) *Report {
	r := &Report{}
	changes, failures, notes := map[string]Change{}, map[string]Group{}, map[string]Group{}
	for _, entry := range entries {
		r.count(entry)
		for _, change := range entry.Changes {
			key := terminal.Value(change)
			changes[key] = Change{Change: change, Group: changes[key].with(entry.XR)}
		}
		for _, note := range entry.Notes {
			notes[note] = notes[note].with(entry.XR)
		}
		if entry.Err != nil {
			failures[entry.Err.Error()] = failures[entry.Err.Error()].with(entry.XR)
		}
	}
	r.Changes, r.Failures, r.Notes = sortChanges(changes), messages(failures), messages(notes)
	return r
}

func (r *Report) count(entry Entry) {
	switch {
	case entry.Err != nil:
		r.XRs.Failing++
	case len(entry.Changes) > 0:
		r.XRs.Changed++
	default:
		r.XRs.Unchanged++
	}
	changed := map[string]bool{}
	for _, change := range entry.Changes {
		switch {
		case change.Type == compare.ResourceDeleted:
			r.Resources.Deleted++
		case change.Type == compare.ResourceAdded:
			r.Resources.Added++
		case change.Resource != "":
			changed[change.Resource] = true
		}
	}
	r.Resources.Changed += len(changed)
}

func sortChanges(byKey map[string]Change) []Change {
	changes := make([]Change, 0, len(byKey))
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		changes = append(changes, byKey[key])
	}
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.section(), b.section()), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Resource, b.Resource), cmp.Compare(b.Count, a.Count))
	})
	return changes
}

func messages(groups map[string]Group) []Message {
	all := make([]Message, 0, len(groups))
	for _, message := range slices.Sorted(maps.Keys(groups)) {
		all = append(all, Message{Message: message, Group: groups[message]})
	}
	return all
}
