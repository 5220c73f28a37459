package xpkg

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	meta "github.com/function-versioned/function-versioned/package"
	"github.com/function-versioned/function-versioned/package/input"
)

// BuiltInMetadata returns the package.yaml of a program that serves the built-in logic.
func BuiltInMetadata() string { return meta.Function() + input.CRD() + input.PipelineCRD() }

// Metadata returns the package.yaml of a team's own function. It asks for the same Crossplane as the built-in one does.
func Metadata(name string, annotations map[string]string) (string, error) {
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return "", fmt.Errorf("%q cannot name a package, which takes lower-case letters, digits, dashes and dots: rename this program", name)
	}
	var function map[string]any
	if err := yaml.Unmarshal([]byte(meta.Function()), &function); err != nil {
		return "", err
	}
	metadata := map[string]any{"name": name}
	if len(annotations) > 0 {
		metadata["annotations"] = annotations
	}
	function["metadata"] = metadata
	text, err := yaml.Marshal(function)
	return string(text), err
}
