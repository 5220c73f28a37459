package main

import (
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/function-versioned/function-versioned"

// mayImport lists, for each layer, the other layers that it may import. A layer is a folder at the top level or directly
// below internal/, so a new package needs no new line here.
var mayImport = map[string][]string{
	"input":    {},
	"package":  {},
	"protocol": {},
	"base":     {"input", "protocol"},
	"engine":   {"input", "protocol", "base"},
	"decision": {"input", "protocol", "base"},
	"dispatch": {"input", "protocol", "base", "decision"},
	"versions": {"input", "protocol", "base", "engine", "dispatch"},
	"server":   {"protocol", "base", "dispatch"},
	"offline":  {"input", "protocol", "base", "decision", "dispatch"},
	"command":  {"input", "protocol", "base", "decision", "dispatch", "offline", "package"},
	"cli":      {"input", "protocol", "base", "decision", "dispatch", "offline", "command", "server"},
	".":        {"dispatch", "cli", "versions"},
}

// outsideTheBinary are the folders that the layer rules do not cover.
var outsideTheBinary = []string{"example", "hack", "test", "testutil"}

func layerOf(pkg string) string {
	layer, _, _ := strings.Cut(strings.TrimPrefix(pkg, "internal/"), "/")
	return layer
}

// list returns, for each package of the module, the packages in a field of go list. Ours are relative to the module.
func list(t *testing.T, field string) map[string][]string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	packages := map[string][]string{}
	for line := range strings.Lines(strings.NewReplacer(module+"/", "", module, ".").Replace(string(out))) {
		words := strings.Fields(line)
		packages[words[0]] = words[1:]
	}
	return packages
}

func TestLayersImportOneWay(t *testing.T) {
	packages := list(t, "Imports")
	for pkg, imports := range packages {
		layer := layerOf(pkg)
		if slices.Contains(outsideTheBinary, layer) {
			continue
		}
		allowed, known := mayImport[layer]
		if !known {
			t.Errorf("%s is in no layer: docs/architecture.md says where a package belongs", pkg)
		}
		for _, imported := range imports {
			if _, ours := packages[imported]; ours && layerOf(imported) != layer && !slices.Contains(allowed, layerOf(imported)) {
				t.Errorf("%s imports %s, but the layer %s may import only %v", pkg, imported, layer, allowed)
			}
		}
	}
}

// A version starts from its predecessor's rules. If it could also import a later version, an edit there could reach it.
func TestAVersionImportsOnlyItsPredecessor(t *testing.T) {
	for pkg, imports := range list(t, "Imports") {
		if layerOf(pkg) != "versions" {
			continue
		}
		var got, want []string
		for _, imported := range imports {
			if strings.HasPrefix(imported, "versions/v") {
				got = append(got, imported)
			}
		}
		if n, err := strconv.Atoi(strings.TrimPrefix(pkg, "versions/v")); err == nil && n > 1 {
			want = []string{"versions/v" + strconv.Itoa(n-1)}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s imports the versions %v, want %v", pkg, got, want)
		}
	}
}

func TestWhatIsLinked(t *testing.T) {
	rules := []struct{ reason, pkg, forbidden string }{
		{"A bundle of other people's logic needs no CEL", "cli", `^cel\.dev/cel-go`},
		{"Helpers for tests stay out of the binary", ".", `^testing$`},
		{
			"Kubernetes' API types, other than the core ones that kstatus needs, would add half to an idle server's memory",
			".", `^(k8s\.io/api/(apps|batch|rbac)|k8s\.io/client-go/kubernetes/scheme|sigs\.k8s\.io/controller-runtime)`,
		},
	}
	packages := list(t, "Deps")
	for _, rule := range rules {
		linked := packages[rule.pkg]
		if len(linked) == 0 {
			t.Errorf("there is no package %s", rule.pkg)
		}
		if i := slices.IndexFunc(linked, regexp.MustCompile(rule.forbidden).MatchString); i >= 0 {
			t.Errorf("%s, but %s links %s", rule.reason, rule.pkg, linked[i])
		}
	}
}
