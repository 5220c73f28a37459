package rollout

import (
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

func TestDeletionsAreAllowedByTheTargetsNames(t *testing.T) {
	marked := func(key, value string) *fnv1.Resource {
		object, err := wire.Pack(map[string]any{"metadata": map[string]any{"annotations": map[string]any{key: value}}})
		if err != nil {
			t.Fatal(err)
		}
		return &fnv1.Resource{Resource: object}
	}
	m := Comparison{
		Kept:     composite.Resources{"subnet-private-a": marked(annotation.Loop, "subnet-private")},
		Proposed: composite.Resources{"subnet-a": marked(annotation.Loop, "subnet"), "db": marked(annotation.Template, "db-primary")},
	}
	for _, c := range []struct {
		allowed, key string
		want         bool
	}{
		{"subnet", "subnet-b", true},
		{"subnet", "subnets", false},
		{"subnet", "subnet-private-a", false}, // It is another loop's.
		{"db-primary", "db", true},
		{"db", "db-replica", false}, // db is no loop.
	} {
		if got := m.allows([]string{c.allowed}, c.key); got != c.want {
			t.Errorf("%q allows %q: %t, want %t", c.allowed, c.key, got, c.want)
		}
	}
}
