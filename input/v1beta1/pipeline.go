package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// KindPipeline is the kind of the input that rolls out a whole pipeline.
const KindPipeline = "Pipeline"

// Pipeline is the input of a last step that rolls out all the steps before it.
// It is never installed as a custom resource: its CRD only describes the schema.
//
// +kubebuilder:object:root=true
// +kubebuilder:storageversion
// +kubebuilder:resource:categories=crossplane
type Pipeline struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Rollout moves each XR to the edited steps at its own time. It cannot have
	// from, or edits: false.
	Rollout *Rollout `json:"rollout,omitempty"`
}
