package schema

import "maps"

// These are the fields that Kubernetes and Crossplane add to what a definition
// declares.

type fields = map[string]*Schema

func text() *Schema               { return &Schema{Type: "string"} }
func object(known fields) *Schema { return &Schema{Type: "object", Properties: known} }
func listOf(item *Schema) *Schema { return &Schema{Type: "array", Items: item} }
func labelSelector() *Schema      { return object(fields{"matchLabels": textMap()}) }
func textMap() *Schema {
	return &Schema{Type: "object", Additional: additional{allowed: true, schema: text()}}
}

// leaves returns an object of the named fields, of which nothing more is known.
func leaves(names ...string) *Schema {
	known := fields{}
	for _, name := range names {
		known[name] = nil
	}
	return object(known)
}

func objectMeta() *Schema {
	meta := leaves("name", "generateName", "namespace", "selfLink", "uid", "resourceVersion", "generation",
		"creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "finalizers", "managedFields")
	meta.Properties["labels"], meta.Properties["annotations"] = textMap(), textMap()
	meta.Properties["ownerReferences"] = listOf(leaves("apiVersion", "kind", "name", "uid", "controller", "blockOwnerDeletion"))
	return meta
}

func compositionChoice() fields {
	return fields{
		"compositionRef":              leaves("name"),
		"compositionSelector":         labelSelector(),
		"compositionRevisionRef":      leaves("name"),
		"compositionRevisionSelector": labelSelector(),
		"compositionUpdatePolicy":     text(),
		"resourceRefs":                listOf(leaves("apiVersion", "kind", "name", "namespace")),
	}
}

// addCrossplaneFields makes an XRD's schema that of its XRs. A legacy XR may
// live on Crossplane 1.x, so it has the fields of that too.
func (s *Schema) addCrossplaneFields(legacy bool) {
	s.add("status", fields{"conditions": listOf(leaves("type", "status", "reason", "message", "lastTransitionTime", "observedGeneration"))})
	if !legacy {
		s.add("spec", fields{"crossplane": object(compositionChoice())})
		return
	}
	s.add("spec", compositionChoice())
	s.add("spec", fields{
		"claimRef":                   leaves("apiVersion", "kind", "name", "namespace"),
		"writeConnectionSecretToRef": leaves("name", "namespace"),
		"publishConnectionDetailsTo": leaves("name", "metadata", "configRef"),
		"environmentConfigRefs":      listOf(leaves("apiVersion", "kind", "name")),
	})
	s.add("status", fields{"connectionDetails": leaves("lastPublishedTime"), "claimConditionTypes": listOf(text())})
}

func (s *Schema) add(section string, added fields) {
	if s.Properties == nil {
		s.Properties = fields{}
	}
	if s.Properties[section] == nil {
		s.Properties[section] = &Schema{Type: "object", Preserves: s.Preserves}
	}
	maps.Copy(added, s.Properties[section].Properties)
	s.Properties[section].Properties = added
}
