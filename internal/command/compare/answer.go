// Package compare puts what a pipeline made of an XR in a form that can be
// compared and stored: without secrets, and without our own bookkeeping.
package compare

import (
	"maps"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
	"github.com/function-versioned/function-versioned/internal/offline/envconfig"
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

	// These reach no object in the cluster.
	Context map[string]any `json:"context,omitempty"`
	Results []any          `json:"results,omitempty"`
	TTL     string         `json:"ttl,omitempty"`
}

// A Resource is a desired resource.
type Resource struct {
	Object            map[string]any `json:"resource,omitempty"`
	Ready             *bool          `json:"ready,omitempty"`
	ConnectionDetails map[string]any `json:"connectionDetails,omitempty"`
}

// Of returns the answers in some outcomes of one XR. What is secret in one is
// masked in all, or it would look like a difference and be shown.
func Of(outcomes ...*pipeline.Outcome) []*Answer {
	secrets := outcomes[0].Secrets
	for _, outcome := range outcomes[1:] {
		secrets.AddSet(outcome.Secrets)
	}
	answers := make([]*Answer, len(outcomes))
	for i, outcome := range outcomes {
		answers[i] = newAnswer(outcome, secrets)
		for _, traced := range outcomes {
			answers[i].maskPatched(traced.Reports, secrets)
		}
	}
	return answers
}

func newAnswer(outcome *pipeline.Outcome, secrets *mask.Set) *Answer {
	a := &Answer{
		Composite:  newResource(outcome.Desired.GetComposite(), secrets),
		Resources:  map[string]Resource{},
		Conditions: map[string]any{},
		Context:    masked(outcome.Context, secrets),
		TTL:        outcome.TTL.String(),
	}
	for key, resource := range outcome.Desired.GetResources() {
		a.Resources[key] = newResource(resource, secrets)
	}
	for _, c := range outcome.Conditions {
		if c.GetType() != "LogicVersion" {
			a.Conditions[c.GetType()] = map[string]any{"status": pipeline.ConditionStatus(c), "reason": c.GetReason(), "message": secrets.Message(c.GetMessage())}
		}
	}
	// Messages are left out, as even a frozen version may reword them.
	for _, result := range outcome.Results {
		a.Results = append(a.Results, strings.TrimSpace(result.Severity+" "+result.Reason))
	}
	return a
}

func newResource(desired *fnv1.Resource, secrets *mask.Set) Resource {
	r := Resource{Object: masked(desired.GetResource(), secrets), ConnectionDetails: map[string]any{}}
	removeOurAnnotations(r.Object)
	if desired.GetReady() != fnv1.Ready_READY_UNSPECIFIED {
		r.Ready = new(desired.GetReady() == fnv1.Ready_READY_TRUE)
	}
	for name, value := range desired.GetConnectionDetails() {
		r.ConnectionDetails[name] = secrets.All(value)
	}
	return r
}

func masked(s *structpb.Struct, secrets *mask.Set) map[string]any {
	object, _ := secrets.Secrets(wire.Read(s).Decode()).(map[string]any)
	return object
}

// removeOurAnnotations also removes the maps that may be there only to hold them.
func removeOurAnnotations(object map[string]any) {
	metadata, _ := object["metadata"].(map[string]any)
	annotations, _ := metadata["annotations"].(map[string]any)
	maps.DeleteFunc(annotations, func(key string, _ any) bool {
		// These two are a user's word to a nested XR.
		return strings.HasPrefix(key, annotation.Prefix) && key != annotation.Pin && key != annotation.AllowDeletions
	})
	if len(annotations) == 0 {
		delete(metadata, "annotations")
	}
	if len(metadata) == 0 {
		delete(object, "metadata")
	}
}

// maskPatched masks the fields that patches filled from Secrets. A transform may
// have made such a value unlike any known secret.
func (a *Answer) maskPatched(probes []pipeline.StepReport, secrets *mask.Set) {
	for _, probe := range probes {
		for _, event := range probe.Patches {
			if !event.Secret || event.Outcome != patchtrace.Wrote {
				continue
			}
			object, paths := a.patched(event), fieldpath.Rules{}
			if value, err := paths.Get(object, event.Field); err == nil {
				_ = paths.Set(object, event.Field, secrets.All(value), &limit.Budget{}) // What can be read can be set.
			}
		}
	}
}

func (a *Answer) patched(event patchtrace.Event) map[string]any {
	switch event.Target {
	case patchtrace.Composite:
		return a.Composite.Object
	case patchtrace.Environment:
		environment, _ := a.Context[envconfig.ContextKey].(map[string]any)
		return environment
	default:
		return a.Resources[event.Resource].Object
	}
}

// Applied returns the part of the answer that Crossplane writes to the cluster.
func (a *Answer) Applied() *Answer {
	applied := &Answer{Composite: a.Composite, Resources: a.Resources, Conditions: a.Conditions}
	applied.Composite.Object = nil
	if status, ok := a.Composite.Object["status"]; ok {
		applied.Composite.Object = map[string]any{"status": status}
	}
	return applied
}
