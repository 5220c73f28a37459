package record

import (
	"strconv"
	"strings"

	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
)

// A Key tells one step's record from the others'. It ends the key of the annotation, and the type of the condition.
type Key string

// PipelineKey is the key of the step that rolls out a whole pipeline.
const PipelineKey Key = "-pipeline"

// NoClientCertificate is the reason of that step's condition if the function cannot call other Functions.
const NoClientCertificate = "NoClientCertificate"

const conditionPrefix = "RolloutRecord"

// Named returns the key of a step that has a recordName.
func Named(recordName string) Key { return Key("." + recordName) }

// AtPlace returns the key of a step that has no recordName, given how many such steps come before it.
func AtPlace(before int) Key {
	if before == 0 {
		return ""
	}
	return Key("-" + strconv.Itoa(before+1))
}

// IsNamed reports whether the key comes from a recordName.
func (k Key) IsNamed() bool { return strings.HasPrefix(string(k), ".") }

// Annotation returns the key of the annotation that holds the record.
func (k Key) Annotation() string { return annotation.Edition + string(k) }

// ConditionType returns the type of the XR's condition that has a copy of the record.
func (k Key) ConditionType() string { return conditionPrefix + string(k) }

// IsConditionType reports whether a condition has a copy of some step's record.
func IsConditionType(conditionType string) bool {
	return strings.HasPrefix(conditionType, conditionPrefix)
}
