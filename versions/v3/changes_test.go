package v3

import (
	"regexp"
	"testing"
	"time"

	"github.com/function-versioned/function-versioned/internal/testutil/changetest"
	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
	v2 "github.com/function-versioned/function-versioned/versions/v2"
)

func TestEveryDifferenceFromV2IsANamedChange(t *testing.T) {
	changetest.Differences{
		Version: New(time.Minute),
		With:    definition().With,
		// A condition that reads observed readiness gets a new value, which the trial judges.
		MayLoseResources: regexp.MustCompile(`\.ready ==`),
		Triggers: map[string]string{
			"depends-on":             `"dependsOn"`,
			"append":                 `"Append"`,
			"empty-lists":            `(?s)(AppendArray|appendSlice).*\[\]|\[\].*(AppendArray|appendSlice)`,
			"mixed-arithmetic":       `"(expression|condition)": *"[^"]*[-+*/]`,
			"optional-comparison":    `"(expression|condition)": *"[^"]*(\?|optional)[^"]*(==|!=| in )`,
			"observed-ready":         `"(expression|condition)": *"[^"]*observed`,
			"map-functions":          `\.merge\(|\(\w+, \w+, `,
			"held-back-base":         `"Required"|"dependsOn"|READY_FALSE`,
			"named-before-anonymous": `crossplane.io/digest`,
			"shared-object":          `"metadata[."]`,
			"kept-secret":            `-connection-secret`,
		},
	}.Check(t, append(changetest.Requests(t, v2.New(time.Minute)), changetest.Play(t, New(time.Minute), versiontest.OrderHistory, 80)...))
}
