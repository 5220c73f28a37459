// Package input gives programs the CRDs that are generated from the types in input/v1beta1.
package input

import _ "embed"

//go:embed versioned.fn.crossplane.io_resources.yaml
var crd string

// CRD returns the YAML of the CRD that describes the input of kind Resources.
func CRD() string { return crd }

//go:embed versioned.fn.crossplane.io_pipelines.yaml
var pipelineCRD string

// PipelineCRD returns the YAML of the CRD that describes the input of kind Pipeline.
func PipelineCRD() string { return pipelineCRD }
