package versiontest

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"sigs.k8s.io/yaml"

	"github.com/function-versioned/function-versioned/dispatch"
)

// Run calls a version.
func Run(tb testing.TB, v dispatch.Version, req *fnv1.RunFunctionRequest) *fnv1.RunFunctionResponse {
	tb.Helper()
	rsp, err := v.Function.RunFunction(tb.Context(), req)
	if err != nil {
		tb.Fatal(err)
	}
	return rsp
}

// Frozen returns an answer less the wording of its messages, which may change.
func Frozen(rsp *fnv1.RunFunctionResponse) *fnv1.RunFunctionResponse {
	rsp = proto.CloneOf(rsp)
	for _, r := range rsp.GetResults() {
		r.Message = ""
	}
	rsp.Results = slices.CompactFunc(rsp.GetResults(), func(a, b *fnv1.Result) bool { return proto.Equal(a, b) })
	return rsp
}

// Cases reads the cases in testdata/cases, and puts each file's name before theirs.
func Cases(tb testing.TB) []Case {
	tb.Helper()
	files, err := filepath.Glob("testdata/cases/*.yaml")
	if err != nil || len(files) == 0 {
		tb.Fatalf("no cases: %v", err)
	}
	var all []Case
	for _, file := range files {
		text, err := os.ReadFile(file)
		var cases []Case
		if err = errors.Join(err, yaml.UnmarshalStrict(text, &cases)); err != nil {
			tb.Fatalf("%s: %v", file, err)
		}
		for _, c := range cases {
			c.Name = strings.TrimSuffix(filepath.Base(file), ".yaml") + "/" + c.Name
			all = append(all, c)
		}
	}
	return all
}

// CheckRecorded checks each case, and holds its whole answer against the one in
// testdata/answers.txt. That file also has a digest of the answers to seeded
// requests. With RECORD set, what it lacks is added; nothing is ever changed.
func CheckRecorded(t *testing.T, v dispatch.Version) {
	t.Helper()
	r := openRecord(t, "testdata/answers.txt")
	for _, c := range Cases(t) {
		t.Run(c.Name, func(t *testing.T) {
			rsp := Run(t, v, c.Request())
			c.Check(t, rsp)
			r.check(t, c.Name, compact(t, rsp))
		})
	}
	const batches, batch = 20, 100
	for first := uint64(0); first < batches*batch; first += batch {
		digest := sha256.New()
		for i := range uint64(batch) {
			digest.Write([]byte(compact(t, Run(t, v, Random(first+i)))))
		}
		r.check(t, fmt.Sprintf("seeds/%d-%d", first, first+batch-1), fmt.Sprintf("%x", digest.Sum(nil)[:12]))
	}
}

// compact gives the same text for equal answers, which protojson alone does not.
func compact(tb testing.TB, rsp *fnv1.RunFunctionResponse) string {
	tb.Helper()
	var plain any
	text, err := protojson.Marshal(Frozen(rsp))
	if err = errors.Join(err, json.Unmarshal(text, &plain)); err == nil {
		text, err = json.Marshal(plain)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return string(text)
}

// A record is a file of lines, each a name, a space and an answer.
type record struct {
	answers map[string]string
	added   strings.Builder
}

func openRecord(t *testing.T, path string) *record {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	r := &record{answers: map[string]string{}}
	for line := range strings.Lines(string(text)) {
		name, answer, _ := strings.Cut(strings.TrimSpace(line), " ")
		r.answers[name] = answer
	}
	t.Cleanup(func() {
		if r.added.Len() > 0 && !t.Failed() {
			if err := os.WriteFile(path, append(text, r.added.String()...), 0o600); err != nil {
				t.Error(err)
			}
		}
	})
	return r
}

func (r *record) check(t *testing.T, name, got string) {
	t.Helper()
	switch want, ok := r.answers[name]; {
	case !ok && os.Getenv("RECORD") != "":
		fmt.Fprintln(&r.added, name, got)
	case !ok:
		t.Errorf("%s has no recorded answer: add it with RECORD=1", name)
	case want != got:
		t.Errorf("%s: a frozen version's answer has changed (-recorded +got):\n%s", name, cmp.Diff(want, got))
	}
}
