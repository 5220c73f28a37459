package status

import (
	"cmp"
	"slices"

	"github.com/function-versioned/function-versioned/internal/decision/rollout"
)

// A Summary counts the XRs of one step of a Composition. XRs whose revision selectors lead to different revisions have
// different Summaries.
type Summary struct {
	Context     string `json:"context,omitempty"`
	Composition string `json:"composition"`
	Step        string `json:"step"`
	Target
	Paused bool    `json:"paused"` // Some XR waits because of a pause.
	Waves  []*Wave `json:"waves"`
}

// A Wave counts the XRs of one wave. Moved, Waiting, Held, Blocked and Failing add up to XRs.
type Wave struct {
	Name      string `json:"name"` // Empty for XRs that are in no wave.
	XRs       int    `json:"xrs"`
	Moved     int    `json:"moved"`
	Healthy   int    `json:"healthy"`   // Of those that have moved.
	Unhealthy int    `json:"unhealthy"` // Of those that have moved.
	Waiting   int    `json:"waiting"`
	Held      int    `json:"held"`
	Blocked   int    `json:"blocked"`
	Failing   int    `json:"failing"`
	Gate      *Gate  `json:"gate,omitempty"` // Set if a gate holds some of the wave's XRs now.

	index int
}

// A Gate says why XRs wait for an earlier wave.
type Gate struct {
	Message  string   `json:"message"`
	Canaries []Canary `json:"canaries"` // Those that hold the gate.
}

// A Canary is an XR that holds a gate.
type Canary struct {
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	Why       string `json:"why"`
}

func summarize(rows []Row) []Summary {
	summaries := []Summary{}
	for _, row := range rows {
		if row.Composition == "" {
			continue
		}
		i := slices.IndexFunc(summaries, func(s Summary) bool {
			return s.Composition == row.Composition && s.Step == row.Step && s.Revision == row.goal.Revision
		})
		if i < 0 {
			i, summaries = len(summaries), append(summaries, Summary{Composition: row.Composition, Step: row.Step})
		}
		summaries[i].add(row)
	}
	for _, s := range summaries {
		slices.SortStableFunc(s.Waves, func(a, b *Wave) int { return cmp.Compare(a.index, b.index) })
	}
	slices.SortStableFunc(summaries, func(a, b Summary) int { return cmp.Compare(a.Composition, b.Composition) })
	return summaries
}

func (s *Summary) add(row Row) {
	if s.Version == "" { // An XR that fails early does not know its target.
		s.Target = row.goal
	}
	s.Paused = s.Paused || row.Latest == nil && row.Reason == string(rollout.Paused)
	i := slices.IndexFunc(s.Waves, func(w *Wave) bool { return w.Name == row.Wave })
	if i < 0 {
		wave := &Wave{Name: row.Wave, index: row.waveIndex}
		if row.Wave == "" {
			wave.index = 1 << 30 // Last.
		}
		i, s.Waves = len(s.Waves), append(s.Waves, wave)
	}
	s.Waves[i].add(row)
}

func (w *Wave) add(row Row) {
	w.XRs++
	w.Gate = cmp.Or(w.Gate, row.gate)
	switch row.State {
	case Moved:
		w.Moved++
		if row.Health == healthy {
			w.Healthy++
		} else if row.Health == unhealthy {
			w.Unhealthy++
		}
	case Waiting:
		w.Waiting++
	case Held:
		w.Held++
	case Blocked:
		w.Blocked++
	case Failing:
		w.Failing++
	}
}
