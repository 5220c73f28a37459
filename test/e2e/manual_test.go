//go:build e2e

package e2e

import (
	"errors"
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

func TestManualNamesEveryMetric(t *testing.T) {
	r := startReplica(t)
	if _, err := r.RunFunction(t.Context(), newRequest(t, diskInput(t, "", "logicVersion: v1\nrollout: {from: v1}"), "shop", nil)); err != nil {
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

// theCanaryPolicyReservesTheLabel tries the shipped admission policy on ConfigMaps, so that it cannot affect other tests.
func theCanaryPolicyReservesTheLabel(t *testing.T, c *cluster) {
	t.Helper()
	policy := string(read(t, filepath.Join(root, "deploy", "canary-label.yaml")))
	apply := c.kubectl(t, "create", "--validate=strict", "-f", "-")
	apply.Stdin = strings.NewReader(strings.NewReplacer("[platform.example.org]", `[""]`, `resources: ["*"]`,
		"resources: [configmaps]").Replace(policy))
	run(t, 0, apply)

	create := func(wantStatus int, labels, group string) error {
		cmd := c.kubectl(t, "create", "--dry-run=server", "--as=someone", "--as-group=system:masters", "--as-group="+group, "-f", "-")
		cmd.Stdin = strings.NewReader("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: default, labels: {" + labels + "}}")
		_, err := output(wantStatus, cmd)
		return err
	}
	eventually(t, "a tenant's canary to be refused", func() error { return create(1, "stage: dev", "tenants") })
	if err := errors.Join(create(0, "stage: dev", "platform-team"), create(0, "stage: prod", "tenants"), create(0, "", "tenants")); err != nil {
		t.Error(err)
	}
}
