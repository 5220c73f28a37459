package control

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
)

// addStartOn plans the annotation that keeps new XRs off the aborted edit. Only a revision with the pause label is looked at.
func (a *abort) addStartOn(p *Plan, step *abortedStep, ways []way) {
	source, key, isKnown := step.startingPoint(ways, a.revisions)
	name := annotation.StartOn + string(key)
	switch {
	case step.target == "" && step.to.Name == "":
		return // New XRs may have this step's target.
	case !isKnown || len(validation.IsQualifiedName(name)) > 0:
		p.Warnings = append(p.Warnings, fmt.Sprintf("new XRs may still start on %s, unless a gate has proven another edition", step.target))
		return
	}
	text, _ := json.Marshal(source) // It has only strings.
	for _, revision := range a.toPause() {
		if revision.Annotation(name) != string(text) {
			change := p.add(SetStart, revision.Document, string(source.Name))
			change.annotation, change.value = name, string(text)
		}
	}
}

// startingPoint returns the edition that most XRs go back to. If none goes back, it is the one that most stay on.
func (s *abortedStep) startingPoint(ways []way, revisions []*fleet.Composition) (_ edition.Source, key record.Key, isKnown bool) {
	goingBack, staying := map[edition.Source]int{}, map[edition.Source]int{}
	for _, w := range ways {
		for _, l := range w.legs {
			switch {
			case l.step != s:
				continue
			case !slices.ContainsFunc(revisions, func(c *fleet.Composition) bool { return c.Name == l.to.Revision }):
			case l.mustLeave || l.Record.Undone > 0:
				goingBack[l.to]++
			default:
				staying[l.to]++
			}
			key, isKnown = l.Key, true
		}
	}
	if s.to.Name != "" {
		return s.to, key, isKnown
	}
	for _, counts := range []map[edition.Source]int{goingBack, staying} {
		if len(counts) > 0 {
			return slices.MaxFunc(slices.Collect(maps.Keys(counts)), func(a, b edition.Source) int {
				return cmp.Or(cmp.Compare(counts[a], counts[b]), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Revision, b.Revision))
			}), key, true
		}
	}
	return edition.Source{}, key, false
}

// addClearStart plans to remove what addStartOn has put on a revision.
func addClearStart(p *Plan, revision *fleet.Composition) {
	var changes []*Change
	for key, value := range revision.At("metadata", "annotations").FieldsWithPrefix(annotation.StartOn) {
		var source edition.Source
		_ = json.Unmarshal([]byte(value.Text()), &source) // It goes even if it cannot be read.
		change := newChange(ClearStart, revision.Document, string(source.Name))
		change.annotation, changes = annotation.StartOn+key, append(changes, change)
	}
	slices.SortFunc(changes, func(a, b *Change) int { return cmp.Compare(a.annotation, b.annotation) })
	p.Changes = append(p.Changes, changes...)
}
