package schema

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// The scopes of a kind.
const (
	Namespaced = "Namespaced"
	Cluster    = "Cluster"
)

// A Definition is an XRD or a CRD.
type Definition struct {
	Document    *manifest.Document
	Group, Kind string

	// Scope is Namespaced or Cluster. It is empty if a CRD does not say.
	Scope string
	// HasConversionWebhook is whether an object's fields may differ between API versions.
	HasConversionWebhook bool

	// The rest is set for an XRD only.
	Composite bool
	Legacy    bool // Its XRs keep Crossplane's fields directly under spec.
	ClaimKind string
	// Referenceable is the apiVersion that Compositions must name, or "" if the XRD marks none.
	Referenceable string

	versions map[string]*Schema
}

// Define reads an XRD or a CRD.
func Define(document *manifest.Document) (*Definition, error) {
	scope := document.At("spec", "scope").Text()
	d := &Definition{
		Document:  document,
		Group:     document.At("spec", "group").Text(),
		Kind:      document.At("spec", "names", "kind").Text(),
		Composite: document.Kind == "CompositeResourceDefinition",
		Legacy:    scope == "LegacyCluster" || (scope == "" && !strings.HasSuffix(document.APIVersion, "/v2")),
		ClaimKind: document.At("spec", "claimNames", "kind").Text(),
		versions:  map[string]*Schema{},
	}
	d.HasConversionWebhook = document.At("spec", "conversion", "strategy").Text() == "Webhook"
	if d.Scope = scope; d.Composite && d.Legacy {
		d.Scope = Cluster
	} else if d.Composite {
		d.Scope = cmp.Or(scope, Namespaced)
	}
	var versions []struct {
		Referenceable bool   `json:"referenceable"`
		Name          string `json:"name"`
		Schema        struct {
			Root *Schema `json:"openAPIV3Schema"`
		} `json:"schema"`
	}
	if err := document.Into(&versions, "spec", "versions"); err != nil {
		return nil, err
	}
	for _, version := range versions {
		if version.Referenceable {
			d.Referenceable = d.Group + "/" + version.Name
		}
		root := version.Schema.Root
		if root != nil {
			root.Embedded = true // It has apiVersion, kind and metadata, declared or not.
			if d.Composite {
				root.addCrossplaneFields(d.Legacy)
			}
		}
		d.versions[d.Group+"/"+version.Name] = root
	}
	return d, nil
}

// Schema returns the schema of an apiVersion, and whether d defines that version.
func (d *Definition) Schema(apiVersion string) (*Schema, bool) {
	s, ok := d.versions[apiVersion]
	return s, ok
}

// APIVersions returns the versions that d defines, sorted.
func (d *Definition) APIVersions() []string { return slices.Sorted(maps.Keys(d.versions)) }

// Publishes reports whether an XRD's connectionSecretKeys let a connection detail through.
func (d *Definition) Publishes(detail string) bool {
	keys := slices.Collect(d.Document.At("spec", "connectionSecretKeys").Items())
	return len(keys) == 0 || slices.ContainsFunc(keys, func(key wire.Value) bool { return key.Is(detail) })
}

// Check returns what the API server would refuse in an object that is applied. It changes the object.
func (d *Definition) Check(object map[string]any) problem.List {
	apiVersion, _ := object["apiVersion"].(string)
	s, hasVersion := d.Schema(apiVersion)
	if !hasVersion {
		return problem.List{{Message: "there is no version " + apiVersion}}
	}
	delete(object, "status") // An apply does not set that.
	s.ApplyDefaults(object)
	return s.CheckAll(object)
}

// CheckAll returns the problems of both Validate and CheckObject.
func (s *Schema) CheckAll(object map[string]any) problem.List {
	refusals := s.Validate(object, nil)
	// A value of the wrong type is reported once, and not again for each of its fields.
	unknown := slices.DeleteFunc(s.CheckObject(object), func(p problem.Problem) bool {
		return slices.ContainsFunc(refusals, func(r problem.Problem) bool { return r.Kind == WrongType && r.Path.MayOverlap(p.Path) })
	})
	return append(refusals, unknown...)
}
