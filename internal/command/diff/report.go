package diff

import (
	"github.com/function-versioned/function-versioned/internal/command/compare"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
)

// An Entry is what a comparison found for one XR.
type Entry struct {
	XR      *fleet.XR
	Changes []compare.Change
	Notes   []string
	Err     error

	// Live holds what would change on the cluster besides Changes.
	Live []compare.Change
	// Editions is nil unless the edited Composition rolls out edits.
	Editions *Editions
	// Warnings say what may go wrong, or where a rollout would protect the XR less than one might expect.
	Warnings []string
	// Details are for some of the resources in Changes and Live, by key.
	Details map[string]Details
	// IsAssumed is whether the files have no resources for the XR, so that those it composes today were taken to exist.
	IsAssumed bool
}

// Details help to show the changes to one resource.
type Details struct {
	Loop  string         // The forEach template that the resource is an item of.
	Body  map[string]any // If it is added.
	Moved *Move          // If it is deleted, and this entry would keep it.
}

// A Report holds what was found for many XRs, with equal findings grouped.
type Report struct {
	XRs struct {
		Changed   int `json:"changed"`
		Unchanged int `json:"unchanged"`
		Failing   int `json:"failing"`
		// Blocked counts those of the changed and unchanged XRs that would not take an edition.
		Blocked int `json:"blocked,omitempty"`
	} `json:"xrs"`
	Resources struct {
		Added   int `json:"added"`
		Changed int `json:"changed"`
		Deleted int `json:"deleted"`
		// LeftRunning counts those of the deleted resources whose kind changes.
		LeftRunning int `json:"leftRunning,omitempty"`
	} `json:"resources"`

	Changes  []Change  `json:"changes"` // Deletions, then additions, then fields by path.
	Failures []Message `json:"failures"`
	Notes    []Message `json:"notes"`
	// NotCompared lists the parts of an edit whose effect no XR shows.
	NotCompared []string `json:"notCompared,omitempty"`
	// Live holds what would change on the cluster although both runs agree on it. It is in none of the counts.
	Live []Change `json:"live,omitempty"`

	// These are for rollouts of edits. NotHeldBack is what changes at once, even for an XR that waits for its edition.
	Editions    []Edition `json:"editions,omitempty"`
	NotHeldBack []Change  `json:"notHeldBack,omitempty"`
	Warnings    []Message `json:"warnings,omitempty"`

	// Assumed are the XRs whose Entry has IsAssumed.
	Assumed Group `json:"-"`
	// Verbose makes the printed forms show every value and name every XR. The JSON form always does.
	Verbose bool `json:"-"`
}

// A Change is one difference, and the XRs that have it.
type Change struct {
	compare.Change
	Group

	// Bodies are the different forms that an added resource has.
	Bodies []Body `json:"bodies,omitempty"`
	// Moved is the entry that would keep a deleted resource.
	Moved *Move `json:"moved,omitempty"`

	loop string
}

// A Body is an added resource, and the XRs that would compose exactly that.
type Body struct {
	Object map[string]any `json:"object"`
	Group
}

// A Message is one failure or note, and the XRs that have it.
type Message struct {
	Message string `json:"message"`
	Group
}

// NewReport groups and counts what was found for each XR.
func NewReport(entries []Entry) *Report {
	r := &Report{}
	changes, live := changeGroups{}, changeGroups{}
	failures, warnings, notes := messageGroups{}, messageGroups{}, messageGroups{}
	for _, entry := range entries {
		r.count(entry)
		changes.add(entry, entry.Changes)
		live.add(entry, entry.Live)
		if entry.IsAssumed {
			r.Assumed = r.Assumed.with(entry.XR)
		}
		warnings.add(entry.XR, entry.Warnings...)
		notes.add(entry.XR, entry.Notes...)
		if entry.Err != nil {
			failures.add(entry.XR, entry.Err.Error())
		}
	}
	r.Changes, r.Live = changes.sorted(), live.sorted()
	r.Failures, r.Warnings, r.Notes = failures.sorted(), warnings.sorted(), notes.sorted()
	r.addEditions(entries)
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
			if r.Resources.Deleted++; change.LeftRunning {
				r.Resources.LeftRunning++
			}
		case change.Type == compare.ResourceAdded:
			r.Resources.Added++
		case change.Resource != "":
			changed[change.Resource] = true
		}
	}
	r.Resources.Changed += len(changed)
}
