package fleet

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

// A Selection narrows a command to some XRs. The zero value selects all.
type Selection struct {
	// Namespace is that of the XR, or of its claim.
	Namespace string
	// Labels is nil, or a selector on the XR's labels.
	Labels labels.Selector
	// Names are NAME, NAMESPACE/NAME or KIND/NAME. Each may name an XR or its claim.
	Names []string
	// Composition is the name of the XR's Composition.
	Composition string
}

// IsAll reports whether s narrows nothing.
func (s Selection) IsAll() bool {
	return s.Namespace == "" && s.Labels == nil && len(s.Names) == 0 && s.Composition == ""
}

// Matches reports whether s selects an XR. An XR that refers to no Composition yet may still get s.Composition, so it matches.
func (s Selection) Matches(xr *manifest.Document) bool {
	own := labels.Set{}
	for key, value := range xr.At("metadata", "labels").Fields() {
		own[key] = value.Text()
	}
	composition := (&XR{Document: xr}).setting("compositionRef", "name").Text()
	return (s.Namespace == "" || s.Namespace == xr.Namespace || s.Namespace == xr.At("spec", "claimRef", "namespace").Text()) &&
		(s.Labels == nil || s.Labels.Matches(own)) &&
		(len(s.Names) == 0 || slices.ContainsFunc(s.Names, func(name string) bool { return HasName(xr, name) })) &&
		(s.Composition == "" || composition == "" || s.Composition == composition)
}

// HasName reports whether name is one of the ways to name an XR in a Selection.
func HasName(xr *manifest.Document, name string) bool {
	is := func(kind, namespace, own string) bool {
		prefix, rest, hasPrefix := strings.Cut(name, "/")
		return own != "" && (name == own || hasPrefix && rest == own && (prefix == namespace || strings.EqualFold(prefix, kind)))
	}
	claim := xr.At("spec", "claimRef")
	return is(xr.Kind, xr.Namespace, xr.Name) || is(claim.At("kind").Text(), claim.At("namespace").Text(), claim.At("name").Text())
}

// Select keeps only the selected XRs in f.XRs. A function can still require the others, as a gate does its canaries.
func (f *Fleet) Select(s Selection) {
	if s.IsAll() {
		return
	}
	f.selection, f.XRs = s, slices.DeleteFunc(slices.Clone(f.XRs), s.leavesOut)
}

func (s Selection) leavesOut(x *XR) bool {
	return !s.Matches(x.Document) || s.Composition != "" && x.Composition != nil && x.Composition.CompositionName() != s.Composition
}
