package pipeline

import (
	"cmp"
	"fmt"
	"maps"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/mask"
	"github.com/function-versioned/function-versioned/internal/protocol/exchange"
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

func requestMeta() *fnv1.RequestMeta {
	return &fnv1.RequestMeta{Capabilities: []fnv1.Capability{
		fnv1.Capability_CAPABILITY_CAPABILITIES,
		fnv1.Capability_CAPABILITY_REQUIRED_RESOURCES,
		fnv1.Capability_CAPABILITY_CREDENTIALS,
		fnv1.Capability_CAPABILITY_CONDITIONS,
		fnv1.Capability_CAPABILITY_REQUIRED_SCHEMAS,
	}}
}

func (r *run) credential(ref exchange.SecretRef) (map[string][]byte, error) {
	data := r.secretData(ref.Namespace, ref.Name)
	if data == nil {
		return nil, fmt.Errorf("its credentials, the Secret %s, are not among the files", ref)
	}
	return data, nil
}

// fetchRequired adds what a step requires to its next request.
func (r *run) fetchRequired(next *fnv1.RunFunctionRequest, wanted *fnv1.Requirements) error {
	next.RequiredResources = r.fetchAll(next.GetRequiredResources(), wanted.GetResources())
	//nolint:staticcheck // Functions written for Crossplane 1.x use it.
	next.ExtraResources = r.fetchAll(nil, wanted.GetExtraResources())
	schemas := map[string]*fnv1.Schema{}
	maps.Copy(schemas, next.GetRequiredSchemas())
	for key, s := range wanted.GetSchemas() {
		schemas[key] = r.schema(s.GetApiVersion(), s.GetKind())
	}
	next.RequiredSchemas = schemas
	return nil
}

// fetchAll returns what a request has, and what the selectors find.
func (r *run) fetchAll(has map[string]*fnv1.Resources, selectors map[string]*fnv1.ResourceSelector) map[string]*fnv1.Resources {
	into := map[string]*fnv1.Resources{}
	maps.Copy(into, has)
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
