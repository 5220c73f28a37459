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
	Type                string `json:"type"`
	Key                 string `json:"key"`
	Value               string `json:"value"`
	ValueFromFieldPath  string `json:"valueFromFieldPath"`
	FromFieldPathPolicy string `json:"fromFieldPathPolicy"`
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
