// Package manifesttest reads documents that a test has written out.
package manifesttest

import (
	"testing"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

// Parse returns the documents in text, as if it were the file f.yaml.
func Parse(t *testing.T, text string) []*manifest.Document {
	t.Helper()
	documents, err := manifest.Parse("f.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return documents
}
