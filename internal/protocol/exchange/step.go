package exchange

import (
	"fmt"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A Step is one step of a pipeline.
type Step struct {
	Name string
	// Function is the name of the Function to call. From Crossplane 2.5, a step may have a Package in its place.
	Function, Package string

	Input       *structpb.Struct
	Credentials []Credential
	// Required is what the Composition declares that the step needs.
	Required *fnv1.Requirements
}

// A Credential is a Secret that a step is given, and the name that the step knows it by.
type Credential struct {
	Name   string
	Secret SecretRef
}

// A SecretRef names a Secret.
type SecretRef struct{ Namespace, Name string }

func (r SecretRef) String() string { return fmt.Sprintf("%.63s/%.253s", r.Namespace, r.Name) }

// ReadStep reads an item of a Composition's spec.pipeline.
func ReadStep(v wire.Value) Step {
	s := Step{
		Name: v.At("step").Text(), Function: v.At("functionRef", "name").Text(), Package: v.At("function").Text(),
		Required: &fnv1.Requirements{Resources: map[string]*fnv1.ResourceSelector{}, Schemas: map[string]*fnv1.SchemaSelector{}},
	}
	if input := v.At("input"); input.IsSet() {
		s.Input = input.Struct()
	}
	for c := range v.At("credentials").Items() {
		if ref := c.At("secretRef"); ref.IsSet() && !c.At("source").Is("None") {
			s.Credentials = append(s.Credentials, Credential{c.At("name").Text(), SecretRef{ref.At("namespace").Text(), ref.At("name").Text()}})
		}
	}
	for r := range v.At("requirements", "requiredResources").Items() {
		s.Required.Resources[r.At("requirementName").Text()] = readSelector(r)
	}
	for r := range v.At("requirements", "requiredSchemas").Items() {
		s.Required.Schemas[r.At("requirementName").Text()] = &fnv1.SchemaSelector{ApiVersion: r.At("apiVersion").Text(), Kind: r.At("kind").Text()}
	}
	return s
}

func readSelector(v wire.Value) *fnv1.ResourceSelector {
	selector := &fnv1.ResourceSelector{ApiVersion: v.At("apiVersion").Text(), Kind: v.At("kind").Text()}
	if namespace := v.At("namespace"); namespace.IsSet() {
		selector.Namespace = new(namespace.Text())
	}
	switch name, matchLabels := v.At("name"), v.At("matchLabels"); {
	case name.IsSet():
		selector.Match = &fnv1.ResourceSelector_MatchName{MatchName: name.Text()}
	case matchLabels.IsSet():
		labels := map[string]string{}
		for key, value := range matchLabels.Fields() {
			labels[key] = value.Text()
		}
		selector.Match = &fnv1.ResourceSelector_MatchLabels{MatchLabels: &fnv1.MatchLabels{Labels: labels}}
	}
	return selector
}
