package main

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var updateVersionsPage = flag.Bool("update-versions-page", false, "rewrite the tables in docs/versions.md")

// The tables that end docs/versions.md are made from the versions' changes.
func TestVersionsPage(t *testing.T) {
	const file, firstHeading = "docs/versions.md", "\n## From "
	page, versions := pages(t)[file], function(t).Versions()
	introduction, _, _ := strings.Cut(page, firstHeading)
	escape := strings.NewReplacer("*", `\*`, "$", `\$`, "<", `\<`, "|", `\|`).Replace

	var want strings.Builder
	want.WriteString(introduction)
	for i, old := range slices.Backward(versions[:len(versions)-1]) {
		fmt.Fprintf(&want, "%s%s to %s\n\n| Change | %[2]s | %[3]s |\n| --- | --- | --- |\n", firstHeading, old.Name, versions[i+1].Name)
		for _, c := range versions[i+1].Changes {
			fmt.Fprintf(&want, "| `%s` | %s | %s |\n", c.Name, escape(c.Before), escape(c.After))
		}
	}
	if *updateVersionsPage {
		if err := os.WriteFile(file, []byte(want.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want.String(), page); diff != "" {
		t.Errorf("run go test . -run VersionsPage -update-versions-page (-want +got):\n%s", diff)
	}
}
