package record

import (
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// Found is what an XR's observed state says about one step's version.
type Found struct {
	// Versions are the different versions that the step has recorded on live resources, sorted. There is more than one
	// if a move was applied in part.
	Versions []string
	// Remembered is the version that the XR last ran, if Versions is empty because the resources that had the record
	// are gone or going. It may be empty.
	Remembered string
}

// Read returns the step's records on the XR's observed resources.
func (s Step) Read() Found {
	live, deleting := map[annotations]bool{}, map[annotations]bool{}
	key, writerKey := s.Key(), annotation.RecordedBy+s.suffix
	for _, r := range s.xr.Composed() {
		a := annotations{version: r.Annotations.At(key).Text(), writer: r.Annotations.At(writerKey).Text()}
		if r.IsBeingDeleted {
			deleting[a] = true
		} else {
			live[a] = true
		}
	}
	if versions := s.versionsIn(live); len(versions) > 0 {
		return Found{Versions: versions}
	}
	// No move will bring the record of a resource that is being deleted up to date, so the condition counts for more.
	going := s.versionsIn(deleting)
	if note, ok := s.readCondition(); ok && (len(live) == 0 || len(going) > 0 || note.explainsNoRecord(s.xr)) {
		return Found{Remembered: note.version}
	}
	if len(going) == 1 {
		return Found{Remembered: going[0]}
	}
	return Found{}
}

// annotations are those of one resource. Most of an XR's resources have the same, so each distinct set is read once.
type annotations struct{ version, writer string }

// versionsIn returns the versions that this step wrote, sorted.
func (s Step) versionsIn(found map[annotations]bool) []string {
	var versions []string
	var doubtful string
	hasWriter := false
	for a := range found {
		if a.version == "" {
			continue
		}
		switch version, by := s.originOf(a.version, a.writer); by {
		case thisStep:
			versions, hasWriter = append(versions, version), hasWriter || a.writer != ""
		case maybeCopied:
			doubtful = version
		case someoneElse:
		}
	}
	// A step that notes its writer does so on all of its resources.
	if doubtful != "" && !hasWriter {
		versions = append(versions, s.resolveDoubt(doubtful)...)
	}
	slices.Sort(versions)
	return slices.Compact(versions)
}

// resolveDoubt decides what a record that may have been copied stands for. A step that writes a record also sets the
// LogicVersion condition, so the condition shows whether this step has ever written one.
func (s Step) resolveDoubt(version string) []string {
	condition := s.xr.Condition(ConditionType)
	note, isOurs := s.readCondition()
	switch {
	case !condition.Exists():
		return nil
	case isOurs && !s.hasOtherStepsRecords():
		return []string{note.version}
	case strings.Contains(condition.At("message").Text(), listIntro) && !isOurs:
		// The release that wrote this message would have noted its writer too.
		return nil
	}
	return []string{version}
}

func (s Step) hasOtherStepsRecords() bool {
	for _, r := range s.xr.Resources {
		for key := range wire.Read(r.GetResource()).At("metadata", "annotations").Fields() {
			if strings.HasPrefix(key, annotation.LogicVersion) && key != s.Key() && s.xr.Object.Annotation(key) == "" {
				return true
			}
		}
	}
	return false
}

// Present returns the version that the XR runs by its live resources, or "" if they have no record. Where records differ
// the target wins, so that a move that was applied in part finishes. Otherwise the latest of the bundled versions does.
// The second result is the latest of the other recorded versions, if there are any.
func (f Found) Present(target string, bundled []string) (present, other string) {
	rank := func(version string) int {
		if version == target {
			return len(bundled)
		}
		return slices.Index(bundled, version)
	}
	ranked := slices.Clone(f.Versions)
	slices.SortStableFunc(ranked, func(a, b string) int { return rank(b) - rank(a) })
	ranked = append(ranked, "", "")
	return ranked[0], ranked[1]
}
