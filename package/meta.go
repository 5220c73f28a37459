// Package meta gives programs the metadata of this function's Crossplane package.
package meta

import _ "embed"

//go:embed crossplane.yaml
var function string

// Function returns the YAML of the package's crossplane.yaml.
func Function() string { return function }
