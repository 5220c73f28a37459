package rollout

import (
	"fmt"
	"slices"

	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
)

// A pin is what the XR's pin annotation means to one step.
type pin struct {
	isSet bool
	// to is the edition that it names. It is the present one if the pin is meant for another step, and empty if it is not valid.
	to      edition.Edition
	warning string
}

// readPin takes a pin for a logic version, an edition that the XR knows, or a revision of its Composition.
func (x *decider) readPin() pin {
	text, isSet := x.XR.Pin()
	// Where a step rolls out the whole pipeline, the pin is for that step alone.
	if !isSet || x.IsForced || x.Key != record.PipelineKey && (edition.Name(text).IsPipeline() || record.HasPipeline(x.XR)) {
		return pin{}
	}
	known := []edition.Source{x.Record.Source, x.Target.Source}
	for _, s := range x.Record.Earlier {
		known = append(known, s.Source)
	}
	if from := x.Plan.From(); from != "" {
		known = append(known, edition.Source{Name: x.Target.Name.WithVersion(from), Revision: x.Target.Revision})
	}
	for _, source := range known {
		if string(source.Name) == text || source.Name.Version() == text {
			return pin{isSet: true, to: x.Load(source)}
		}
	}
	stays := pin{isSet: true, to: edition.Edition{Source: x.Record.Source}}
	why := "is no edition or logic version that the XR has run, nor the target's"
	switch {
	case x.isKnownToAnotherStep(text):
		return stays
	case !slices.Contains(x.Versions, text) && !edition.Name(text).IsValid():
		to := x.In(text, x.Record.Name.Version())
		if _, err := x.Revision(text); err != nil {
			why += ", and no revision of its Composition"
		} else if to.Err != nil {
			return stays // The step is newer than that revision.
		} else {
			return pin{isSet: true, to: to}
		}
	}
	warning := fmt.Sprintf("annotation %s is %.100q, which %s: the XR stays on %s", annotation.Pin, text, why, x.Record.Name)
	return pin{isSet: true, warning: warning}
}

func (x *decider) isKnownToAnotherStep(text string) bool {
	return x.anyOtherRecord(func(r *record.Record) bool {
		return slices.ContainsFunc(r.Stays(), func(s record.Stay) bool { return string(s.Name) == text || s.Name.Version() == text })
	})
}

// anyOtherRecord reports whether the XR's record for some other step matches.
func (x *decider) anyOtherRecord(matches func(*record.Record) bool) bool {
	isOwn := func(key record.Key) bool { return key == x.Key }
	return slices.ContainsFunc(record.OtherKeys(x.XR, isOwn), func(key record.Key) bool {
		return slices.ContainsFunc(record.Read(x.XR, key).All(), matches)
	})
}

// holdByPin is reached only by a pin that is not valid. Its owner meant to decide when the XR moves.
func holdByPin(x *decider, _ Move) Hold {
	if !x.pin.isSet {
		return Hold{}
	}
	return Hold{Reason: Blocked, Why: "awaits a valid value, or none, in the annotation " + annotation.Pin}
}
