package input

import _ "embed"

var (
	//go:embed versioned.fn.crossplane.io_bundles.yaml
	bundleCRD string
	//go:embed versioned.fn.crossplane.io_compositiontests.yaml
	compositionTestCRD string
)

// BundleCRD returns the schema of a Bundle, in the form of a CRD. It is in no package.
func BundleCRD() string { return bundleCRD }

// CompositionTestCRD returns the schema of a CompositionTest, in the form of a CRD. It is in no package.
func CompositionTestCRD() string { return compositionTestCRD }
