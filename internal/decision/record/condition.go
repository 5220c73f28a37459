package record

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// ConditionType is the type of the XR's condition that says which version ran.
//
// When no resource has a step's record, as after its loop has been emptied, the version that starts this condition's
// message decides what the XR runs. But all steps share the one condition, and it shows the last of them. So wherever
// the first word could be mistaken, the message ends with a list that says which version belongs to which record:
//
//	v2 is running, the target of the rollout. Records: logic-version="v1" (on no resource), logic-version.network="v2"
const ConditionType = "LogicVersion"

const (
	listIntro    = ". Records: "
	onNoResource = " (on no resource)"
)

var listEntry = regexp.MustCompile(`(logic-version[\w.-]*)=("(?:[^"\\]|\\.)*")( \(on no resource\))?`)

// A note is what the condition says about one record.
type note struct {
	version string
	// onNoResource is whether the step composed nothing that could carry the record.
	onNoResource bool
	// outsideRollout is whether the step is known to have had no rollout.
	outsideRollout bool
}

// explainsNoRecord reports whether the note can be believed, although the XR has live resources and none has the
// record. Those may be a later step's. But Crossplane keeps a condition that is no longer returned, so it is also
// possible that they are this step's, and that the note is left from before the step stopped writing records.
func (n note) explainsNoRecord(xr composite.XR) bool {
	return n.onNoResource || !n.outsideRollout && xr.ResourceRefs() > len(xr.Resources)
}

func shortKey(key string) string { return strings.TrimPrefix(key, annotation.Prefix) }

func (s Step) readCondition() (note, bool) {
	n, ok := notesOn(s.xr)[shortKey(s.Key())]
	return n, ok
}

// notesOn reads the XR's condition. The notes are keyed by their record's annotation, without our prefix.
func notesOn(xr composite.XR) map[string]note {
	notes := map[string]note{}
	condition := xr.Condition(ConditionType)
	message := condition.At("message").Text()
	// When a pipeline fails, Crossplane makes the condition Unknown and puts its own words in the message.
	if message == "" || condition.At("status").Text() == "Unknown" {
		return notes
	}
	at := strings.LastIndex(message, listIntro)
	if at < 0 {
		version, _, ok := strings.Cut(message, " is running")
		if !ok {
			version, _, _ = strings.Cut(message, " ")
		}
		outsideRollout := slices.Contains([]string{"Input", "Revision", "Default"}, condition.At("reason").Text())
		notes[shortKey(annotation.LogicVersion)] = note{version: version, outsideRollout: outsideRollout}
		return notes
	}
	for _, entry := range listEntry.FindAllStringSubmatch(message[at:], -1) {
		if version, err := strconv.Unquote(entry[2]); err == nil {
			notes[entry[1]] = note{version: version, onNoResource: entry[3] != ""}
		}
	}
	return notes
}

// ListRecords returns the end of the condition's message. It is empty if the message's first word says it all. The
// version is "" if this step writes no record.
func (s Step) ListRecords(version string, rsp *fnv1.RunFunctionResponse, inRollout bool) string {
	notes, own := map[string]note{}, shortKey(s.Key())
	isEmpty := inRollout && len(rsp.GetDesired().GetResources()) == 0
	if response.IsFatal(rsp) {
		// Nothing will be applied and no later step will run, so what was noted of them still holds.
		notes = notesOn(s.xr)
		isEmpty = notes[own].onNoResource
	}
	s.addEarlierRecords(notes)
	if version != "" {
		notes[own] = note{version: version, onNoResource: isEmpty}
	}
	if n, only := notes[shortKey(annotation.LogicVersion)]; only && len(notes) == 1 && version != "" && s.suffix == "" && !n.onNoResource {
		return ""
	}
	entries := make([]string, 0, len(notes))
	for _, key := range slices.Sorted(maps.Keys(notes)) {
		entry := key + "=" + strconv.Quote(notes[key].version)
		if notes[key].onNoResource {
			entry += onNoResource
		}
		entries = append(entries, entry)
	}
	return listIntro + strings.Join(entries, ", ")
}

// addEarlierRecords adds the records that earlier steps have written or claimed in this reconcile.
func (s Step) addEarlierRecords(notes map[string]note) {
	for key, version := range wire.Read(s.received.GetComposite().GetResource()).At("metadata", "annotations").Fields() {
		if suffix, ok := strings.CutPrefix(key, annotation.Claimed); ok {
			notes[shortKey(annotation.LogicVersion)+suffix] = note{version: version.Text(), onNoResource: true}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.received.GetResources())) {
		annotations := wire.Read(s.received.GetResources()[name].GetResource()).At("metadata", "annotations")
		for key, version := range annotations.Fields() {
			// A nested XR's own annotation may have been copied, unless a step has noted that it wrote the record.
			suffix, isRecord := strings.CutPrefix(key, annotation.LogicVersion)
			if isRecord && (version.Text() != s.xr.Object.Annotation(key) ||
				s.isOurWriter(annotations.At(annotation.RecordedBy+suffix).Text())) {
				notes[shortKey(key)] = note{version: version.Text()}
			}
		}
	}
}

// ConditionIsNeeded reports whether the XR's condition may be all that says which version some step runs.
func ConditionIsNeeded(xr composite.XR) bool {
	notes := notesOn(xr)
	for _, n := range notes {
		if n.explainsNoRecord(xr) {
			return true
		}
	}
	return len(notes) > 0 && len(xr.Resources) == 0
}
