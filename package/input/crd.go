// Package input gives programs the CRD that is generated from the types in input/v1beta1.
package input

import _ "embed"

//go:embed versioned.fn.crossplane.io_resources.yaml
var crd string

// CRD returns the YAML of the CRD that describes this function's input.
func CRD() string { return crd }
