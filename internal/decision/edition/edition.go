// Package edition names what an XR runs, and finds an old edition's input.
//
// An edition is a logic version together with an input. Its name is VERSION@DIGEST, such as v2@3fa9c1d2e4b5. The digest
// leaves out the dispatcher's own fields, so pausing a rollout or changing its waves makes no new edition.
package edition

import (
	"strings"

	"google.golang.org/protobuf/types/known/structpb"
)

// The fields of an input that belong to the dispatcher.
const (
	FieldLogicVersion = "logicVersion"
	FieldRecordName   = "recordName"
	FieldRollout      = "rollout"
)

// Directives returns the names of those fields.
func Directives() []string { return []string{FieldLogicVersion, FieldRecordName, FieldRollout} }

// A Source is an edition, and a CompositionRevision that has its input.
type Source struct {
	Name     Name   `json:"edition"`
	Revision string `json:"revision,omitempty"`
}

// An Edition is all that is needed to run one.
type Edition struct {
	Source

	// Input is the content of the step's input. For a pipeline, it is the CompositionRevision.
	Input *structpb.Struct
	// Err says why there is no Input.
	Err error
}

// A Name identifies an edition. Names are stored data.
type Name string

const digestBytes = 6

// Of returns the name of a version with an input, from which Content has removed the dispatcher's fields.
func Of(version string, content *structpb.Struct) Name {
	return Name(version + "@" + digestOf(content))
}

// Version returns the edition's logic version.
func (n Name) Version() string { return string(n[:max(strings.LastIndexByte(string(n), '@'), 0)]) }

// Digest returns the digest of the edition's input.
func (n Name) Digest() string { return string(n[strings.LastIndexByte(string(n), '@')+1:]) }

// WithVersion returns the edition that has the same input under another logic version.
func (n Name) WithVersion(version string) Name { return Name(version + "@" + n.Digest()) }

// IsValid reports whether n has the form VERSION@DIGEST.
func (n Name) IsValid() bool {
	return n.Version() != "" && len(n.Digest()) == 2*digestBytes && strings.Trim(n.Digest(), "0123456789abcdef") == ""
}

// Leading returns the name that a message starts with, or "".
func Leading(message string) Name {
	line, _, _ := strings.Cut(message, "\n")
	for end := range len(line) + 1 {
		// A version's name may have spaces in it.
		if (end == len(message) || message[end] == ' ') && end > 2*digestBytes && line[end-2*digestBytes-1] == '@' && Name(line[:end]).IsValid() {
			return Name(line[:end])
		}
	}
	return ""
}
