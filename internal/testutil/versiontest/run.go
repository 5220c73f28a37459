package versiontest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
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

// Frozen returns a copy of an answer without the wording of its messages, which may change. Results that then look the
// same count as one.
func Frozen(rsp *fnv1.RunFunctionResponse) *fnv1.RunFunctionResponse {
	rsp = proto.CloneOf(rsp)
	for _, r := range rsp.GetResults() {
		r.Message = ""
	}
	rsp.Results = slices.CompactFunc(rsp.GetResults(), func(a, b *fnv1.Result) bool { return proto.Equal(a, b) })
	return rsp
}

// ReadCases reads the YAML files in a folder. It puts each file's name before the names of its cases.
func ReadCases(dir string) ([]Case, error) {
	files, _ := filepath.Glob(filepath.Join(dir, "*.yaml"))
	if len(files) == 0 {
		return nil, fmt.Errorf("there are no cases in %s", dir)
	}
	var all []Case
	for _, file := range files {
		text, err := os.ReadFile(file)
		var cases []Case
		if err = errors.Join(err, yaml.UnmarshalStrict(text, &cases)); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		for _, c := range cases {
			c.Name = strings.TrimSuffix(filepath.Base(file), ".yaml") + "/" + c.Name
			all = append(all, c)
		}
	}
	return all, nil
}

// Cases reads the cases in testdata/cases.
func Cases(tb testing.TB) []Case {
	tb.Helper()
	cases, err := ReadCases("testdata/cases")
	if err != nil {
		tb.Fatal(err)
	}
	return cases
}

// CheckCases runs each case in testdata/cases as a subtest.
func CheckCases(t *testing.T, v dispatch.Version) {
	t.Helper()
	for _, c := range Cases(t) {
		t.Run(c.Name, func(t *testing.T) { c.Check(t, Run(t, v, c.Request())) })
	}
}
