package v1_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"

	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
	v1 "github.com/function-versioned/function-versioned/versions/v1"
)

// templates reads "Bucket:logs db=Table:users" as an anonymous Bucket template
// with the id logs, and a Table template named db.
func templates(t *testing.T, spec string) *fnv1.RunFunctionRequest {
	t.Helper()
	var list []string
	for word := range strings.FieldsSeq(spec) {
		name, rest, named := strings.Cut(word, "=")
		if !named {
			name, rest = "null", word
		}
		kind, id, _ := strings.Cut(rest, ":")
		template := fmt.Sprintf("{name: %s, base: {apiVersion: v1, kind: %s, id: %s}}", name, kind, id)
		list = append(list, strings.Replace(template, "name: null, ", "", 1))
	}
	return versiontest.Parse(t, "input: {resources: ["+strings.Join(list, ", ")+"]}").Request()
}

func TestEditsToAnonymousTemplates(t *testing.T) {
	const start = "Bucket:logs Bucket:data Table:users"
	const named = "logs=Bucket:logs data=Bucket:data db=Table:users"
	cases := map[string]struct {
		edits []string          // Each is applied to what the one before composed.
		want  map[string]string // The id of each key, in the end.
		fatal string
	}{
		"Appended": {edits: []string{start + " Queue:jobs"}, want: ids("logs", "data", "users", "jobs")},
		"Edited":   {edits: []string{"Bucket:audit Bucket:data Table:users"}, want: ids("audit", "data", "users")},
		"OneOfTwinsEdits": {
			edits: []string{"Bucket:same Bucket:same Table:users", "Bucket:own Bucket:same Table:users"},
			want:  ids("own", "same", "users"),
		},
		"LastRemoved":     {edits: []string{"Bucket:logs Bucket:data"}, fatal: "can only be appended to"},
		"KindsSwapped":    {edits: []string{"Bucket:logs Table:orders Bucket:files"}, fatal: "would be replaced by a Table"},
		"SameKindSwapped": {edits: []string{"Bucket:data Bucket:logs Table:users"}, fatal: "moved from index 0 to 1"},
		"PartlyNamed":     {edits: []string{"logs=Bucket:logs Bucket:data Table:users"}, fatal: "either all templates have a name or none"},
		"Named":           {edits: []string{named}, want: ids("logs", "data", "users")},
		"NamedAndUndone":  {edits: []string{named, start}, want: ids("logs", "data", "users")},
		"NamedThenReorderedAndThinned": {
			edits: []string{named, "new=Queue:jobs db=Table:orders logs=Bucket:logs", "logs=Bucket:logs new=Queue:jobs db=Table:orders"},
			want:  map[string]string{"resource-0": "logs", "resource-2": "orders", "new": "jobs"},
		},
		"NamedAndReordered": {edits: []string{"data=Bucket:data logs=Bucket:logs db=Table:users"}, fatal: "change nothing else"},
		"NamedAndEdited": {
			edits: []string{"logs=Bucket:audit data=Bucket:data db=Table:users"},
			fatal: `or name that template "resource-0"`,
		},
		"NamedAndThinned": {
			edits: []string{"logs=Bucket:logs data=Bucket:data"},
			fatal: "resource-2 was composed by a template with no name",
		},
		"NamedByKey": {
			edits: []string{"resource-0=Bucket:audit data=Bucket:data db=Table:users"},
			want:  ids("audit", "data", "users"),
		},
		"NamedByAnothersKey": {
			edits: []string{named, named + " resource-0=Queue:jobs"},
			fatal: `is now called "logs"`,
		},
	}
	version := v1.New(time.Minute)
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			var rsp *fnv1.RunFunctionResponse
			for _, spec := range append([]string{start}, c.edits...) {
				req := templates(t, spec)
				req.Observed.Resources = rsp.GetDesired().GetResources()
				rsp = versiontest.Run(t, version, req)
			}
			if fatal := versiontest.Fatal(rsp); (fatal == "") != (c.fatal == "") || !strings.Contains(fatal, c.fatal) {
				t.Fatalf("Fatal is %q, want %q", fatal, c.fatal)
			}
			var got map[string]string
			for key, r := range rsp.GetDesired().GetResources() {
				if got == nil {
					got = map[string]string{}
				}
				got[key] = r.GetResource().GetFields()["id"].GetStringValue()
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func ids(inOrder ...string) map[string]string {
	byKey := map[string]string{}
	for i, id := range inOrder {
		byKey[fmt.Sprint("resource-", i)] = id
	}
	return byKey
}

func TestNamedStepBeforeAnAnonymousOne(t *testing.T) {
	version := v1.New(time.Minute)
	var observed map[string]*fnv1.Resource
	for range 2 {
		first, second := templates(t, "net=Network:main"), templates(t, "Bucket:logs")
		first.Observed.Resources, second.Observed.Resources = observed, observed
		rsp := versiontest.Run(t, version, first)
		versiontest.Case{Keys: []string{"net"}}.Check(t, rsp)
		second.Desired = rsp.GetDesired()
		rsp = versiontest.Run(t, version, second)
		versiontest.Case{Keys: []string{"net", "resource-0"}}.Check(t, rsp)
		observed = rsp.GetDesired().GetResources()
	}
}
