package v3_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/function-versioned/function-versioned/internal/engine"
	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
	v3 "github.com/function-versioned/function-versioned/versions/v3"
)

// Each template fails with a message that would quote spec.word.
func TestAMessageDoesNotQuoteAnotherStepsSecret(t *testing.T) {
	const word = "hunter2"
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	secret := func(field, text string) string { return fmt.Sprintf("{kind: Secret, %s: {p: %q}}", field, text) }
	const fails = "transforms: [{type: map, map: {a: b}}]"
	templates := map[string]string{
		"Transform":  "patches: [{fromFieldPath: spec.word, " + fails + "}]",
		"Expression": "patches: [{type: FromExpression, expression: 'string(timestamp(xr.spec.word))', toFieldPath: a}]",
		"MissingKey": `condition: "{'a': true}[xr.spec.word]"`,
		"LoopKey":    "forEach: {fromFieldPath: spec.words}, patches: [{fromFieldPath: kind, " + fails + "}]",
	}
	both, onlyValues := func(string) bool { return true }, func(template string) bool { return template != "LoopKey" }
	for name, tc := range map[string]struct {
		state string
		hides func(template string) bool
	}{
		"Unrelated":       {"earlier: {s: " + secret("stringData", "another") + "}", func(string) bool { return false }},
		"EarlierStep":     {"earlier: {s: " + secret("data", encode(word)) + "}", both},
		"LaterStep":       {"observed: {s: " + secret("data", encode(word)) + "}", both},
		"Embedded":        {"earlier: {s: {spec: {manifest: " + secret("stringData", word) + "}}}", both},
		"UpperCase":       {"earlier: {s: " + secret("stringData", strings.ToUpper(word)) + "}", both},
		"Trimmed":         {"earlier: {s: " + secret("stringData", word[1:]) + "}", both},
		"Published":       {"observed: {db: {}}, details: {password: " + word + "}", both},
		"Combined":        {"earlier: {s: " + secret("data", encode("sql://me:"+word+"@host")) + "}", onlyValues},
		"Hashed":          {"earlier: {s: " + secret("stringData", fmt.Sprintf("%x", sha256.Sum256([]byte(word)))) + "}", onlyValues},
		"ThroughContext":  {"environment: {p: " + word + "}", onlyValues},
		"ThroughXRStatus": {"earlier: {xr: {status: {p: " + word + "}}}", onlyValues},
	} {
		for kind, template := range templates {
			c := versiontest.Parse(t, fmt.Sprintf("{xr: {spec: {word: %s, words: [%[1]s]}}, %s, input: {resources: [{name: a, %s, %s}]}}",
				word, tc.state, thing, template))
			fatal := versiontest.Fatal(versiontest.Run(t, v3.New(time.Minute), c.Request()))
			if fatal == "" || strings.Contains(fatal, word) == tc.hides(kind) {
				t.Errorf("%s, %s: want a Fatal result, with the word hidden: %t. Got %q", name, kind, tc.hides(kind), fatal)
			}
		}
	}
}

func TestMaskKey(t *testing.T) {
	req := versiontest.Parse(t, `
xr: {spec: {zones: [west]}}
details: {user: hunter2}
observed:
  old-tiger99: {metadata: {annotations: {versioned.fn.crossplane.io/loop: grant, versioned.fn.crossplane.io/template: grant-tiger99}}}
  other-tiger99: {metadata: {annotations: &other {versioned.fn.crossplane.io/loop: other}}}
  other-west: {metadata: {annotations: *other}}
input:
  resources:
  - {name: grant-admin, `+thing+`}
  - {name: subnet, forEach: {fromFieldPath: spec.zones}, `+thing+`}
  - {name: grant, forEach: {expression: "[string(observed.resources.db.connectionDetails.user)]"}, `+thing+`}`).Request()
	for key, want := range map[string]string{
		"grant-admin":    "grant-admin",
		"subnet-west":    "subnet-west",
		"subnet-removed": "subnet-removed",
		"removed":        "removed",
		"other-west":     "other-west",
		"grant-tiger99":  "grant-(sensitive)",
		"old-tiger99":    "old-(sensitive)",
		"other-tiger99":  "other-(sensitive)",
		"subnet-hunter2": "subnet-(sensitive)",
		"user-hunter2":   "(sensitive)",
	} {
		if got := v3.New(time.Minute).Function.(*engine.Function).MaskKey(t.Context(), req, key); got != want {
			t.Errorf("%s is shown as %s, want %s", key, got, want)
		}
	}
}

func TestAFatalResultMasksTheKeyOfAnEarlierStepsItem(t *testing.T) {
	c := versiontest.Parse(t, `
earlier: {grant-tiger99: {metadata: {name: one, annotations: {versioned.fn.crossplane.io/loop: grant}}}}
input: {resources: [{name: a, base: {apiVersion: example.org/v1, kind: Thing, metadata: {name: one}}}]}
fatal: ['resource "grant-(sensitive)" of an earlier step']`)
	c.Check(t, versiontest.Run(t, v3.New(time.Minute), c.Request()))
}
