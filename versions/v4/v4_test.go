package v4

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
)

func TestCases(t *testing.T) {
	versiontest.CheckCases(t, New(time.Minute))
}

// longKeptList is a loop whose items all lack the Required source of an Append.
func longKeptList(t *testing.T) versiontest.Case {
	t.Helper()
	c := versiontest.Parse(t, `
input:
  resources:
  - name: a
    forEach: {fromFieldPath: spec.keys}
    base: {apiVersion: example.org/v1, kind: Thing}
    patches:
    - {type: ToCompositeFieldPath, fromFieldPath: status.id, toFieldPath: status.ids, policy: {fromFieldPath: Required, toFieldPath: Append}}
warns: [keeps its observed value]`)
	var keys, ids []any
	c.Observed = map[string]map[string]any{}
	for i := range 200 {
		keys, ids, c.Observed[fmt.Sprint("a-k", i)] = append(keys, fmt.Sprint("k", i)), append(ids, strings.Repeat("x", 500)), nil
	}
	c.XR = map[string]any{"spec": map[string]any{"keys": keys}, "status": map[string]any{"ids": ids}}
	c.Want = map[string]any{"xr.status.ids": ids}
	return c
}

func TestALongListIsKept(t *testing.T) {
	c := longKeptList(t)
	c.Check(t, versiontest.Run(t, New(time.Minute), c.Request()))
}
