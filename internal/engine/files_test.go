package engine_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCompilingAndRunningStayApart(t *testing.T) {
	for _, rule := range []struct{ reason, files, forbidden string }{
		{"A compiled input is cached, so it must not depend on a request", "compile*.go", "function-sdk-go/proto"},
		{"A method of a run belongs in a run file", "compile*.go", "*run) "},
		{"A run must use the compiled input", "run*.go", "input/v1beta1"},
		{"A method of the compiler belongs in a compile file", "run*.go", "*compiler) "},
	} {
		names, _ := filepath.Glob(rule.files)
		if len(names) == 0 {
			t.Errorf("no file matches %s", rule.files)
		}
		for _, name := range names {
			code, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			if strings.Contains(string(code), rule.forbidden) {
				t.Errorf("%s, but %s has %q", rule.reason, name, rule.forbidden)
			}
		}
	}
}
