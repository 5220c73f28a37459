//go:build e2e

package e2e

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func manual(t *testing.T) string {
	t.Helper()
	return string(read(t, filepath.Join(root, "docs", "operate.md")))
}

// found returns every match of the pattern's first group, sorted and without duplicates.
func found(pattern, text string) []string {
	var words []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		words = append(words, match[1])
	}
	slices.Sort(words)
	return slices.Compact(words)
}

func TestManualNamesEveryFlagAndMetric(t *testing.T) {
	// The help does not list aliases, and the manual does not list --help, so both are added here.
	flags := found(`(?m)^  (?:-\w,|   ) (--[a-z-]+)`, string(run(t, 0, ours("serve", "--help")))+"\n      --tls-certs-dir")
	if diff := cmp.Diff(flags, found("`(--[a-z-]+)`", manual(t)+"`--help`")); diff != "" {
		t.Errorf("flags: -served +documented:\n%s", diff)
	}

	r := startReplica(t)
	if _, err := r.RunFunction(t.Context(), newRequest(t, diskInput(t, "", ""), "shop", nil)); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(found(`# TYPE (function_\w+)`, r.scrape(t)), found("`(function_\\w+)`", manual(t))); diff != "" {
		t.Errorf("metrics: -served +documented:\n%s", diff)
	}
}

func theManualsManifestsAreValid(t *testing.T, c *cluster) {
	t.Helper()
	create := c.kubectl(t, "create", "--dry-run=server", "--validate=strict", "-f", "-")
	create.Stdin = strings.NewReader(strings.Join(found("(?s)```yaml\n(.*?)```", manual(t)), "---\n"))
	run(t, 0, create)
}
