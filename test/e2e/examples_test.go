//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Each of these defines what the word "crossplane" runs in a README's command.
const (
	asCrossplane = `crossplane() { bin/crossplane "$@" --crossplane-binary bin/crossplane-core; }`
	// Our render recognises a file by its content, so it does not need the flags.
	asOurs = `crossplane() {
		local words=()
		for word; do [[ $word == -* ]] || words+=("$word"); done
		bin/function-versioned "${words[@]}"
	}`
)

var (
	renderCommand = regexp.MustCompile("(?s)```sh\n(crossplane render .*?)```")
	revisionName  = regexp.MustCompile(`CompositionRevision\s+"[^"]*"`)
)

func TestExamples(t *testing.T) {
	serve(t, ours("--insecure"), "127.0.0.1:9443")
	serve(t, exec.Command(tool("function-environment-configs"), "--insecure"), "127.0.0.1:9444")
	examples, err := os.ReadDir(filepath.Join(root, "example"))
	if err != nil {
		t.Fatal(err)
	}
	for _, example := range examples {
		if !example.IsDir() || example.Name() == "own-logic" || example.Name() == "go-templating" || example.Name() == "pipeline" { // Those run other programs.
			continue
		}
		if slices.Contains([]string{"on-call", "pull-request", "tutorial"}, example.Name()) { // Other tests run those.
			continue
		}
		t.Run(example.Name(), func(t *testing.T) {
			commands := renderCommand.FindAllSubmatch(read(t, filepath.Join(root, "example", example.Name(), "README.md")), -1)
			if len(commands) == 0 {
				t.Fatal("its README has no sh block that starts with crossplane render")
			}
			for _, match := range commands {
				command := string(match[1])
				want, got := rendered(t, asCrossplane, command), rendered(t, asOurs, command)
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("%s-crossplane +function-versioned:\n%s", command, diff)
				}
			}
		})
	}
}

// rendered returns the XR and its composed resources. It removes what only Crossplane can write: the circuit breaker's
// condition, the name of a new revision, and the message that lists unready resources.
func rendered(t *testing.T, definition, command string) []object {
	t.Helper()
	cmd := exec.Command("bash", "-c", definition+"\n"+command)
	cmd.Dir, cmd.Env = root, []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}
	objects := parseAll(t, revisionName.ReplaceAllString(string(run(t, 0, cmd)), "CompositionRevision"))
	if len(objects) < 2 {
		t.Fatalf("%scomposes nothing", command)
	}
	delete(objects[0].condition("Ready"), "message")
	status := objects[0]["status"].(map[string]any)
	isCircuitBreaker := func(c object) bool { return c.text("type") == "Responsive" }
	conditions := slices.DeleteFunc(objects[0].list("status.conditions"), isCircuitBreaker)
	// Conditions are keyed by type, so their order means nothing.
	slices.SortFunc(conditions, func(a, b object) int { return strings.Compare(a.text("type"), b.text("type")) })
	status["conditions"] = conditions
	return objects
}
