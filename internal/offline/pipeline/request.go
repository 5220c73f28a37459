package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"

	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/mask"
	"github.com/function-versioned/function-versioned/internal/protocol/exchange"
	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// observe returns the XR and its resources, with the connection details of
// those whose Secrets are among the files.
func (r *run) observe() *fnv1.State {
	state := &fnv1.State{
		Composite: &fnv1.Resource{Resource: r.xr.Stored, ConnectionDetails: r.connectionDetails(r.xr.Document)},
		Resources: make(map[string]*fnv1.Resource, len(r.xr.Resources)),
	}
	for key, d := range r.xr.Resources {
		state.Resources[key] = &fnv1.Resource{Resource: d.Object, ConnectionDetails: r.connectionDetails(d)}
	}
	r.outcome.Evidence.AddObserved(state)
	return state
}

func (r *run) connectionDetails(d *manifest.Document) map[string][]byte {
	ref := d.At("spec", "writeConnectionSecretToRef")
	if r.Fleet.Source != nil && !r.NeedsConnectionDetails(r.xr.Composition, r.DecisionsOnly) {
		return nil
	}
	return r.secretData(cmp.Or(ref.At("namespace").Text(), d.Namespace), ref.At("name").Text())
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
		req.Credentials[credential.Name] = &fnv1.Credentials{Source: &fnv1.Credentials_CredentialData{CredentialData: &fnv1.CredentialData{Data: data}}}
	}
	for _, required := range step.Requirements.Resources {
		req.RequiredResources[required.Key] = r.fetch(required)
	}
	return req, nil
}

// settle calls a step until its requirements stop changing.
func (r *run) settle(ctx context.Context, step *fleet.Step, call call) (*fnv1.RunFunctionResponse, error) {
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
			next.RequiredSchemas = r.schemas(wanted.GetSchemas())
			return nil
		},
		Fetches: exchange.MaxFetches,
	}.Run(first)
}

func (r *run) fetchAll(into map[string]*fnv1.Resources, selectors map[string]*fnv1.ResourceSelector) map[string]*fnv1.Resources {
	for key, s := range selectors {
		into[key] = r.fetch(fleet.RequiredResource{
			APIVersion: s.GetApiVersion(), Kind: s.GetKind(), Namespace: s.GetNamespace(),
			Name: s.GetMatchName(), MatchLabels: s.GetMatchLabels().GetLabels(),
		})
	}
	return into
}

func (r *run) fetch(want fleet.RequiredResource) *fnv1.Resources {
	if c := r.xr.Composition; c.RevisionIs(want) {
		return &fnv1.Resources{Items: []*fnv1.Resource{{Resource: c.Revision}}}
	}
	var documents []*manifest.Document
	if want.Name == "" {
		documents = r.objects.List(want.APIVersion, want.Kind, want.Namespace, want.MatchLabels)
	} else if d := r.objects.Get(want.APIVersion, want.Kind, want.Namespace, want.Name); d != nil {
		documents = append(documents, d)
	}
	found := &fnv1.Resources{}
	for _, d := range documents {
		r.outcome.Evidence.AddRequired(d.Object)
		found.Items = append(found.Items, &fnv1.Resource{Resource: d.Object})
	}
	return found
}

// schemas answers from XRDs and CRDs. A kind that has neither gets an empty answer.
func (r *run) schemas(selectors map[string]*fnv1.SchemaSelector) map[string]*fnv1.Schema {
	schemas := make(map[string]*fnv1.Schema, len(selectors))
	for key, s := range selectors {
		schemas[key] = &fnv1.Schema{}
		definition := r.Fleet.Definition(s.GetApiVersion(), s.GetKind())
		if definition == nil {
			continue
		}
		for version := range definition.Document.At("spec", "versions").Items() {
			root, ok := version.At("schema", "openAPIV3Schema").Decode().(map[string]any)
			if ok && definition.Group+"/"+version.At("name").Text() == s.GetApiVersion() {
				schemas[key].OpenapiV3, _ = wire.Pack(root) // It has just been unpacked.
			}
		}
	}
	return schemas
}
