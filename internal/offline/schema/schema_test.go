package schema

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

const xrd = `
apiVersion: apiextensions.crossplane.io/%s
kind: CompositeResourceDefinition
spec:
  group: example.org
  names: {kind: Database}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              region: {type: string, default: eu}
              port: {x-kubernetes-int-or-string: true}
              tags: {type: object, additionalProperties: {type: string}}
              anyMap: {type: object, additionalProperties: true}
              raw:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties: {typed: {type: object, properties: {known: {type: string}}}}
              manifest: {type: object, x-kubernetes-embedded-resource: true, properties: {data: {type: string}}}
              backup: {type: object, default: {}, properties: {days: {type: integer, default: 7}}}
              users:
                type: array
                items: {type: object, properties: {name: {type: string}, admin: {type: boolean, default: false}}}
`

func parse(t *testing.T, text string) *manifest.Document {
	t.Helper()
	documents, err := manifest.Parse("f.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return documents[0]
}

func database(t *testing.T, xrdVersion string) *Schema {
	t.Helper()
	definition, err := Define(parse(t, fmt.Sprintf(xrd, xrdVersion)))
	if err != nil {
		t.Fatal(err)
	}
	s, _ := definition.Schema("example.org/v1")
	return s
}

func TestCheckPath(t *testing.T) {
	for _, tc := range []struct{ xrdVersion, path, want string }{
		{"v2", "spec.region", ""},
		{"v2", "spec.port", ""},
		{"v2", "spec.tags[a.b/c]", ""},
		{"v2", "spec.anyMap.a.b", ""},
		{"v2", "spec.raw.any[0].thing", ""},
		{"v2", "spec.manifest.metadata.name", ""},
		{"v2", "spec.users[*].name", ""},
		{"v2", "metadata.annotations[crossplane.io/external-name]", ""},
		{"v2", "status.conditions[0].type", ""},
		{"v2", "spec.crossplane.compositionRef.name", ""},
		{"v1", "spec.claimRef.namespace", ""},
		{"v1", "spec.writeConnectionSecretToRef.name", ""},
		{"v1", "spec.claimRef.namspace", `spec.claimRef has no field "namspace" (did you mean "namespace"?)`},
		{"v2", "spec.regoin", `spec has no field "regoin" (did you mean "region"?)`},
		{"v2", "metadata.lables.a", `metadata has no field "lables" (did you mean "labels"?)`},
		{"v2", "spec.raw.typed.knwon", `spec.raw.typed has no field "knwon" (did you mean "known"?)`},
		{"v2", "spec.users[*].nam", `spec.users[*] has no field "nam" (did you mean "name"?)`},
		{"v2", "spec.users.name", `spec.users is a list, so it has no field "name"`},
		{"v2", "spec.tags.a.b", `spec.tags.a is a string, so it has no field "b"`},
		{"v2", "spec.backup[0]", "spec.backup is an object, not a list"},
	} {
		path, err := fieldpath.Split(tc.path)
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		if err := database(t, tc.xrdVersion).CheckPath(path); err != nil {
			got = err.Error()
		}
		if got != tc.want {
			t.Errorf("%s under a %s XRD: got %q, want %q", tc.path, tc.xrdVersion, got, tc.want)
		}
	}
	if database(t, "v2").CheckPath(fieldpath.Path{fieldpath.Segment{Key: "spec"}, fieldpath.Segment{Key: "claimRef"}}) == nil {
		t.Error("only a legacy XR has a claim")
	}
}

func TestCheckObjectFindsEveryUnknownField(t *testing.T) {
	object := parse(t, "{kind: Database, spec: {regoin: a, raw: {x: 1}, users: [{name: a}, {nam: b}], tags: [a]}}").Map()
	var got []string
	for _, p := range database(t, "v2").CheckObject(object) {
		got = append(got, p.Path.String())
	}
	if diff := cmp.Diff([]string{"spec.regoin", "spec.tags[0]", "spec.users[1].nam"}, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestApplyDefaults(t *testing.T) {
	got := parse(t, "spec: {region: null, users: [{name: a}, {name: b, admin: true}]}").Map()
	database(t, "v2").ApplyDefaults(got)
	want := parse(t, "spec: {region: eu, backup: {days: 7}, users: [{name: a, admin: false}, {name: b, admin: true}]}").Map()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
