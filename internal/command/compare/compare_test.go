package compare

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

func TestCompare(t *testing.T) {
	field := func(kind ChangeType, path string, before, after any) Change {
		return Change{Type: kind, Resource: "db", Path: path, Before: before, After: after}
	}
	for name, tc := range map[string]struct {
		before, after, ignore string
		want                  []Change
	}{
		"Equal":         {before: "{a: [1, {}], b: null}", after: "{a: [1, {}], b: null}"},
		"Type":          {before: "{a: 1}", after: "{a: '1'}", want: []Change{field(FieldChanged, "a", 1.0, "1")}},
		"NullIsAValue":  {before: "{}", after: "{a: null}", want: []Change{field(FieldAdded, "a", nil, nil)}},
		"EmptyIsAValue": {before: "{a: {}}", after: "{}", want: []Change{field(FieldRemoved, "a", map[string]any{}, nil)}},
		"NewObject":     {before: "{}", after: "{a: {b.c: false}}", want: []Change{field(FieldAdded, "a[b.c]", nil, false)}},
		"ShorterList":   {before: "{a: [1, 2]}", after: "{a: [1]}", want: []Change{field(FieldRemoved, "a[1]", 2.0, nil)}},
		"IgnoreBelow": {
			before: "{a: {b: 1}, ab: 1}", after: "{a: {b: 2}, ab: 2}", ignore: "a",
			want: []Change{field(FieldChanged, "ab", 1.0, 2.0)},
		},
		"IgnoreWildcard": {before: "{}", after: "{a: [{at: 1}, {at: 2}]}", ignore: "a[*].at"},
		"APIVersion": {
			before: "{apiVersion: g/v1}", after: "{apiVersion: g/v2}",
			want: []Change{field(FieldChanged, "apiVersion", "g/v1", "g/v2")},
		},
		"Kind": {before: "{kind: A}", after: "{kind: B}", ignore: "kind", want: []Change{
			{Type: ResourceDeleted, Resource: "db", Kind: "A", LeftRunning: true}, {Type: ResourceAdded, Resource: "db", Kind: "B"},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			read := func(object string) (a *Answer) {
				if err := yaml.Unmarshal([]byte("resources: {db: {resource: "+object+"}}"), &a); err != nil {
					t.Fatal(err)
				}
				return a
			}
			var ignore []Ignore
			if tc.ignore != "" {
				ignore = make([]Ignore, 1)
				if err := ignore[0].UnmarshalText([]byte(tc.ignore)); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(tc.want, Compare(read(tc.before), read(tc.after), ignore)); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}
