package envconfig

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	klabels "k8s.io/apimachinery/pkg/labels"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

type selector struct {
	Mode            string         `json:"mode"`
	MinMatch        int            `json:"minMatch"`
	MaxMatch        *int           `json:"maxMatch"`
	SortByFieldPath string         `json:"sortByFieldPath"`
	MatchLabels     []labelMatcher `json:"matchLabels"`
}

type labelMatcher struct {
	Type                string  `json:"type"`
	Key                 string  `json:"key"`
	Value               *string `json:"value"`
	ValueFromFieldPath  string  `json:"valueFromFieldPath"`
	FromFieldPathPolicy string  `json:"fromFieldPathPolicy"`
}

func (s selector) find(store Store, labels klabels.Set) ([]*manifest.Document, error) {
	configs := store.List(configAPIVersion, configKind, "", labels)
	switch {
	case s.MinMatch < 0 || (s.MaxMatch != nil && *s.MaxMatch < 0):
		return nil, errors.New("minMatch and maxMatch cannot be negative")
	case s.Mode != "" && s.Mode != "Single" && s.Mode != "Multiple":
		return nil, fmt.Errorf("mode must be Single or Multiple, not %q", s.Mode)
	case s.Mode != "Multiple" && len(configs) != 1:
		return nil, fmt.Errorf("exactly one EnvironmentConfig must have the labels %s, but %d in the files do", labels, len(configs))
	case s.Mode == "Multiple" && len(configs) < s.MinMatch:
		return nil, fmt.Errorf("at least %d EnvironmentConfigs must have the labels %s, but %d in the files do",
			s.MinMatch, labels, len(configs))
	case s.Mode != "Multiple":
		return configs, nil
	}
	if err := sortBy(configs, cmp.Or(s.SortByFieldPath, "metadata.name")); err != nil {
		return nil, err
	}
	if s.MaxMatch != nil {
		configs = configs[:min(*s.MaxMatch, len(configs))]
	}
	return configs, nil
}

// labels returns the labels to select by. An optional one whose field is not set is left out.
func (s selector) labels(xr, environment map[string]any) (map[string]string, error) {
	labels := map[string]string{}
	for _, matcher := range s.MatchLabels {
		from, what := xr, "XR"
		switch cmp.Or(matcher.Type, "FromCompositeFieldPath") {
		case "FromCompositeFieldPath":
		case "FromEnvironmentFieldPath":
			from, what = environment, "environment"
		case "Value":
			if matcher.Value == nil {
				return nil, fmt.Errorf("the label %q has no value", matcher.Key)
			}
			labels[matcher.Key] = *matcher.Value
			continue
		default:
			continue // The function passes over a type that it does not know.
		}
		if matcher.ValueFromFieldPath == "" {
			return nil, fmt.Errorf("the label %q has no valueFromFieldPath", matcher.Key)
		}
		found, err := get(from, matcher.ValueFromFieldPath)
		value, isText := found.(string)
		if err == nil && !isText {
			err = fmt.Errorf("%s is not a string", matcher.ValueFromFieldPath)
		}
		if err == nil {
			labels[matcher.Key] = value
		} else if matcher.FromFieldPathPolicy != "Optional" {
			return nil, fmt.Errorf("cannot read the label %q from the %s: %w", matcher.Key, what, err)
		}
	}
	return labels, nil
}

func get(object map[string]any, text string) (any, error) {
	path, err := fieldpath.Parse(text)
	if err != nil {
		return nil, err
	}
	return fieldpath.Rules{}.Get(object, path)
}

// sortBy sorts configs by the string or number at path. A missing value counts as "" or 0.
func sortBy(configs []*manifest.Document, path string) error {
	texts, numbers := map[*manifest.Document]string{}, map[*manifest.Document]float64{}
	for _, config := range configs {
		value, err := get(config.Map(), path)
		if err != nil && !fieldpath.IsMissing(err) {
			return fmt.Errorf("cannot sort %s: %w", config, err)
		}
		switch value := value.(type) {
		case string:
			texts[config] = value
		case float64:
			numbers[config] = value
		case nil:
		default:
			if len(configs) > 1 {
				return fmt.Errorf("cannot sort %s: sortByFieldPath must lead to a string or a number", config)
			}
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
