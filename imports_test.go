package main

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

const module = "github.com/function-versioned/function-versioned"

// TestImports guards the one-way flow from server to engine. It looks at all
// that a package links, tests aside.
func TestImports(t *testing.T) {
	const engine = `^(internal/(engine|transform|expression|naming)|versions/.*|cel\.dev/cel-go.*)$`
	rules := []struct{ reason, packages, forbidden string }{
		{"No version imports another", `^versions/`, `^versions/`},
		{"A bundle of other people's logic has no patch engine or CEL", `^(dispatch|cli|internal/server|internal/child)$`, engine},
		{"The engine does not know who runs it", `^internal/(engine|wire)$`, `^(dispatch|cli|versions/.*|internal/(server|rollout|directive))$`},
		{"Only programs import the commands", `^(dispatch|versions/.*|internal/.*)$`, `^cli$`},
		{"The dispatcher reads no files and opens no ports", `^dispatch$`, `^internal/(server|child|manifest|fleet)$`},
		{"Helpers for tests stay out of the binary", `^\.$`, `^(testing|internal/(specimen|testcert))$`},
		{"Kubernetes' clients and API types would add half to an idle server's memory", `^\.$`, `^(k8s\.io/(client-go|api)/|sigs\.k8s\.io/controller-runtime)`},
	}
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	listing := strings.ReplaceAll(strings.ReplaceAll(string(out), module+"/", ""), module, ".")
	for _, rule := range rules {
		packages, forbidden, checked := regexp.MustCompile(rule.packages), regexp.MustCompile(rule.forbidden), false
		for line := range strings.Lines(listing) {
			words := strings.Fields(line)
			if !packages.MatchString(words[0]) {
				continue
			}
			checked = true
			for _, dependency := range words[1:] {
				if forbidden.MatchString(dependency) {
					t.Errorf("%s, but %s links %s", rule.reason, words[0], dependency)
					break
				}
			}
		}
		if !checked {
			t.Errorf("%s, but no package matches %s", rule.reason, rule.packages)
		}
	}
}
