// Package envconfig builds an XR's environment from EnvironmentConfigs in files. It does for the commands what
// function-environment-configs, or a Composition's spec.environment, does in a cluster.
package envconfig

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	fncontext "github.com/crossplane/function-sdk-go/context"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/exchange"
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

// A Request is one step that selects an environment for one XR.
type Request struct {
	Input, XR map[string]any
	// Earlier is the environment that earlier steps have made, or nil.
	Earlier map[string]any
	// IsNative is set for a Composition's spec.environment, which Crossplane 1 handled itself.
	IsNative bool
	Store    Store
}

// A Result is the environment after a step.
type Result struct {
	// Environment is nil if the step leaves the environment as it is.
	Environment map[string]any
	// Notes describe what the step does that its author would not expect.
	Notes []string
}

// Resolve returns the environment that a step selects. It merges these in order, and the later wins: defaultData, the environment
// from earlier steps, and then each EnvironmentConfig.
//
// A selector can take a label from the environment that the same step is building. So, like the function, Resolve selects again
// until the selection stops changing.
func Resolve(req Request) (Result, error) {
	s, err := readSpec(req)
	if err != nil {
		return Result{}, err
	}
	wanted, err := s.queries(req.XR, req.Earlier)
	if err != nil {
		return Result{}, err
	}
	if len(wanted) == 0 && !req.IsNative {
		if len(s.DefaultData) > 0 {
			return Result{Notes: []string{"function-environment-configs ignores defaultData when it has no EnvironmentConfig to look for"}}, nil
		}
		return Result{}, nil
	}
	result := Result{Environment: req.Earlier}
	for range exchange.MaxFetches {
		if result, err = s.build(req, wanted, result.Environment); err != nil {
			return Result{}, err
		}
		next, err := s.queries(req.XR, result.Environment)
		if err != nil {
			return Result{}, err
		}
		if len(next) == 0 || reflect.DeepEqual(next, wanted) {
			return result, nil
		}
		wanted = next
	}
	return Result{}, exchange.ErrUnsettled
}

// queries returns what each source looks for, by its index. A source that looks for nothing has no entry.
func (s spec) queries(xr, environment map[string]any) (map[int]query, error) {
	queries := map[int]query{}
	for i, source := range s.Sources {
		q, err := source.query(xr, environment)
		if err != nil {
			return nil, inSource(i, err)
		}
		if q.name != "" || len(q.labels) > 0 {
			queries[i] = q
		}
	}
	return queries, nil
}

func inSource(i int, err error) error {
	return fmt.Errorf("%s: %w", fieldpath.Path{}.Field("environmentConfigs").Index(i), err)
}

// build merges the EnvironmentConfigs that the queries find into an environment.
func (s spec) build(req Request, queries map[int]query, earlier map[string]any) (Result, error) {
	// The function merges the sources that have the same toFieldPath in order, but those groups in no fixed order.
	var groups [][]map[string]any
	groupOf := map[string]int{}
	for _, i := range slices.Sorted(maps.Keys(queries)) {
		source := s.Sources[i]
		data, err := source.load(req, queries[i], s.Policy.Resolution == "Optional")
		if err != nil {
			return Result{}, inSource(i, err)
		}
		if _, ok := groupOf[source.ToFieldPath]; !ok {
			groupOf[source.ToFieldPath], groups = len(groups), append(groups, nil)
		}
		groups[groupOf[source.ToFieldPath]] = append(groups[groupOf[source.ToFieldPath]], data...)
	}
	selected := mergeAll(slices.Concat(groups...))
	result := Result{Environment: withKind(merge(merge(nil, s.DefaultData), merge(merge(nil, earlier), selected)))}
	if slices.Reverse(groups); len(groups) > 1 && !reflect.DeepEqual(selected, mergeAll(slices.Concat(groups...))) {
		result.Notes = []string{"EnvironmentConfigs with different toFieldPaths set the same field, and which one wins is left to chance"}
	}
	return result, nil
}

// WithDefaults merges an environment into the defaultData of a step's input. The environment wins.
func WithDefaults(input, environment map[string]any) map[string]any {
	spec, _ := input["spec"].(map[string]any)
	defaults, _ := spec["defaultData"].(map[string]any)
	return merge(merge(nil, defaults), environment)
}

// FromDocuments returns the environment in a file, whose documents are EnvironmentConfigs or the data itself.
func FromDocuments(documents []*manifest.Document) (map[string]any, error) {
	environment := withKind(map[string]any{})
	for _, d := range documents {
		switch {
		case d.Object == nil:
			return nil, &manifest.Error{Position: d.Locate(nil), Message: "an environment must be a mapping or an EnvironmentConfig"}
		case d.Kind == configKind:
			merge(environment, d.Map("data"))
		default:
			merge(environment, d.Map())
		}
	}
	return environment, nil
}

// withKind adds the apiVersion and kind that functions need to read an environment as a Kubernetes object, unless it has either.
func withKind(environment map[string]any) map[string]any {
	apiVersion, _ := environment["apiVersion"].(string)
	if kind, _ := environment["kind"].(string); apiVersion == "" && kind == "" {
		environment["apiVersion"], environment["kind"] = "internal.crossplane.io/v1alpha1", "Environment"
	}
	return environment
}

func mergeAll(objects []map[string]any) map[string]any {
	merged := map[string]any{}
	for _, object := range objects {
		merge(merged, object)
	}
	return merged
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
