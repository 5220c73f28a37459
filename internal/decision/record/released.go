package record

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// This file reads what releases up to f7b645f stored. The next reconcile replaces that with a Record.

// upgrade completes a record that has no format. Only a step with a rollout wrote those.
func (r *Record) upgrade(text string) {
	var old struct {
		Previous edition.Source `json:"previous"`
	}
	r.Format, r.InRollout = format, true
	if json.Unmarshal([]byte(text), &old) == nil && old.Previous.Name != "" {
		// Those releases kept the last edition that worked.
		r.Earlier, r.LeftHealthy = []Stay{{Source: old.Previous, WasHealthy: true}}, true
	}
}

// ReleasedVersions returns the logic versions that an earlier release recorded for a step, sorted. There are several after a
// move that was applied in part. given counts the desired resources, and the desired XR, that the step has been given.
func ReleasedVersions(xr composite.XR, key Key, given int) []string {
	if !key.IsNamed() {
		key = "" // All unnamed steps shared one annotation.
	}
	name, noted := annotation.LogicVersion+string(key), notedVersion(xr, key)
	var live, terminating []string
	for _, r := range xr.Composed() {
		version := r.Annotations.At(name).Text()
		if version == "" {
			continue
		}
		var writer struct {
			Version  string `json:"version"`
			XR       string `json:"xr"`
			Received int    `json:"received"`
		}
		switch hasWriter := json.Unmarshal([]byte(r.Annotations.At(annotation.RecordedBy+string(key)).Text()), &writer) == nil; {
		case hasWriter && (writer.XR != xr.ID() || writer.Received > given):
			continue // It is a parent XR's, or a later step's.
		case hasWriter:
			version = writer.Version
		case version == xr.Object.Annotation(name):
			// A patch may have copied it from a nested XR's own annotations. If the step wrote it, the condition says so too.
			if noted == "" && xr.Condition(ReasonCondition).At("status").Text() != "Unknown" {
				continue
			}
			// That condition shows only the last step, unless it has a list.
			if !hasOtherVersions(xr, r.Annotations, name) {
				version = cmp.Or(noted, version)
			}
		}
		if r.IsBeingDeleted {
			terminating = append(terminating, version)
		} else {
			live = append(live, version)
		}
	}
	switch {
	case len(live) > 0:
		return slices.Compact(slices.Sorted(slices.Values(live)))
	case noted != "" && (len(xr.Resources) == len(terminating) || xr.ResourceRefs() > len(xr.Resources) || isNotedAsEmpty(xr, key)):
		return []string{noted}
	}
	return slices.Compact(slices.Sorted(slices.Values(terminating)))
}

func hasOtherVersions(xr composite.XR, annotations wire.Value, own string) bool {
	for suffix := range annotations.FieldsWithPrefix(annotation.LogicVersion) {
		if name := annotation.LogicVersion + suffix; name != own && xr.Object.Annotation(name) == "" {
			return true
		}
	}
	return false
}

// ReasonCondition is the type of the XR's condition that says what it runs, and why.
const ReasonCondition = "LogicVersion"

// notedVersion returns the version that the XR's condition gives for a step, or "". With several steps, its message ended
// with a list, as in: Records: logic-version="v1" (on no resource), logic-version.network="v2"
func notedVersion(xr composite.XR, key Key) string {
	message := xr.Condition(ReasonCondition).At("message").Text()
	if _, list, hasList := strings.Cut(message, ". Records: "); hasList {
		_, entry, _ := strings.Cut(list, "logic-version"+string(key)+"=")
		quoted, _ := strconv.QuotedPrefix(entry)
		version, _ := strconv.Unquote(quoted)
		return version
	}
	if version, _, ok := strings.Cut(message, " is running"); ok && key == "" {
		return version
	}
	return ""
}

func isNotedAsEmpty(xr composite.XR, key Key) bool {
	entry := fmt.Sprintf("logic-version%s=%q (on no resource)", key, notedVersion(xr, key))
	return strings.Contains(xr.Condition(ReasonCondition).At("message").Text(), entry)
}
