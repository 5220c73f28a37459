package cli

import (
	"maps"
	"slices"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
)

// noteRun adds a note for everything that was skipped, assumed or not used when these XRs were run.
func (s *session) noteRun(xrs []*fleet.XR) {
	noted := map[*fleet.Composition]bool{nil: true}
	for _, xr := range xrs {
		if !noted[xr.Composition] {
			noted[xr.Composition] = true
			s.noteSteps(xr.Composition.String(), xr.Composition)
		}
	}
	s.noteByXR(xrs, func(xr *fleet.XR) []string { return xr.Notes })
	s.notes = append(s.notes, s.Fleet.Unused()...)
}

func (s *session) noteSteps(title string, composition *fleet.Composition) {
	for _, note := range s.Notes(composition) {
		s.notes = append(s.notes, title+": "+note)
	}
}

// noteByXR adds each distinct note once, and lists the XRs that it applies to.
func (s *session) noteByXR(xrs []*fleet.XR, notesOf func(*fleet.XR) []string) {
	titles := map[string][]string{}
	for _, xr := range xrs {
		for _, note := range notesOf(xr) {
			titles[note] = append(titles[note], xr.Title)
		}
	}
	for _, note := range slices.Sorted(maps.Keys(titles)) {
		s.notes = append(s.notes, terminal.Few(slices.Compact(titles[note]))+": "+note)
	}
}
