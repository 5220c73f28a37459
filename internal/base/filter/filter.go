// Package filter picks XRs by name or label, for rollouts and patches alike.
package filter

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A Subject holds the parts of an XR that a filter can match.
type Subject struct {
	Namespace, Name           string
	ClaimNamespace, ClaimName string
	Labels                    map[string]string
}

// SubjectOf reads the subject from an XR.
func SubjectOf(xr wire.Value) Subject {
	metadata, claim := xr.At("metadata"), xr.At("spec", "claimRef")
	s := Subject{
		Namespace:      metadata.At("namespace").Text(),
		Name:           metadata.At("name").Text(),
		ClaimNamespace: claim.At("namespace").Text(),
		ClaimName:      claim.At("name").Text(),
		Labels:         map[string]string{},
	}
	for key, value := range metadata.At("labels").Fields() {
		s.Labels[key] = value.Text()
	}
	if s.ClaimName == "" {
		s.ClaimNamespace, s.ClaimName = s.Labels["crossplane.io/claim-namespace"], s.Labels["crossplane.io/claim-name"]
	}
	return s
}

// A Filter is immutable. A nil Filter matches nothing.
type Filter struct {
	names    map[string]bool
	selector labels.Selector
}

// Compile validates a filter. A nil input gives a nil Filter.
func Compile(in *v1beta1.Filter, at fieldpath.Path) (*Filter, problem.List) {
	if in == nil {
		return nil, nil
	}
	var problems problem.List
	f := &Filter{names: make(map[string]bool, len(in.Names)), selector: labels.Nothing()}
	for i, name := range in.Names {
		if parts := strings.Split(name, "/"); len(parts) > 2 || slices.Contains(parts, "") {
			problems.Addf(at.Field("names").Index(i), "%q is neither name nor namespace/name", name)
		}
		f.names[name] = true
	}
	switch {
	case in.Selector != nil:
		f.selector = compileSelector(in.Selector, at.Field("selector"), &problems)
	case len(in.Names) == 0:
		problems.Addf(at, "the filter is empty: give it names or a selector")
	}
	return f, problems
}

func compileSelector(in *metav1.LabelSelector, at fieldpath.Path, problems *problem.List) labels.Selector {
	if len(in.MatchLabels)+len(in.MatchExpressions) == 0 {
		// Kubernetes would match every XR, which is seldom what was meant.
		problems.Addf(at, "the selector is empty: give it matchLabels or matchExpressions")
		return labels.Nothing()
	}
	// Labels become sorted expressions, so that several invalid ones give the same error every time.
	ordered := &metav1.LabelSelector{MatchExpressions: slices.Clone(in.MatchExpressions)}
	for _, key := range slices.Sorted(maps.Keys(in.MatchLabels)) {
		ordered.MatchExpressions = append(ordered.MatchExpressions, metav1.LabelSelectorRequirement{
			Key: key, Operator: metav1.LabelSelectorOpIn, Values: []string{in.MatchLabels[key]},
		})
	}
	selector, err := metav1.LabelSelectorAsSelector(ordered)
	if err != nil {
		problems.Addf(at, "%v", err)
		return labels.Nothing()
	}
	return selector
}

// Matches reports whether the filter names or selects the XR.
func (f *Filter) Matches(s Subject) bool {
	if f == nil {
		return false
	}
	return f.names[s.Name] || f.names[s.Namespace+"/"+s.Name] ||
		f.names[s.ClaimName] || f.names[s.ClaimNamespace+"/"+s.ClaimName] ||
		f.selector.Matches(labels.Set(s.Labels))
}
