package composition

import (
	_ "embed"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

//go:generate go run sigs.k8s.io/controller-tools/cmd/controller-gen@v0.20.1 paths=. crd:crdVersions=v1 output:artifacts:config=.

//go:embed apiextensions.crossplane.io_compositions.yaml
var crd string

// CRD returns the schema of this package's types, in the form of a CRD. It is not Crossplane's own CRD, and is never installed.
func CRD() string { return crd }

// Is reports whether a document is a Composition.
func Is(d *manifest.Document) bool { return d.Group() == Group && d.Kind == Kind }
