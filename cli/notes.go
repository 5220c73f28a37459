package cli

import (
	"fmt"
	"maps"
	"slices"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
)

// noteRun adds a note for everything that was skipped, assumed or not used when these XRs were run.
func (s *session) noteRun(xrs []*fleet.XR) {
	xrs = slices.Concat(xrs, s.NewNestedXRs())
	noted := map[*fleet.Composition]bool{nil: true}
	for _, xr := range xrs {
		if !noted[xr.Composition] {
			noted[xr.Composition] = true
			s.noteSteps(xr.Composition.String(), xr.Composition)
		}
	}
	s.noteByXR(xrs, s.NotesOn)
	s.noteUnused()
}

// noteUnused adds one line for all the documents that nothing has used, or a line for each under --debug.
func (s *session) noteUnused() {
	unused := s.Fleet.Unused()
	if len(unused) > 1 && !s.debug {
		unused = []string{fmt.Sprintf("%d documents are not used: --debug lists them, and says why", len(unused))}
	}
	s.notes = append(s.notes, unused...)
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
