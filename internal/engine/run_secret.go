package engine

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

const connectionSecretType = "connection.crossplane.io/v1alpha1"

// composeSecret composes the connection Secret of a Crossplane v2 XR. For a
// legacy XR, Crossplane writes one itself.
func (r *run) composeSecret() error {
	if len(r.details) == 0 && !r.rules.KeepsSecret || !r.xr.At("spec", "crossplane").Exists() {
		return nil
	}
	key := r.secretKey()
	if keeps := r.rules.KeepsSecret && r.keepObservedSecret(key); !keeps && len(r.details) == 0 {
		return nil
	}
	if r.rules.ChecksSecret && r.composed[key] != nil {
		return fmt.Errorf("template %q has the name that the connection Secret needs: rename it", r.index.Name(key))
	}
	metadata, err := r.secretMetadata()
	if err != nil {
		return err
	}
	data := make(map[string]any, len(r.details))
	for name, b := range r.details {
		data[name] = base64.StdEncoding.EncodeToString(b)
	}
	secret := map[string]any{"apiVersion": "v1", "kind": "Secret", "type": connectionSecretType, "data": data}
	if len(metadata) > 0 {
		secret["metadata"] = metadata
	}
	r.composed[key] = &resource{doc: &document{object: secret}, ready: fnv1.Ready_READY_TRUE}
	return nil
}

// keepObservedSecret gives each connection detail whose source is missing the value that it has in the existing Secret. It
// reports whether that Secret would be deleted unless this step composes it.
func (r *run) keepObservedSecret(key string) bool {
	observed := wire.Read(r.req.GetObserved().GetResources()[key].GetResource())
	isOurs := observed.At("kind").Text() == "Secret" && observed.At("type").Text() == connectionSecretType
	if !isOurs || observed.IsBeingDeleted() || r.composed[key] != nil {
		return false
	}
	data := observed.At("data")
	for _, target := range r.targets {
		for i := range target.details {
			name := target.bindText(target.details[i].name)
			if _, found := r.details[name]; found || data.At(name).Kind() != wire.String {
				continue
			}
			if b, err := base64.StdEncoding.DecodeString(data.At(name).Text()); err == nil {
				r.details[name] = b
			}
		}
	}
	return r.req.GetDesired().GetResources()[key] == nil
}

func (c *call) secretKey() string { return c.xr.At("metadata", "name").Text() + "-connection-secret" }

// secretMetadata returns the Secret's name and namespace. It leaves out one that is empty.
func (r *run) secretMetadata() (map[string]any, error) {
	name, namespace := r.secretBeforePatches()
	metadata := map[string]any{"name": name, "namespace": namespace}

	// The reference has a kind only because write requires every document to have one.
	reference := map[string]any{"apiVersion": "v1", "kind": "SecretReference", "name": name, "namespace": namespace}
	target := &patchTarget{doc: &document{object: reference}}
	for _, p := range r.secret.patches {
		err := r.apply(target, p, unstated)
		if err == nil && r.rules.ChecksSecret {
			err = checkSecretReference(target.doc.object)
		}
		if err != nil && !r.rules.toleratesSecretError(p, err) {
			return nil, r.patchError(target, p, err)
		}
	}
	for key := range metadata {
		if patched, ok := target.doc.object[key].(string); ok {
			metadata[key] = patched
		}
		if metadata[key] == "" {
			delete(metadata, key)
		}
	}
	return metadata, nil
}

// secretBeforePatches uses the XR's writeConnectionSecretToRef, or else the input's, or else the default.
func (r *run) secretBeforePatches() (name, namespace string) {
	ref := r.xr.At("spec", "writeConnectionSecretToRef")
	switch {
	case ref.Kind() == wire.Null,
		ref.Kind() == wire.Object && ref.At("name").IsUnsetOr(wire.String) && ref.At("namespace").IsUnsetOr(wire.String):
		return ref.At("name").Text(), ref.At("namespace").Text()
	case r.secret.name != "" || r.secret.namespace != "":
		return r.secret.name, r.secret.namespace
	}
	return r.xr.At("metadata", "name").Text() + "-connection", r.xr.At("metadata", "namespace").Text()
}

func checkSecretReference(ref map[string]any) error {
	for _, key := range slices.Sorted(maps.Keys(ref)) {
		if !slices.Contains([]string{"apiVersion", "kind", "name", "namespace"}, key) {
			return fmt.Errorf("it writes %s, but the Secret's reference has only name and namespace", key)
		}
		if _, ok := ref[key].(string); !ok {
			return fmt.Errorf("it makes %s %s, not a string", key, value.TypeName(ref[key]))
		}
	}
	return nil
}

// toleratesSecretError reports whether the Secret is still composed after one of its patches has failed.
func (r *Rules) toleratesSecretError(p *patch, err error) bool {
	if r.ChecksSecret {
		return isMissing(err) && p.sourcePolicy == optional
	}
	return r.ignoresFailure(p) && !limit.Exceeded(err)
}
