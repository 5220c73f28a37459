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
	Paused bool `json:"paused"`
	// Halted is whether more XRs of the Composition have regressed than MaxUnhealthy.
	Halted       bool          `json:"halted"`
	Regressed    []*Regression `json:"regressed,omitempty"`
	MaxUnhealthy int           `json:"maxUnhealthy"`

	Waves []*Wave `json:"waves"`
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
	Outlook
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

func newGate(wait rollout.Hold) *Gate {
	gate := &Gate{Message: wait.String(), Canaries: []Canary{}}
	if wait.Gate != nil {
		for _, canary := range wait.Gate.Canaries {
			if canary.Holds != "" {
				gate.Canaries = append(gate.Canaries, Canary{canary.Namespace, canary.Name, canary.Holds})
			}
		}
	}
	return gate
}

func summarize(rows []Row) []Summary {
	summaries := []Summary{}
	for n, row := range rows {
		if row.Composition == "" {
			continue
		}
		i := slices.IndexFunc(summaries, func(s Summary) bool {
			return s.Composition == row.Composition && s.Step == row.Step && s.Revision == row.goal.Revision
		})
		if i < 0 {
			i, summaries = len(summaries), append(summaries, newSummary(row))
		}
		rows[n].countedIn = summaries[i].wave(row.Wave)
		rows[n].countedIn.add(row)
	}
	slices.SortStableFunc(summaries, func(a, b Summary) int { return cmp.Compare(a.Composition, b.Composition) })
	return summaries
}

// newSummary lists even the waves that have no XR, since an empty wave of canaries holds its gate.
func newSummary(row Row) Summary {
	s := Summary{Composition: row.Composition, Step: row.Step, Target: row.goal, Paused: row.isPaused}
	if row.goal.plan != nil {
		for _, name := range row.goal.plan.Waves() {
			s.wave(name)
		}
	}
	return s
}

// wave returns the wave of a name, and adds it if it is new.
func (s *Summary) wave(name string) *Wave {
	if i := slices.IndexFunc(s.Waves, func(w *Wave) bool { return w.Name == name }); i >= 0 {
		return s.Waves[i]
	}
	s.Waves = append(s.Waves, &Wave{Name: name})
	return s.Waves[len(s.Waves)-1]
}

func (w *Wave) add(row Row) {
	w.XRs++
	if w.Gate == nil && row.decision.Wait.Reason == rollout.AwaitingHealth {
		w.Gate = newGate(row.decision.Wait)
	}
	switch row.State {
	case Moved:
		w.Moved++
		switch row.Health {
		case healthy:
			w.Healthy++
		case unhealthy:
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
