// Package annotation spells the keys that this function stores on users'
// objects. They are a stored format: none may change its meaning.
package annotation

import "strings"

// Prefix starts every key of ours.
const Prefix = "versioned.fn.crossplane.io/"

const (
	// LogicVersion is the label that chooses a version on a Composition, and
	// the record of what ran on a composed resource.
	LogicVersion = Prefix + "logic-version"

	// RecordedBy says which step of which XR wrote the LogicVersion record beside it.
	RecordedBy = Prefix + "recorded-by"

	// Edition is the record of the edition that composed a resource, as JSON.
	Edition = Prefix + "edition"

	// Paused is the label that pauses a rollout of edits, when it is "true" on any revision of the Composition.
	Paused = Prefix + "paused"

	// Claimed goes on the desired XR, and tells later steps that a record's key is taken. It is never stored.
	Claimed = Prefix + "claimed"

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

// IsRecord reports whether a key belongs to some step's record of what it ran.
func IsRecord(key string) bool {
	return strings.HasPrefix(key, LogicVersion) || strings.HasPrefix(key, RecordedBy) || strings.HasPrefix(key, Edition)
}
