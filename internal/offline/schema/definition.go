package schema

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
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
