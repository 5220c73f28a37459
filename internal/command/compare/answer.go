// Package compare finds the differences between two results of an XR's pipeline, or between a result and the live objects.
// It first turns each result into an Answer, which has no secrets and none of our own annotations and conditions.
package compare

import (
	"maps"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/base/flow"
	"github.com/function-versioned/function-versioned/internal/decision/health"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/offline/mask"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// An Answer is the outcome of a pipeline. Snapshots store it, so a change to
// its JSON form is a new snapshot format.
type Answer struct {
	Composite  Resource            `json:"composite,omitzero"`
	Resources  map[string]Resource `json:"resources,omitempty"`
	Conditions map[string]any      `json:"conditions,omitempty"`

	// Crossplane does not write these to any object.
	Context map[string]any `json:"context,omitempty"`
	Results []any          `json:"results,omitempty"`
	TTL     string         `json:"ttl,omitempty"`

	// MaskedWith is nil for an answer that was read from a snapshot.
	MaskedWith *mask.Secrets `json:"-"`
}

// A Resource is a desired resource.
type Resource struct {
	Object            map[string]any `json:"resource,omitempty"`
	Ready             *bool          `json:"ready,omitempty"`
	ConnectionDetails map[string]any `json:"connectionDetails,omitempty"`
}

// Of returns the answer of each of one XR's outcomes. A value that is secret in one is masked in all of them. Otherwise it
// would look like a difference, and be shown.
func Of(outcomes ...*pipeline.Outcome) []*Answer {
	secrets := outcomes[0].Secrets
	if len(outcomes) > 1 {
		for _, outcome := range outcomes[1:] {
			outcomes[0].Evidence.Add(outcome.Evidence)
		}
		secrets = outcomes[0].Evidence.Secrets()
	}
	answers := make([]*Answer, len(outcomes))
	for i, outcome := range outcomes {
		answers[i] = newAnswer(outcome).masked(secrets)
	}
	return answers
}

func newAnswer(outcome *pipeline.Outcome) *Answer {
	a := &Answer{
		Composite:  newResource(outcome.Desired.GetComposite()),
		Resources:  map[string]Resource{},
		Conditions: map[string]any{},
		Context:    decode(outcome.Context),
		TTL:        outcome.TTL.String(),
	}
	for key, resource := range outcome.Desired.GetResources() {
		a.Resources[key] = newResource(resource)
	}
	for _, c := range outcome.Conditions {
		if c.GetType() != record.ReasonCondition && !record.IsConditionType(c.GetType()) && !health.IsConditionType(c.GetType()) {
			a.Conditions[c.GetType()] = map[string]any{"status": pipeline.ConditionStatus(c), "reason": c.GetReason(), "message": c.GetMessage()}
		}
	}
	// Messages are left out, as even a frozen version may reword them.
	for _, result := range outcome.Results {
		a.Results = append(a.Results, strings.TrimSpace(result.Severity+" "+result.Reason))
	}
	return a
}

func newResource(desired *fnv1.Resource) Resource {
	r := Resource{Object: decode(desired.GetResource()), ConnectionDetails: map[string]any{}}
	RemoveOurAnnotations(r.Object)
	if desired.GetReady() != fnv1.Ready_READY_UNSPECIFIED {
		r.Ready = new(desired.GetReady() == fnv1.Ready_READY_TRUE)
	}
	for name, value := range desired.GetConnectionDetails() {
		r.ConnectionDetails[name] = value
	}
	return r
}

func decode(s *structpb.Struct) map[string]any {
	object, _ := wire.Read(s).Decode().(map[string]any)
	return object
}

// masked returns a copy of the answer with digests in place of its secrets. What is masked already stays as it is.
func (a *Answer) masked(secrets *mask.Secrets) *Answer {
	masked := &Answer{
		Composite:  a.Composite.masked(secrets, flow.Composite()),
		Resources:  make(map[string]Resource, len(a.Resources)),
		Conditions: make(map[string]any, len(a.Conditions)),
		Context:    secrets.Object(a.Context, flow.Context()),
		Results:    a.Results,
		TTL:        a.TTL,
		MaskedWith: secrets,
	}
	for key, resource := range a.Resources {
		masked.Resources[secrets.Key(key)] = resource.masked(secrets, secrets.Resource(key))
	}
	for conditionType, condition := range a.Conditions {
		fields, _ := condition.(map[string]any)
		if message, ok := fields["message"].(string); ok {
			fields = maps.Clone(fields)
			fields["message"], condition = secrets.Message(message), fields
		}
		masked.Conditions[conditionType] = condition
	}
	return masked
}

func (r Resource) masked(secrets *mask.Secrets, at flow.Location) Resource {
	masked := Resource{Object: secrets.Object(r.Object, at), Ready: r.Ready, ConnectionDetails: map[string]any{}}
	for name, value := range r.ConnectionDetails {
		masked.ConnectionDetails[secrets.Key(name)] = secrets.Digest(value)
	}
	return masked
}

// RemoveOurAnnotations also removes the maps that may be there only to hold them.
func RemoveOurAnnotations(object map[string]any) {
	metadata, _ := object["metadata"].(map[string]any)
	annotations, _ := metadata["annotations"].(map[string]any)
	maps.DeleteFunc(annotations, func(key string, _ any) bool {
		// A Composition may set these two on a nested XR, so they are the user's and not ours.
		return strings.HasPrefix(key, annotation.Prefix) && key != annotation.Pin && key != annotation.AllowDeletions
	})
	if len(annotations) == 0 {
		delete(metadata, "annotations")
	}
	labels, _ := metadata["labels"].(map[string]any)
	if _, isMarked := labels[annotation.Regressed]; isMarked {
		if delete(labels, annotation.Regressed); len(labels) == 0 {
			delete(metadata, "labels")
		}
	}
	if len(metadata) == 0 {
		delete(object, "metadata")
	}
}

// Applied returns the part of the answer that Crossplane writes to the cluster.
func (a *Answer) Applied() *Answer {
	applied := &Answer{Composite: a.Composite, Resources: a.Resources, Conditions: a.Conditions, MaskedWith: a.MaskedWith}
	applied.Composite.Object = nil
	if status, ok := a.Composite.Object["status"]; ok {
		applied.Composite.Object = map[string]any{"status": status}
	}
	return applied
}
