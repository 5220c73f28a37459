package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The type of a CompositionTest. It may have APIVersion or Upbound's.
const (
	CompositionTestKind   = "CompositionTest"
	UpboundTestAPIVersion = "meta.dev.upbound.io/v1alpha1"
)

// A CompositionTest runs one XR through a Composition, and says what must come
// out. It is a file for the test command, and is never applied to a cluster.
//
// +kubebuilder:object:root=true
type CompositionTest struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says what is run, and what is asserted. Its paths are relative to the
	// test's file.
	Spec CompositionTestSpec `json:"spec"`
}

// A CompositionTestSpec has the fields of Upbound's CompositionTest, and two
// more assertions.
type CompositionTestSpec struct {
	// XR is the composite resource, or a claim if the XRD is given.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	XR map[string]any `json:"xr,omitempty"`

	// XRPath is a file with the XR.
	XRPath string `json:"xrPath,omitempty"`

	// Composition is what is run, whichever one the XR would select.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Composition map[string]any `json:"composition,omitempty"`

	// CompositionPath is a file with the Composition.
	CompositionPath string `json:"compositionPath,omitempty"`

	// XRD gives the XR its defaults.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	XRD map[string]any `json:"xrd,omitempty"`

	// XRDPath is a file with the XRD.
	XRDPath string `json:"xrdPath,omitempty"`

	// ObservedResources are the composed resources that exist. Each needs the
	// annotation crossplane.io/composition-resource-name.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=array
	// +kubebuilder:pruning:PreserveUnknownFields
	ObservedResources []map[string]any `json:"observedResources,omitempty"`

	// ExtraResources are objects that a step may require, such as
	// EnvironmentConfigs and Secrets.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=array
	// +kubebuilder:pruning:PreserveUnknownFields
	ExtraResources []map[string]any `json:"extraResources,omitempty"`

	// Context is given to the first step.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Context map[string]any `json:"context,omitempty"`

	// FunctionCredentialsPath is a file or a folder with the Secrets that the
	// steps' credentials name.
	FunctionCredentialsPath string `json:"functionCredentialsPath,omitempty"`

	// TimeoutSeconds is how long the pipeline may take. It replaces --timeout.
	// +kubebuilder:validation:Minimum=0
	TimeoutSeconds int32 `json:"timeoutSeconds,omitempty"`

	// Validate is accepted for Upbound's tests, but nothing is checked against
	// a schema. The lint command does that.
	Validate bool `json:"validate,omitempty"`

	// AssertResources are partial objects. Each must match the XR or a composed
	// resource. An object may have more fields, but a list has the same length.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=array
	// +kubebuilder:pruning:PreserveUnknownFields
	AssertResources []map[string]any `json:"assertResources,omitempty"`

	// AssertAbsent lists the keys of resources that must not be composed.
	AssertAbsent []string `json:"assertAbsent,omitempty"`

	// AssertFatal is text that a Fatal result must contain. Any other Fatal
	// result fails the test.
	AssertFatal string `json:"assertFatal,omitempty"`
}
