package record

import (
	"cmp"
	"encoding/json"
	"maps"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
)

// A Source is an edition, and a CompositionRevision that has its input.
type Source struct {
	Name     edition.Name `json:"edition"`
	Revision string       `json:"revision,omitempty"`
}

// An Edition is the value of the edition annotation.
type Edition struct {
	Source

	// XR and Composition say whose record it is. Patches and people copy annotations from one object to another.
	XR          string `json:"xr"`
	Composition string `json:"composition"`

	// Moves counts the XR's moves. After a move that was applied in part, it tells the newer record from the older.
	Moves uint32 `json:"moves"`
	// Previous is where the XR came from. It is zero if the XR has not moved, or has gone back.
	Previous Source `json:"previous,omitzero"`
	// CreatedFor is the target at the time of the XR's creation. It is kept until the XR is first healthy, or moves.
	CreatedFor edition.Name `json:"createdFor,omitempty"`
}

// Editions is what an XR's observed resources say about one step's edition.
type Editions struct {
	// Live is the newest record on a resource that is not being deleted. It is nil if there is none.
	Live *Edition
	// Terminating is the newest record on a resource that is being deleted. It is nil if there is none.
	Terminating *Edition
	// Lacking holds the live resources that have no record of Live's edition, whichever step composed them.
	Lacking composite.Resources
}

// ReadEditions returns the step's edition records. The target only settles a tie, which takes an edited record.
func (s Step) ReadEditions(target edition.Name) Editions {
	type read struct {
		resource string
		record   *Edition
	}
	var found Editions
	key, live := annotation.Edition+s.suffix, make([]read, 0, len(s.xr.Resources))
	// Nearly always every resource has the same text, which is then parsed once.
	var text string
	var record *Edition
	for _, r := range s.xr.Composed() {
		if value := r.Annotations.At(key); !value.Is(text) {
			text = value.Text()
			record = s.parseEdition(text)
		}
		if r.IsBeingDeleted {
			found.Terminating = newer(found.Terminating, record, target)
		} else {
			found.Live, live = newer(found.Live, record, target), append(live, read{r.Key, record})
		}
	}
	found.Lacking = composite.Resources{}
	for _, r := range live {
		if r.record == nil || r.record.Name != found.Live.Name {
			found.Lacking[r.resource] = s.xr.Resources[r.resource]
		}
	}
	return found
}

// parseEdition returns nil for a record that cannot be read, or that is for another XR or Composition.
func (s Step) parseEdition(text string) *Edition {
	var e Edition
	if text == "" || json.Unmarshal([]byte(text), &e) != nil || !e.Name.IsValid() || e.XR != s.xr.ID() {
		return nil
	}
	// An XR in a file may name no Composition. One in a cluster always does.
	if composition := s.xr.Composition(); composition != "" && e.Composition != composition {
		return nil
	}
	if !e.Previous.Name.IsValid() {
		e.Previous = Source{}
	}
	return &e
}

// newer returns the record with more moves. In a tie it prefers the one that lets the XR do less, and never depends on
// the order of its arguments.
func newer(a, b *Edition, target edition.Name) *Edition {
	if a == b || a == nil || b == nil || *a == *b {
		return cmp.Or(a, b)
	}
	unless := func(condition bool) int {
		if condition {
			return 0
		}
		return 1
	}
	if cmp.Or(
		cmp.Compare(a.Moves, b.Moves),
		cmp.Compare(unless(a.Name == target), unless(b.Name == target)),
		cmp.Compare(unless(a.CreatedFor != ""), unless(b.CreatedFor != "")),
		cmp.Compare(encode(*a), encode(*b)),
	) < 0 {
		return b
	}
	return a
}

// Own returns those of the resources that have this step's version record, and so are not a later step's.
func (s Step) Own(resources composite.Resources) composite.Resources {
	own := maps.Clone(resources)
	maps.DeleteFunc(own, func(_ string, r *fnv1.Resource) bool { return !s.IsOn(r) })
	return own
}
