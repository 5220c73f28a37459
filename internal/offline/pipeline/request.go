package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/mask"
	"github.com/function-versioned/function-versioned/internal/protocol/exchange"
	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// observe returns the XR and its resources. Each has its connection details, if its Secret is among the files.
func (r *run) observe() *fnv1.State {
	state := &fnv1.State{
		Composite: &fnv1.Resource{Resource: r.xr.Stored, ConnectionDetails: r.connectionDetails(r.xr.Stored)},
		Resources: make(map[string]*fnv1.Resource, len(r.xr.Resources)),
	}
	for key, d := range r.xr.Resources {
		state.Resources[key] = &fnv1.Resource{Resource: d.Object, ConnectionDetails: r.connectionDetails(d.Object)}
	}
	r.outcome.Evidence.AddObserved(state)
	return state
}

func (r *run) connectionDetails(object *structpb.Struct) map[string][]byte {
	ref := wire.Read(object).At("spec", "writeConnectionSecretToRef")
	if !ref.Exists() || (r.Fleet.Source != nil && !r.NeedsConnectionDetails(r.xr.Composition, r.DecisionsOnly)) {
		return nil
	}
	namespace := cmp.Or(ref.At("namespace").Text(), wire.Read(object).At("metadata", "namespace").Text())
	return r.secretData(namespace, ref.At("name").Text())
}

// secretData returns nil if the Secret is not among the files.
func (r *run) secretData(namespace, name string) map[string][]byte {
	secret := r.objects.Get("v1", "Secret", namespace, name)
	if secret == nil {
		return nil
	}
	data := mask.SecretData(secret.At())
	r.outcome.Evidence.AddData(data)
	return data
}

func (r *run) firstRequest(step *fleet.Step) (*fnv1.RunFunctionRequest, error) {
	req := &fnv1.RunFunctionRequest{
		Meta: &fnv1.RequestMeta{Capabilities: []fnv1.Capability{
			fnv1.Capability_CAPABILITY_CAPABILITIES,
			fnv1.Capability_CAPABILITY_REQUIRED_RESOURCES,
			fnv1.Capability_CAPABILITY_CREDENTIALS,
			fnv1.Capability_CAPABILITY_CONDITIONS,
			fnv1.Capability_CAPABILITY_REQUIRED_SCHEMAS,
		}},
		Observed:          r.observed,
		Desired:           r.outcome.Desired,
		Context:           r.outcome.Context,
		Input:             step.Input,
		Credentials:       map[string]*fnv1.Credentials{},
		RequiredResources: map[string]*fnv1.Resources{},
		RequiredSchemas:   map[string]*fnv1.Schema{},
	}
	for _, credential := range step.Credentials {
		ref := credential.SecretRef
		if ref == nil {
			continue
		}
		data := r.secretData(ref.Namespace, ref.Name)
		if data == nil {
			return nil, fmt.Errorf("its credentials, the Secret %s/%s, are not among the files", ref.Namespace, ref.Name)
		}
		source := &fnv1.Credentials_CredentialData{CredentialData: &fnv1.CredentialData{Data: data}}
		req.Credentials[credential.Name] = &fnv1.Credentials{Source: source}
	}
	for _, required := range step.Requirements.Resources {
		req.RequiredResources[required.Key] = r.fetch(required)
	}
	for _, required := range step.Requirements.Schemas {
		req.RequiredSchemas[required.Key] = r.schema(required.APIVersion, required.Kind)
	}
	return req, nil
}

// callUntilSettled calls a step until its requirements stop changing.
func (r *run) callUntilSettled(ctx context.Context, step *fleet.Step, call call) (*fnv1.RunFunctionResponse, error) {
	first, err := r.firstRequest(step)
	if err != nil {
		return nil, err
	}
	return exchange.Loop{
		Call: func(req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) { return call(ctx, req) },
		IsFinal: func(rsp *fnv1.RunFunctionResponse, previous *fnv1.Requirements) bool {
			return response.IsFatal(rsp) || proto.Equal(rsp.GetRequirements(), previous)
		},
		Fetch: func(next *fnv1.RunFunctionRequest, wanted *fnv1.Requirements) error {
			next.RequiredResources = r.fetchAll(maps.Clone(first.GetRequiredResources()), wanted.GetResources())
			//nolint:staticcheck // Functions written for Crossplane 1.x use it.
			next.ExtraResources = r.fetchAll(map[string]*fnv1.Resources{}, wanted.GetExtraResources())
			next.RequiredSchemas = maps.Clone(first.GetRequiredSchemas())
			for key, s := range wanted.GetSchemas() {
				next.RequiredSchemas[key] = r.schema(s.GetApiVersion(), s.GetKind())
			}
			return nil
		},
		Fetches: exchange.MaxFetches,
	}.Run(first)
}

func (r *run) fetchAll(into map[string]*fnv1.Resources, selectors map[string]*fnv1.ResourceSelector) map[string]*fnv1.Resources {
	for key, s := range selectors {
		into[key] = r.fetch(fleet.RequiredResource{
			Key: key, APIVersion: s.GetApiVersion(), Kind: s.GetKind(), Namespace: s.GetNamespace(),
			Name: s.GetMatchName(), MatchLabels: s.GetMatchLabels().GetLabels(),
		})
	}
	return into
}

func (r *run) fetch(want fleet.RequiredResource) *fnv1.Resources {
	if c := r.xr.Composition; c.RevisionIs(want) {
		return &fnv1.Resources{Items: []*fnv1.Resource{{Resource: c.Revision}}}
	}
	if want.Name == "" && r.options.Current == nil {
		listing := r.objects.Listing(want.APIVersion, want.Kind, want.Namespace, want.MatchLabels)
		for _, d := range listing.WithSecrets {
			r.outcome.Evidence.AddRequired(d.Object)
		}
		return listing.Resources
	}
	var documents []*manifest.Document
	if want.Name == "" {
		documents = r.objects.Listing(want.APIVersion, want.Kind, want.Namespace, want.MatchLabels).Documents
	} else if d := r.objects.Get(want.APIVersion, want.Kind, want.Namespace, want.Name); d != nil {
		documents = append(documents, d)
	} else if revision := r.xr.ImpliedRevision(want); revision != nil {
		return &fnv1.Resources{Items: []*fnv1.Resource{{Resource: revision}}}
	}
	if r.options.Current != nil {
		documents = r.options.Current(want, documents)
	}
	found := &fnv1.Resources{}
	for _, d := range documents {
		r.outcome.Evidence.AddRequired(d.Object)
		found.Items = append(found.Items, &fnv1.Resource{Resource: d.Object})
	}
	return found
}

// schema returns the schema of a kind from its XRD or CRD. Without one it is empty, as it is for a kind that a cluster lacks.
func (r *run) schema(apiVersion, kind string) *fnv1.Schema {
	if definition := r.objects.Definition(apiVersion, kind); definition != nil {
		for version := range definition.Document.At("spec", "versions").Items() {
			if definition.Group+"/"+version.At("name").Text() == apiVersion {
				return &fnv1.Schema{OpenapiV3: version.At("schema", "openAPIV3Schema").Struct()}
			}
		}
	}
	r.log.note(r.xr, fmt.Sprintf("a step gets an empty schema for %s of %s, whose XRD or CRD is not given", kind, apiVersion))
	return &fnv1.Schema{}
}
