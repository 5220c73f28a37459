package pipeline

import (
	"maps"
	"slices"
	"sync"

	"github.com/function-versioned/function-versioned/internal/offline/fleet"
)

// A runLog collects what only running shows about the files, for a command to print when it is done. An XR may be run
// several times, so it goes by title.
type runLog struct {
	mu     sync.Mutex
	notes  map[string]map[string]bool
	nested map[string]*fleet.XR
}

func (l *runLog) note(xr *fleet.XR, note string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.notes == nil {
		l.notes = map[string]map[string]bool{}
	}
	if l.notes[xr.Title] == nil {
		l.notes[xr.Title] = map[string]bool{}
	}
	l.notes[xr.Title][note] = true
}

func (l *runLog) addNested(xr *fleet.XR) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.nested == nil {
		l.nested = map[string]*fleet.XR{}
	}
	if l.nested[xr.Title] == nil {
		l.nested[xr.Title] = xr
	}
}

func (r *Runner) lookup(xr *fleet.XR) *fleet.Lookup {
	return xr.Lookup(func(note string) { r.log.note(xr, note) })
}

// NotesOn says where the files may not match the cluster for an XR. Call it when all runs have ended.
func (r *Runner) NotesOn(xr *fleet.XR) []string {
	return slices.Concat(xr.Notes, slices.Sorted(maps.Keys(r.log.notes[xr.Title])))
}

// NewNestedXRs returns the nested XRs that were found in a desired state, but do not exist. Call it when all runs have ended.
func (r *Runner) NewNestedXRs() []*fleet.XR {
	return slices.SortedFunc(maps.Values(r.log.nested), byTitle)
}
