package versiontest

import (
	"fmt"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
)

// Workload returns a request for benchmarks: every resource exists, is about 5 kB as a provider leaves it, and has ten
// patches. BringToRest completes it.
func Workload(resources int) *fnv1.RunFunctionRequest {
	c := Case{
		XR: object{"spec": object{"size": "large", "region": "eu", "weeks": 2, "tags": object{"team": "blue", "stage": "prod"}}},
		Environment: object{
			"apiVersion": "internal.crossplane.io/v1alpha1", "kind": "Environment", "network": object{"id": "net-1", "groups": list{"a", "b"}},
		},
		Observed: map[string]map[string]any{},
		Details:  map[string]string{"password": "example"},
	}
	templates := make(list, resources)
	for i := range templates {
		name := fmt.Sprint("db-", i)
		templates[i], c.Observed[name] = workloadTemplate(name), workloadResource()
	}
	c.Input = object{"apiVersion": "pt.fn.crossplane.io/v1beta1", "kind": "Resources", "resources": templates}
	return c.Request()
}

func workloadTemplate(name string) object {
	patch := func(kind, from, to string, transforms ...any) object {
		return object{"type": kind + "FieldPath", "fromFieldPath": from, "toFieldPath": to, "transforms": transforms}
	}
	merged := patch("FromComposite", "spec.tags", "spec.forProvider.tags")
	merged["policy"] = object{"toFieldPath": "MergeObjects"}
	return object{
		"name": name,
		"base": typed(object{"spec": object{"forProvider": object{
			"engine": "postgres", "public": false,
			"tags": object{"managed": "yes"},
		}}}, "Thing", ""),
		"patches": list{
			merged,
			patch("FromComposite", "spec.size", "spec.forProvider.class", object{"type": "map", "map": object{"small": "s.1", "large": "l.8"}}),
			patch("FromComposite", "spec.region", "spec.forProvider.region"),
			patch("FromComposite", "spec.region", "spec.forProvider.zone", stringTransform("Regexp", "regexp", object{"match": "^[a-z]+"})),
			patch("FromComposite", "spec.weeks", "spec.forProvider.backup.days",
				object{"type": "math", "math": object{"type": "Multiply", "multiply": 7}}),
			patch("FromComposite", "metadata.name", "spec.secretRef.name", stringTransform("Format", "fmt", "%s-"+name)),
			patch("FromComposite", "spec.tags.team", "metadata.labels[example.org/team]"),
			patch("FromEnvironment", "network.id", "spec.forProvider.network"),
			patch("FromEnvironment", "network.groups", "spec.forProvider.groups"),
			patch("ToComposite", "status.atProvider.field1", "status.hosts["+name+"]"),
		},
		"connectionDetails": list{object{"name": name, "type": "FromConnectionSecretKey", "fromConnectionSecretKey": "password"}},
	}
}

func workloadResource() object {
	fields, owned := object{}, object{}
	for i := range 40 {
		fields[fmt.Sprint("field", i)], owned[fmt.Sprint("f:field", i)] = "a value of ordinary length", object{}
	}
	manager := object{"manager": "provider", "fieldsV1": object{"f:spec": owned}}
	ready := object{"type": "Ready", "status": "True", "reason": "Available", "lastTransitionTime": "2026-03-04T05:06:07Z"}
	return object{
		"metadata": object{"managedFields": list{manager, manager}},
		"spec":     object{"forProvider": fields},
		"status":   object{"atProvider": fields, "conditions": list{ready}},
	}
}
