package fakeapi

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// patch takes a merge patch of labels and annotations, or a server-side apply of annotations.
func patch(r *http.Request, object *unstructured.Unstructured) (int, any) {
	var body struct {
		Metadata struct {
			Labels      map[string]*string `json:"labels"`
			Annotations map[string]*string `json:"annotations"`
		} `json:"metadata"`
	}
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		return http.StatusBadRequest, nil
	}
	if r.Header.Get("Content-Type") == string(types.ApplyPatchType) {
		return apply(object, r.FormValue("fieldManager"), merge(nil, body.Metadata.Annotations))
	}
	object.SetLabels(merge(object.GetLabels(), body.Metadata.Labels))
	object.SetAnnotations(merge(object.GetAnnotations(), body.Metadata.Annotations))
	return http.StatusOK, object.Object
}

func merge(present map[string]string, changes map[string]*string) map[string]string {
	merged := map[string]string{}
	maps.Copy(merged, present)
	for key, value := range changes {
		if delete(merged, key); value != nil {
			merged[key] = *value
		}
	}
	return merged
}

// ownedFields is the part of a managedFields entry that lists annotations.
type ownedFields struct {
	Metadata struct {
		Annotations map[string]struct{} `json:"f:annotations"`
	} `json:"f:metadata"`
}

// apply replaces the annotations that manager owns. Any other annotation belongs to someone else.
func apply(object *unstructured.Unstructured, manager string, wanted map[string]string) (int, any) {
	annotations := map[string]string{}
	maps.Copy(annotations, object.GetAnnotations())
	entries := slices.DeleteFunc(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		var owned ownedFields
		if entry.Manager == manager && json.Unmarshal(entry.FieldsV1.Raw, &owned) == nil {
			for key := range owned.Metadata.Annotations {
				delete(annotations, key[len("f:"):])
			}
		}
		return entry.Manager == manager
	})
	var owned ownedFields
	owned.Metadata.Annotations = map[string]struct{}{}
	for key, value := range wanted {
		if other, isSet := annotations[key]; isSet && other != value {
			causes := []metav1.StatusCause{{Type: metav1.CauseTypeFieldManagerConflict}}
			return http.StatusConflict, failure(http.StatusConflict, &metav1.StatusDetails{Causes: causes})
		}
		annotations[key], owned.Metadata.Annotations["f:"+key] = value, struct{}{}
	}
	raw, _ := json.Marshal(owned) // Maps with string keys always encode.
	object.SetAnnotations(annotations)
	object.SetManagedFields(append(entries, metav1.ManagedFieldsEntry{Manager: manager, FieldsV1: &metav1.FieldsV1{Raw: raw}}))
	return http.StatusOK, object.Object
}
