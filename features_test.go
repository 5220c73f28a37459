package main

import (
	"testing"

	"github.com/function-versioned/function-versioned/internal/engine"
)

// An older version tells users which version a feature needs. That must be the first version that has it.
func TestFeaturesNameTheFirstVersionThatHasThem(t *testing.T) {
	versions := function(t).Versions()
	for feature := range engine.Feature(64) {
		first := ""
		for _, v := range versions {
			if first == "" && v.Function.(*engine.Function).Rules().Features.Has(feature) {
				first = v.Name
			}
		}
		if first != feature.Since() {
			t.Errorf("feature %d is said to need %q, but the first version that has it is %q", feature, feature.Since(), first)
		}
	}
}
