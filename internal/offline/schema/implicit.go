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

// untypedFields returns the schema of an object that has the named fields, each of any type.
func untypedFields(names ...string) *Schema {
	known := fields{}
	for _, name := range names {
		known[name] = nil
	}
	return object(known)
}

func objectMeta() *Schema {
	meta := untypedFields("generateName", "selfLink", "resourceVersion", "generation",
		"creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "finalizers", "managedFields")
	meta.Properties["name"], meta.Properties["namespace"], meta.Properties["uid"] = text(), text(), text()
	meta.Properties["labels"], meta.Properties["annotations"] = textMap(), textMap()
	meta.Properties["ownerReferences"] = listOf(untypedFields("apiVersion", "kind", "name", "uid", "controller", "blockOwnerDeletion"))
	return meta
}

func compositionFields() fields {
	return fields{
		"compositionRef":              untypedFields("name"),
		"compositionSelector":         labelSelector(),
		"compositionRevisionRef":      untypedFields("name"),
		"compositionRevisionSelector": labelSelector(),
		"compositionUpdatePolicy":     text(),
		"resourceRefs":                listOf(untypedFields("apiVersion", "kind", "name", "namespace")),
	}
}

// addCrossplaneFields adds the fields that Crossplane puts in every XR to an XRD's schema. A legacy XR may be on
// Crossplane 1.x, so it also gets the fields that only 1.x has.
func (s *Schema) addCrossplaneFields(legacy bool) {
	condition := untypedFields("type", "status", "reason", "message", "lastTransitionTime", "observedGeneration")
	s.add("status", fields{"conditions": listOf(condition)})
	if !legacy {
		s.add("spec", fields{"crossplane": object(compositionFields())})
		return
	}
	s.add("spec", compositionFields())
	s.add("spec", fields{
		"claimRef":                   untypedFields("apiVersion", "kind", "name", "namespace"),
		"writeConnectionSecretToRef": untypedFields("name", "namespace"),
		"publishConnectionDetailsTo": untypedFields("name", "metadata", "configRef"),
		"environmentConfigRefs":      listOf(untypedFields("apiVersion", "kind", "name")),
	})
	s.add("status", fields{"connectionDetails": untypedFields("lastPublishedTime"), "claimConditionTypes": listOf(text())})
}

func (s *Schema) add(section string, added fields) {
	if s.Properties == nil {
		s.Properties = fields{}
	}
	if s.Properties[section] == nil {
		s.Properties[section] = &Schema{Type: "object", PreserveUnknownFields: s.PreserveUnknownFields}
	}
	for _, field := range added {
		field.isImplicit = true
	}
	maps.Copy(added, s.Properties[section].Properties)
	s.Properties[section].Properties = added
}
