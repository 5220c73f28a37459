package mask

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/function-versioned/function-versioned/internal/base/flow"
)

func secrets(salt string) *Secrets {
	e := NewEvidence(salt)
	e.AddData(map[string][]byte{"password": []byte("hunter2!"), "pin": []byte("42"), "none": nil})
	return e.Secrets()
}

func TestSecrets(t *testing.T) {
	read := func(text string) (value any) {
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		return value
	}
	for name, tc := range map[string]struct{ value, want string }{
		"Secret": {
			"{kind: Secret, type: Opaque, data: {a: Yg==}, stringData: {c: 1}}",
			"{kind: Secret, type: Opaque, data: {a: (sensitive)}, stringData: {c: (sensitive)}}",
		},
		"Embedded":  {"{manifests: [{kind: Secret, data: {a: Yg==}}]}", "{manifests: [{kind: Secret, data: {a: (sensitive)}}]}"},
		"ConfigMap": {"{kind: ConfigMap, data: {a: b, c: ''}}", "{kind: ConfigMap, data: {a: b, c: ''}}"},
		"Keys": {
			"{user-hunter2!: a, '42': b, aHVudGVyMiE=: b, '1420': c}", "{user-(sensitive): a, (sensitive): b, (sensitive) 2: b, '1420': c}",
		},
		"Copies": {"['db://app:hunter2!@host', aHVudGVyMiE=, '42', '1420']", "[(sensitive), (sensitive), (sensitive), '1420']"},
	} {
		if diff := cmp.Diff(read(tc.want), WithoutDigests(secrets("xr").Value(read(tc.value), flow.Resource("a")))); diff != "" {
			t.Errorf("%s: -want +got:\n%s", name, diff)
		}
	}
}

func TestDigestsShowOnlyThatAValueChanged(t *testing.T) {
	digest := secrets("xr").Digest("a")
	if digest != secrets("xr").Digest("a") || digest != secrets("xr").Digest(digest) || digest == secrets("xr").Digest("b") ||
		digest == secrets("other").Digest("a") {
		t.Errorf("%v must depend on the value and the XR alone", digest)
	}
}

func TestMessage(t *testing.T) {
	got := secrets("xr").Message(`patch 42: cannot convert "42" or hunter2!`)
	if want := "patch 42: cannot convert (sensitive) or (sensitive)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
