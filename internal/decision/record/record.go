// Package record keeps track of what each step runs for an XR. Each step has one record, which it writes as an annotation on
// the resources in its answer.
//
// Nothing on the XR itself would do as well. Crossplane ignores metadata on the desired XR, loses conditions when a
// pipeline fails, and writes status only after the resources. An annotation is applied together with its resource, so it
// says what really ran. A condition has a copy, for other XRs to read and for when no resource can carry the record.
//
// Records are stored data, which every later release must read: see docs/versions.md.
package record

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
)

// format tells this form of a record from the one that released.go reads.
const format = 2

// A Record is what an XR knows of itself, for one step.
type Record struct {
	// Stay is the one on the edition that the XR runs.
	Stay

	// XR and Composition say whose record it is. Patches and people copy annotations from one object to another.
	XR          string `json:"xr"`
	Composition string `json:"composition,omitempty"`
	Format      int    `json:"format"`

	// Moves counts the XR's moves. After a move that was applied in part, it tells the newer record from the older.
	Moves uint32 `json:"moves,omitempty"`
	// InRollout is whether a rollout has yet to release the XR. It outlasts the rollout while the XR is behind.
	InRollout bool `json:"rollout,omitempty"`
	// IsCarried marks a record on a later step's resource, which carries it for a step that composes nothing.
	IsCarried bool `json:"carried,omitempty"`

	// CreatedFor is the target at the time of the XR's creation. It is kept until the XR is first healthy, or moves.
	CreatedFor edition.Name `json:"createdFor,omitempty"`
	// LeftHealthy is whether the XR was healthy before its last move.
	LeftHealthy bool `json:"leftHealthy,omitempty"`
	// WasRetried is whether an earlier attempt at that move was not applied. The XR's condition may still have that one's time.
	WasRetried bool `json:"retried,omitempty"`
	// Undone is how many of the Earlier stays were on newer editions, because that move went back.
	Undone int `json:"undone,omitempty"`

	// Earlier are the XR's last stays on other editions, the latest first.
	Earlier []Stay `json:"earlier,omitempty"`
	// Awaited are the last targets that the XR has waited for, the latest first. Only some waves need them.
	Awaited []Sighting `json:"awaited,omitempty"`
}

// A Stay is the time that an XR spends on one edition.
type Stay struct {
	edition.Source

	// Since is when the XR came to the edition. It is zero if that is not known.
	Since time.Time `json:"since,omitzero"`
	// IsFirst is whether the XR was created on the edition.
	IsFirst bool `json:"first,omitempty"`

	// WasHealthy is whether the XR has been Healthy on the edition, and HealthySeconds for how long without a break. While
	// the stay lasts, that is brought up to date only when it satisfies a gate, as each change rewrites every resource.
	WasHealthy     bool  `json:"healthy,omitempty"`
	HealthySeconds int64 `json:"healthySeconds,omitempty"`
	// RegressedAt is when the XR regressed on the edition. It is zero once the XR has recovered.
	RegressedAt time.Time `json:"regressedAt,omitzero"`

	LeftUnhealthy bool `json:"leftUnhealthy,omitempty"`
	// WasReverted is whether the Composition has gone back to an edition from before this one.
	WasReverted bool `json:"reverted,omitempty"`
	// WasRolledBack is whether the XR left the edition because of rollBackAfter.
	WasRolledBack bool `json:"rolledBack,omitempty"`
}

// A Sighting is a target that an XR has seen, but not yet taken.
type Sighting struct {
	edition.Source

	// Number is the revision's. Crossplane raises it when it uses the revision again.
	Number int64 `json:"number,omitempty"`
	// ReusedAt is when the XR saw that happen.
	ReusedAt time.Time `json:"reusedAt,omitzero"`
}

// New returns the record of an XR that is known to run an edition, and nothing else.
func New(xr composite.XR, runs edition.Source) Record {
	return Record{Stay: Stay{Source: runs}, XR: xr.ID(), Composition: xr.Composition(), Format: format}
}

// HealthyFor returns HealthySeconds as a duration.
func (s Stay) HealthyFor() time.Duration { return time.Duration(s.HealthySeconds) * time.Second }

// HasRegressed reports whether the XR has regressed on the edition, and has not recovered since.
func (s Stay) HasRegressed() bool { return !s.RegressedAt.IsZero() }

// Proves reports whether the stay shows that its edition is healthy for this long.
func (s Stay) Proves(soak time.Duration) bool {
	return s.WasHealthy && s.HealthyFor() >= soak.Truncate(time.Second) && !s.LeftUnhealthy && !s.WasReverted
}

// Stays returns the present stay, and then the earlier ones.
func (r *Record) Stays() []Stay { return append([]Stay{r.Stay}, r.Earlier...) }

// Regressions returns the editions on which the XR has regressed. It is empty once the XR has recovered.
func (r *Record) Regressions() []edition.Name {
	var names []edition.Name
	for _, s := range r.Stays() {
		if s.HasRegressed() {
			names = append(names, s.Name)
		}
	}
	return names
}

// WayBack returns the newest earlier edition on which the XR was healthy, and which is not known to do harm.
func (r *Record) WayBack(isHarmful func(edition.Name) bool) (edition.Source, bool) {
	for _, s := range r.Earlier {
		if s.WasHealthy && !s.HasRegressed() && !s.WasRolledBack && !s.WasReverted && !isHarmful(s.Name) {
			return s.Source, true
		}
	}
	return edition.Source{}, false
}

// Encode returns the record as it is stored.
func (r *Record) Encode() string {
	text, _ := json.Marshal(r) // Only a time after the year 9999 could fail, and none can be read.
	return string(text)
}

// Decode returns nil for a text that is not a record.
func Decode(text string) *Record {
	var r Record
	if text == "" || json.Unmarshal([]byte(text), &r) != nil || !r.Name.IsValid() {
		return nil
	}
	if r.Format < format {
		r.upgrade(text)
	}
	r.Earlier = slices.DeleteFunc(r.Earlier, func(s Stay) bool { return !s.Name.IsValid() })
	r.Earlier, r.Awaited = r.Earlier[:min(len(r.Earlier), MaxEarlier)], r.Awaited[:min(len(r.Awaited), MaxEarlier)]
	r.Undone = max(0, min(r.Undone, len(r.Earlier)))
	return &r
}

// MaxEarlier bounds the lists in a record, which every resource of the XR carries.
const MaxEarlier = 6
