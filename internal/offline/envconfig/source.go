package envconfig

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/function-versioned/function-versioned/internal/base/decode"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

type input struct {
	APIVersion string         `json:"apiVersion"`
	Kind       string         `json:"kind"`
	Metadata   map[string]any `json:"metadata"`
	TTL        string         `json:"ttl"`
	Spec       spec           `json:"spec"`
}

type spec struct {
	DefaultData map[string]any `json:"defaultData"`
	Sources     []source       `json:"environmentConfigs"`
	Policy      struct {
		Resolution string `json:"resolution"`
		Resolve    string `json:"resolve"`
	} `json:"policy"`
}

// A source is one entry of environmentConfigs.
type source struct {
	Type string `json:"type"`
	Ref  struct {
		Name string `json:"name"`
	} `json:"ref"`
	Selector    *selector `json:"selector"`
	ToFieldPath string    `json:"toFieldPath"`
}

// A query is what a source looks for: a name, or labels.
type query struct {
	name   string
	labels map[string]string
}

func readSpec(req Request) (spec, error) {
	var in input
	if err := decode.Strict(req.Input, &in, nil).Err(); err != nil {
		return spec{}, fmt.Errorf("cannot build the environment (use --environment or --function instead): %w", err)
	}
	if in.Spec.Policy.Resolve != "" && !req.IsNative {
		return spec{}, errors.New("function-environment-configs has no field policy.resolve, and is Fatal for it")
	}
	return in.Spec, nil
}

func (s source) query(xr, environment map[string]any) (query, error) {
	switch cmp.Or(s.Type, "Reference") {
	case "Reference":
		if s.Ref.Name == "" {
			return query{}, errors.New("a Reference needs ref.name")
		}
		return query{name: s.Ref.Name}, nil
	case "Selector":
		if s.Selector == nil {
			return query{}, errors.New("a Selector needs selector")
		}
		labels, err := s.Selector.labels(xr, environment)
		return query{labels: labels}, err
	}
	return query{}, nil // The function passes over a type that it does not know.
}

// load returns the data of the EnvironmentConfigs that a query finds, each moved to the source's toFieldPath.
func (s source) load(req Request, q query, isOptional bool) ([]map[string]any, error) {
	configs, err := s.find(req.Store, q, isOptional)
	if err != nil {
		return nil, err
	}
	all := make([]map[string]any, len(configs))
	for i, config := range configs {
		switch data := config.At("data"); {
		case s.ToFieldPath != "":
			all[i] = map[string]any{}
			path, err := fieldpath.Parse(s.ToFieldPath)
			if err != nil {
				return nil, err
			}
			if err := (fieldpath.Rules{}).Set(all[i], path, data.Decode(), &limit.Budget{}); err != nil {
				return nil, err
			}
		case data.IsSet() || req.IsNative:
			all[i] = data.DecodeObject()
		default:
			return nil, fmt.Errorf("%s has no data, and function-environment-configs is Fatal for that", config)
		}
	}
	return all, nil
}

func (s source) find(store Store, q query, isOptional bool) ([]*manifest.Document, error) {
	if q.name == "" {
		return s.Selector.find(store, q.labels)
	}
	if config := store.Get(configAPIVersion, configKind, "", q.name); config != nil {
		return []*manifest.Document{config}, nil
	}
	if isOptional {
		return nil, nil
	}
	return nil, fmt.Errorf("EnvironmentConfig %q was not found", q.name)
}
