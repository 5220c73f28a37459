// Package annotation spells the keys that this function stores on users'
// objects. They are a stored format: none may change its meaning.
package annotation

import "strings"

// Prefix starts every key of ours.
const Prefix = "versioned.fn.crossplane.io/"

const (
	// LogicVersion is the label that chooses a version on a Composition.
	LogicVersion = Prefix + "logic-version"

	// Edition is a step's record on a composed resource, as JSON.
	Edition = Prefix + "edition"

	// Starting marks a composed resource that has never been ready.
	Starting = Prefix + "starting"

	// Regressed is the label on some resources of an XR that has regressed. Its value is the name of the XR's Composition.
	Regressed = Prefix + "regressed"

	// Paused is the label that pauses a rollout, when it is "true" on any revision of the Composition.
	Paused = Prefix + "paused"

	// StartOn goes beside Paused. It names, as JSON, the edition on which new XRs start during the pause.
	StartOn = Prefix + "start-on"

	// RecordedBy is read but no longer written. Earlier releases put it on composed resources, beside the version in LogicVersion.
	RecordedBy = Prefix + "recorded-by"

	// Pin holds or moves the XR that has it, whatever a rollout says.
	Pin = Prefix + "pin"

	// AllowDeletions lists what the move of the XR that has it may delete.
	AllowDeletions = Prefix + "allow-deletions"

	// Template is the name of a composed resource whose key is an older name.
	Template = Prefix + "template"

	// Formerly lists, as JSON, the names that a composed resource had between
	// its key and its Template.
	Formerly = Prefix + "formerly"

	// Aliases lists, as JSON, the other names by which an input may know a
	// composed resource, beside those in Template and Formerly.
	Aliases = Prefix + "aliases"

	// Loop names the forEach template that a composed resource is an item of.
	Loop = Prefix + "loop"

	// Digest identifies the anonymous template that composed a resource.
	Digest = Prefix + "digest"
)

// IsRecord reports whether a key is one that the dispatcher writes, or that an earlier release of it wrote.
func IsRecord(key string) bool {
	return strings.HasPrefix(key, Edition) || key == Starting || strings.HasPrefix(key, LogicVersion) || strings.HasPrefix(key, RecordedBy)
}
