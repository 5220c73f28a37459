package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
)

// FieldManager is the name under which the API server records our writes. It is how a pin that abort set is told from one that
// a person set, so it is stored data, and is the same whatever the program is called.
const FieldManager = "function-versioned"

// ErrForeignPin says that someone else has pinned an XR since it was read.
var ErrForeignPin = errors.New("someone else has just pinned it")

// SetLabel sets a label of an object. If value is nil it removes the label, whoever set it.
func (c *Client) SetLabel(ctx context.Context, d *manifest.Document, key string, value *string) error {
	return c.patch(ctx, d, types.MergePatchType, map[string]any{"metadata": map[string]any{"labels": map[string]*string{key: value}}})
}

// SetAnnotation is like SetLabel, for an annotation.
func (c *Client) SetAnnotation(ctx context.Context, d *manifest.Document, key string, value *string) error {
	return c.patch(ctx, d, types.MergePatchType, map[string]any{"metadata": map[string]any{"annotations": map[string]*string{key: value}}})
}

// Pin pins an XR, or with "" removes our pin. It uses server-side apply without force, so the API server itself refuses to
// change a pin that someone else set.
//
// The pin goes on the XR even if that has a claim. Crossplane keeps an XR's own annotations when it copies the claim's, and the
// claim is its owner's to write, often through GitOps.
func (c *Client) Pin(ctx context.Context, xr *manifest.Document, pin string) error {
	// With the UID, the apply can neither create an XR that has just been deleted, nor pin its successor.
	metadata := map[string]any{"name": xr.Name, "uid": xr.At("metadata", "uid").Text()}
	if pin != "" {
		metadata["annotations"] = map[string]string{annotation.Pin: pin}
	}
	err := c.patch(ctx, xr, types.ApplyPatchType, map[string]any{"apiVersion": xr.APIVersion, "kind": xr.Kind, "metadata": metadata})
	if apierrors.HasStatusCause(err, metav1.CauseTypeFieldManagerConflict) {
		return ErrForeignPin
	}
	return err
}

// HasOurPin reports whether an XR has a pin that only Pin has set.
func HasOurPin(xr *manifest.Document) bool {
	ours := false
	for entry := range xr.At("metadata", "managedFields").Items() {
		if entry.At("fieldsV1", "f:metadata", "f:annotations", "f:"+annotation.Pin).Exists() {
			if entry.At("manager").Text() != FieldManager {
				return false
			}
			ours = true
		}
	}
	return ours
}

func (c *Client) patch(ctx context.Context, d *manifest.Document, how types.PatchType, patch map[string]any) error {
	res, err := c.resource(ctx, d.APIVersion, d.Kind)
	if err != nil {
		return err
	}
	body, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	_, err = c.dynamic.Resource(res.GroupVersionResource).Namespace(d.Namespace).
		Patch(ctx, d.Name, how, body, metav1.PatchOptions{FieldManager: FieldManager})
	if err != nil {
		// Admission policies also answer Forbidden, so the server's own words are kept.
		return fmt.Errorf("cannot patch %s: %w", res.GroupResource(), err)
	}
	return nil
}
