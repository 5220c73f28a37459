package main

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/dispatch"
)

// echo is a subject with two requests. It answers with the request's tag and a suffix.
func echo(suffix string) map[string]subject {
	answer := func(_ context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
		return &fnv1.RunFunctionResponse{Meta: &fnv1.ResponseMeta{Tag: req.GetMeta().GetTag() + suffix}}, nil
	}
	requests := func(context.Context) ([]namedRequest, error) {
		return []namedRequest{
			{Name: "a", Request: &fnv1.RunFunctionRequest{Meta: &fnv1.RequestMeta{Tag: "first"}}},
			{Name: "b", Request: &fnv1.RunFunctionRequest{Meta: &fnv1.RequestMeta{Tag: "second"}}},
		}, nil
	}
	return map[string]subject{"echo": {dispatch.FunctionFunc(answer), map[string]generator{"tags": requests}}}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// problemsOf runs the checks that the real archive must pass, and returns what they find.
func problemsOf(ctx context.Context, dir string, subjects map[string]subject) string {
	a, err := openArchive(dir, subjects)
	if err == nil {
		err = a.checkCorrections()
	}
	switch {
	case err != nil:
		return err.Error()
	case len(a.unrecordedSets()) > 0:
		return "a set has no records"
	case len(must(a.replay(ctx))) > 0:
		return "an answer has changed"
	}
	return ""
}

func TestTheChecksFindTampering(t *testing.T) {
	const set = "echo/tags"
	rewrite := func(edit func([]byte) []byte) func(*archive) error {
		return func(a *archive) error {
			return writeCompressed(a.setFile(set), edit(must(readCompressed(a.setFile(set)))))
		}
	}
	correct := func(a *archive) error {
		a.subjects = echo("!")
		return a.correct(t.Context(), "louder", "A reason.")
	}
	untouched := func(*archive) error { return nil }
	cases := map[string]struct {
		tamper   func(*archive) error
		subjects map[string]subject
		want     string // Part of the problem, or empty if there must be none.
	}{
		"Untouched":       {untouched, echo(""), ""},
		"ChangedAnswer":   {untouched, echo("!"), "an answer has changed"},
		"CorrectedAnswer": {correct, echo("!"), ""},
		"AlteredRecord": {
			rewrite(func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("first"), []byte("other")) }),
			echo(""), "altered or removed",
		},
		"RemovedRecord": {
			rewrite(func(text []byte) []byte { return text[bytes.IndexByte(text, '\n')+1:] }),
			echo(""), "altered or removed",
		},
		"RemovedSet":    {func(a *archive) error { return os.Remove(a.setFile(set)) }, echo(""), "must never be removed"},
		"UnlistedSet":   {func(a *archive) error { return os.Remove(filepath.Join(a.dir, checksumsFile)) }, echo(""), "no test uses"},
		"UnusedSubject": {untouched, nil, "no test uses"},
		"UnusedCorrection": {func(a *archive) error {
			if err := writeList(filepath.Join(a.dir, correctionsFile), []item{{"idle", "A reason."}}); err != nil {
				return err
			}
			return writeCompressed(a.correctionFile("idle"), must(encodeLines([]correctedAnswer{{set + "/a", a.records[0].Answer}})))
		}, echo(""), "changes no recorded answer"},
		"UnlistedCorrection": {func(a *archive) error { return writeCompressed(a.correctionFile("hidden"), nil) }, echo(""), "no test uses"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			if err := must(openArchive(dir, echo(""))).recordNewSets(t.Context(), io.Discard); err != nil {
				t.Fatal(err)
			}
			if err := tc.tamper(must(openArchive(dir, echo("")))); err != nil {
				t.Fatal(err)
			}
			if got := problemsOf(t.Context(), dir, tc.subjects); !strings.Contains(got, tc.want) || (got == "") != (tc.want == "") {
				t.Errorf("the checks found %q, want %q", got, tc.want)
			}
		})
	}
}
