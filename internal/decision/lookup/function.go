package lookup

import (
	"errors"
	"fmt"

	"github.com/function-versioned/function-versioned/internal/protocol/exchange"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// FunctionRevisions returns the query for the revisions of all Functions. To ask for those of one Function would take
// another round, as its name is in a CompositionRevision.
func FunctionRevisions() Query {
	return Query{Key: keyPrefix + "functions", Selector: byLabels("pkg.crossplane.io/v1", "FunctionRevision", nil)}
}

// Endpoint returns the address at which Crossplane would call a step's Function, given the answer to FunctionRevisions.
func Endpoint(functionRevisions []wire.Value, step exchange.Step) (string, error) {
	for _, r := range functionRevisions {
		isOwn := step.Function != "" && r.At("metadata", "labels", "pkg.crossplane.io/package").Is(step.Function) ||
			step.Package != "" && r.At("spec", "image").Is(step.Package)
		if !isOwn || !r.At("spec", "desiredState").Is("Active") {
			continue
		}
		if endpoint := r.At("status", "endpoint").Text(); endpoint != "" {
			return endpoint, nil
		}
		return "", fmt.Errorf("its active FunctionRevision %q has no endpoint", r.At("metadata", "name").Text())
	}
	return "", errors.New("it has no active FunctionRevision: install it again")
}
