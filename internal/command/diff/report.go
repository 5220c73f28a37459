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

	// Verbose makes the printed forms show every value and name every XR. The JSON form always does.
	Verbose bool `json:"-"`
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

	first *fleet.XR
}

func (g Group) with(xr *fleet.XR) Group {
	if g.Count > 0 && g.XRs[g.Count-1] == xr.Title {
		return g
	}
	return Group{Count: g.Count + 1, XRs: append(g.XRs, xr.Title), first: cmp.Or(g.first, xr)}
}

// NewReport groups and counts what was found for each XR.
func NewReport(entries []Entry) *Report {
	r := &Report{}
	changes, failures, notes := changeGroups{}, messageGroups{}, messageGroups{}
	for _, entry := range entries {
		r.count(entry)
		for _, change := range entry.Changes {
			changes.add(change, entry.XR)
		}
		notes.add(entry.XR, entry.Notes...)
		if entry.Err != nil {
			failures.add(entry.XR, entry.Err.Error())
		}
	}
	r.Changes, r.Failures, r.Notes = changes.sorted(), failures.sorted(), notes.sorted()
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

// changeGroups collects equal changes, by their JSON form.
type changeGroups map[string]*Change

func (g changeGroups) add(change compare.Change, xr *fleet.XR) {
	key := terminal.Value(change)
	if g[key] == nil {
		g[key] = &Change{Change: change}
	}
	g[key].Group = g[key].with(xr)
}

func (g changeGroups) sorted() []Change {
	changes := make([]Change, 0, len(g))
	for _, key := range slices.Sorted(maps.Keys(g)) {
		changes = append(changes, *g[key])
	}
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(
			cmp.Compare(a.category(), b.category()), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Resource, b.Resource),
			cmp.Compare(b.Count, a.Count))
	})
	return changes
}

// A category is a kind of change that is listed under one heading. They are listed in this order.
type category int

const (
	deletions category = iota
	additions
	fieldChanges
)

func (c Change) category() category {
	switch c.Type {
	case compare.ResourceDeleted:
		return deletions
	case compare.ResourceAdded:
		return additions
	default:
		return fieldChanges
	}
}

// messageGroups collects equal messages.
type messageGroups map[string]Group

func (g messageGroups) add(xr *fleet.XR, messages ...string) {
	for _, message := range messages {
		g[message] = g[message].with(xr)
	}
}

func (g messageGroups) sorted() []Message {
	all := make([]Message, 0, len(g))
	for _, message := range slices.Sorted(maps.Keys(g)) {
		all = append(all, Message{Message: message, Group: g[message]})
	}
	return all
}
