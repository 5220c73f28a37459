package record

import (
	"encoding/json"

	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A writer is the value of the recorded-by annotation. It goes beside a record that could otherwise be mistaken for
// someone else's, or someone else's for it. That can happen in two ways:
//
//   - A step writes its record on the resources of earlier steps too. If one of those steps later starts a rollout with
//     the same recordName, it finds a record that it never wrote.
//   - A nested XR has its parent's record among its annotations, and its patches may copy those to its own resources.
//
// A request does not say which step it is for. But a later step is given more desired state than an earlier one, so the
// writer notes how much it was given.
type writer struct {
	Version string `json:"version"`
	XR      string `json:"xr"`
	// Received counts the desired resources, and the desired XR, that the writing step was given. A step with a rollout
	// writes 0. It need not be told from an earlier step, which could not have a rollout under the same key.
	Received int `json:"received,omitempty"`
}

// writer returns what to note beside a record, and whether there is any need to.
func (s Step) writer(version string, inRollout bool) (writer, bool) {
	received := s.receivedCount()
	if received == 0 && !s.xr.IsNested() && s.xr.Object.Annotation(s.Key()) == "" {
		return writer{}, false
	}
	if inRollout {
		received = 0
	}
	return writer{Version: version, XR: s.xr.ID(), Received: received}, true
}

func (s Step) receivedCount() int {
	count := len(s.received.GetResources())
	if wire.Read(s.received.GetComposite().GetResource()).At("kind").Exists() {
		count++
	}
	return count
}

// An origin says who wrote a record.
type origin int

const (
	thisStep origin = iota
	someoneElse
	// maybeCopied is a record that equals the XR's own annotation, and has no writer beside it. Either a patch copied it
	// from the XR, or this step wrote it under a release that noted no writers.
	maybeCopied
)

// originOf returns the version in a resource's record and who wrote it, given the record and the writer beside it.
func (s Step) originOf(version, noted string) (string, origin) {
	equalsXRs := version == s.xr.Object.Annotation(s.Key())
	var w writer
	switch {
	case noted == "" || json.Unmarshal([]byte(noted), &w) != nil:
		if equalsXRs {
			return version, maybeCopied
		}
		return version, thisStep
	case w.XR != s.xr.ID() || w.Received > s.receivedCount():
		return version, someoneElse
	case equalsXRs:
		// A later step may have copied the XR's annotation over this step's record.
		return w.Version, thisStep
	}
	return version, thisStep
}

func (s Step) isOurWriter(noted string) bool {
	var w writer
	return json.Unmarshal([]byte(noted), &w) == nil && w.XR == s.xr.ID()
}
