package v2_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
	v2 "github.com/function-versioned/function-versioned/versions/v2"
)

// Three instances get 4Gi; b alone gets 8Gi; then the set gets 6Gi.
func TestInstanceAgainstSet(t *testing.T) {
	const input = `
xr: {metadata: {name: %s}, spec: %s}
input:
  resources:
  - name: upf
    base: {apiVersion: v1, kind: Thing, spec: {memory: 4Gi}}
    patches:
    - {fromFieldPath: spec.memory}
    - {type: FromValue, value: 6Gi, toFieldPath: spec.memory, %s}
`
	both := []string{"spec.memory", "patches[0]", "patches[1]"}
	memory := func(want string) map[string]any { return map[string]any{"upf.spec.memory": want} }
	cases := map[string]versiontest.Case{
		"exclude: {names: [b]}":           {Want: memory("8Gi")},
		"include: {names: [a, c]}":        {Want: memory("8Gi")},
		"policy: {onConflict: Keep}":      {Want: memory("8Gi")},
		"policy: {onConflict: Overwrite}": {Want: memory("6Gi")},
		"policy: {onConflict: Warn}":      {Want: memory("6Gi"), Warns: both},
		"policy: {onConflict: Fail}":      {Fatal: both},
	}
	version := v2.New(time.Minute)
	for day3, forB := range cases {
		t.Run(day3, func(t *testing.T) {
			forB.Check(t, versiontest.Run(t, version, versiontest.Parse(t, fmt.Sprintf(input, "b", "{memory: 8Gi}", day3)).Request()))
			for _, other := range []string{"a", "c"} {
				req := versiontest.Parse(t, fmt.Sprintf(input, other, "{}", day3)).Request()
				versiontest.Case{Want: memory("6Gi")}.Check(t, versiontest.Run(t, version, req))
			}
		})
	}
}
