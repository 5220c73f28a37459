// Package envconfig builds an XR's environment from EnvironmentConfigs in files. It does for the commands what
// function-environment-configs, or a Composition's spec.environment, does in a cluster.
package envconfig

import (
	"cmp"
	"fmt"

	fncontext "github.com/crossplane/function-sdk-go/context"

	"github.com/function-versioned/function-versioned/internal/base/decode"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

const (
	// Group is the API group of function-environment-configs' input.
	Group = "environmentconfigs.fn.crossplane.io"

	// ContextKey is where functions look for the environment.
	ContextKey = fncontext.KeyEnvironment

	configAPIVersion = "apiextensions.crossplane.io/v1beta1"
	configKind       = "EnvironmentConfig"
)

// A Store holds the EnvironmentConfigs to choose from.
type Store interface {
	Get(apiVersion, kind, namespace, name string) *manifest.Document
	List(apiVersion, kind, namespace string, labels map[string]string) []*manifest.Document
}

type spec struct {
	DefaultData map[string]any `json:"defaultData"`
	Sources     []source       `json:"environmentConfigs"`
	Policy      struct {
		Resolution string `json:"resolution"`
		Resolve    string `json:"resolve"`
	} `json:"policy"`
}

type source struct {
	Type string `json:"type"`
	Ref  struct {
		Name string `json:"name"`
	} `json:"ref"`
	Selector    selector `json:"selector"`
	ToFieldPath string   `json:"toFieldPath"`
}

// Resolve returns the environment that a step's input selects for an XR. It merges these in order, and the later
// wins: defaultData, the environment from earlier steps, and then each EnvironmentConfig.
func Resolve(input, xr, earlier map[string]any, store Store) (map[string]any, error) {
	var s spec
	if err := decode.Strict(input["spec"], &s, nil).Err(); err != nil {
		return nil, fmt.Errorf("cannot build the environment (use --environment or --function instead): %w", err)
	}
	environment := merge(merge(nil, s.DefaultData), earlier)
	for i, source := range s.Sources {
		configs, err := source.find(xr, store, s.Policy.Resolution == "Optional")
		if err == nil {
			environment, err = source.load(environment, configs)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", fieldpath.Path{}.Field("environmentConfigs").Index(i), err)
		}
	}
	return withKind(environment), nil
}

// WithDefaults merges an environment into the defaultData of a step's input. The environment wins.
func WithDefaults(input, environment map[string]any) map[string]any {
	spec, _ := input["spec"].(map[string]any)
	defaults, _ := spec["defaultData"].(map[string]any)
	return merge(merge(nil, defaults), environment)
}

// FromDocuments returns the environment in a file, whose documents are
// EnvironmentConfigs or the data itself.
func FromDocuments(documents []*manifest.Document) (map[string]any, error) {
	var environment map[string]any
	for _, d := range documents {
		switch {
		case d.Object == nil:
			return nil, &manifest.Error{Position: d.Locate(nil), Message: "an environment must be a mapping or an EnvironmentConfig"}
		case d.Kind == configKind:
			environment = merge(environment, d.Map("data"))
		default:
			environment = merge(environment, d.Map())
		}
	}
	return withKind(environment), nil
}

// withKind adds the apiVersion and kind that functions need to read an environment as a Kubernetes object.
func withKind(environment map[string]any) map[string]any {
	return merge(map[string]any{"apiVersion": "internal.crossplane.io/v1alpha1", "kind": "Environment"}, environment)
}

func (s source) find(xr map[string]any, store Store, optional bool) ([]*manifest.Document, error) {
	if s.Type == "Selector" {
		return s.Selector.find(xr, store)
	}
	if s.Type != "" && s.Type != "Reference" {
		return nil, fmt.Errorf("type must be Reference or Selector, not %q", s.Type)
	}
	if config := store.Get(configAPIVersion, configKind, "", s.Ref.Name); config != nil {
		return []*manifest.Document{config}, nil
	}
	if optional {
		return nil, nil
	}
	return nil, fmt.Errorf("EnvironmentConfig %q is not among the files", s.Ref.Name)
}

func (s source) load(environment map[string]any, configs []*manifest.Document) (map[string]any, error) {
	for _, config := range configs {
		data := config.Map("data")
		if s.ToFieldPath != "" {
			nested := map[string]any{}
			path, err := fieldpath.Parse(s.ToFieldPath)
			if err = cmp.Or(err, fieldpath.Rules{}.Set(nested, path, data, &limit.Budget{})); err != nil {
				return nil, err
			}
			data = nested
		}
		environment = merge(environment, data)
	}
	return environment, nil
}

// merge copies the fields of over into base, and returns base. Objects are merged, and any other value is replaced.
func merge(base, over map[string]any) map[string]any {
	if base == nil {
		base = map[string]any{}
	}
	for key, value := range over {
		if object, ok := value.(map[string]any); ok {
			below, _ := base[key].(map[string]any)
			value = merge(below, object)
		}
		base[key] = value
	}
	return base
}
