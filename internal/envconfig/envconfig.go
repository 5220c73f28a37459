// Package envconfig builds an XR's environment from EnvironmentConfigs in files,
// standing in for function-environment-configs and for spec.environment.
package envconfig

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	klabels "k8s.io/apimachinery/pkg/labels"

	"github.com/function-versioned/function-versioned/internal/decode"
	"github.com/function-versioned/function-versioned/internal/field"
	"github.com/function-versioned/function-versioned/internal/limit"
	"github.com/function-versioned/function-versioned/internal/manifest"
	"github.com/function-versioned/function-versioned/internal/problem"
)

const (
	// Group is the API group of function-environment-configs' input.
	Group = "environmentconfigs.fn.crossplane.io"

	// ContextKey is where functions look for the environment.
	ContextKey = "apiextensions.crossplane.io/environment"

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

type selector struct {
	Mode            string         `json:"mode"`
	MinMatch        int            `json:"minMatch"`
	MaxMatch        *int           `json:"maxMatch"`
	SortByFieldPath string         `json:"sortByFieldPath"`
	MatchLabels     []labelMatcher `json:"matchLabels"`
}

type labelMatcher struct {
	Type                string `json:"type"`
	Key                 string `json:"key"`
	Value               string `json:"value"`
	ValueFromFieldPath  string `json:"valueFromFieldPath"`
	FromFieldPathPolicy string `json:"fromFieldPathPolicy"`
}

// Resolve returns the environment that a step's input selects for an XR. Later
// EnvironmentConfigs win over earlier ones, all of those over the environment so
// far, and that over defaultData.
func Resolve(input, xr, soFar map[string]any, store Store) (map[string]any, error) {
	var s spec
	if err := decode.Strict(input["spec"], &s, nil).Err(); err != nil {
		return nil, fmt.Errorf("cannot build the environment (use --environment or --function instead): %w", err)
	}
	environment := merge(merge(nil, s.DefaultData), soFar)
	for i, source := range s.Sources {
		configs, err := source.find(xr, store, s.Policy.Resolution == "Optional")
		if err == nil {
			environment, err = source.load(environment, configs)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", problem.Path{}.Field("environmentConfigs").Index(i), err)
		}
	}
	return typed(environment), nil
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
	return typed(environment), nil
}

// typed gives an environment the kind that functions need to read it as an object.
func typed(environment map[string]any) map[string]any {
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
			path, err := field.Parse(s.ToFieldPath)
			if err = cmp.Or(err, field.Rules{}.Set(nested, path, data, &limit.Budget{})); err != nil {
				return nil, err
			}
			data = nested
		}
		environment = merge(environment, data)
	}
	return environment, nil
}

func (s selector) find(xr map[string]any, store Store) ([]*manifest.Document, error) {
	labels, err := s.labels(xr)
	if err != nil || len(labels) == 0 {
		return nil, err
	}
	configs := store.List(configAPIVersion, configKind, "", labels)
	switch {
	case s.Mode != "" && s.Mode != "Single" && s.Mode != "Multiple":
		return nil, fmt.Errorf("mode must be Single or Multiple, not %q", s.Mode)
	case s.Mode != "Multiple" && len(configs) != 1:
		return nil, fmt.Errorf("exactly one EnvironmentConfig must have the labels %s, but %d in the files do", labels, len(configs))
	case s.Mode == "Multiple" && len(configs) < s.MinMatch:
		return nil, fmt.Errorf("at least %d EnvironmentConfigs must have the labels %s, but %d in the files do", s.MinMatch, labels, len(configs))
	case s.Mode != "Multiple":
		return configs, nil
	}
	if err := sortBy(configs, cmp.Or(s.SortByFieldPath, "metadata.name")); err != nil {
		return nil, err
	}
	if s.MaxMatch != nil {
		configs = configs[:max(min(*s.MaxMatch, len(configs)), 0)]
	}
	return configs, nil
}

func (s selector) labels(xr map[string]any) (klabels.Set, error) {
	labels := klabels.Set{}
	for _, matcher := range s.MatchLabels {
		if matcher.Type == "Value" {
			labels[matcher.Key] = matcher.Value
			continue
		}
		found, err := get(xr, matcher.ValueFromFieldPath)
		value, isText := found.(string)
		if err == nil && !isText {
			err = fmt.Errorf("%s is not a string", matcher.ValueFromFieldPath)
		}
		if err == nil {
			labels[matcher.Key] = value
		} else if matcher.FromFieldPathPolicy != "Optional" {
			return nil, fmt.Errorf("cannot read the label %q from the XR: %w", matcher.Key, err)
		}
	}
	return labels, nil
}

func get(object map[string]any, text string) (any, error) {
	path, err := field.Parse(text)
	if err != nil {
		return nil, err
	}
	return field.Rules{}.Get(object, path)
}

// sortBy orders configs by a string or a number, which counts as "" or 0 where
// it is missing.
func sortBy(configs []*manifest.Document, path string) error {
	texts, numbers := map[*manifest.Document]string{}, map[*manifest.Document]float64{}
	for _, config := range configs {
		value, err := get(config.Map(), path)
		if err != nil && !field.IsMissing(err) {
			return fmt.Errorf("cannot sort %s: %w", config, err)
		}
		switch value := value.(type) {
		case string:
			texts[config] = value
		case float64:
			numbers[config] = value
		}
	}
	if len(texts) > 0 && len(numbers) > 0 {
		return errors.New("sortByFieldPath leads to both strings and numbers")
	}
	slices.SortStableFunc(configs, func(a, b *manifest.Document) int {
		return cmp.Or(cmp.Compare(texts[a], texts[b]), cmp.Compare(numbers[a], numbers[b]))
	})
	return nil
}

// merge lays over on top of base, which it changes. Only objects are merged.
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
