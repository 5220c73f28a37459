// Package composition describes the fields of a Composition itself, apart from its steps' inputs. It covers the pipeline mode of
// Crossplane 1.17 to 2.5.
//
// decode.Strict into a Composition finds unknown and misplaced fields. The comments on the types are what an editor shows.
//
// +groupName=apiextensions.crossplane.io
// +versionName=v1
package composition

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The type of a Composition.
const (
	Group      = "apiextensions.crossplane.io"
	APIVersion = Group + "/v1"
	Kind       = "Composition"
)

// A Composition tells Crossplane which functions compose the resources of one kind of composite resource (XR).
//
// +kubebuilder:object:root=true
type Composition struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	// Spec names the kind of XR, and the steps that compose it.
	Spec Spec `json:"spec"`
}

// Spec names the kind of XR, and the steps that compose it.
type Spec struct {
	// CompositeTypeRef is the kind of XR that this Composition is for. It cannot be changed later.
	CompositeTypeRef TypeReference `json:"compositeTypeRef"`

	// Mode must be Pipeline. That is the default from Crossplane 2.0, but Crossplane 1 needs it stated.
	// +kubebuilder:validation:Enum=Pipeline
	Mode string `json:"mode,omitempty"`

	// Pipeline lists the steps. Each is given what the step before it composed.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=99
	Pipeline []Step `json:"pipeline"`

	// DeletionPolicy says how an XR's resources are deleted. With Pipeline, the functions decide. It needs Crossplane 2.5.
	DeletionPolicy string `json:"deletionPolicy,omitempty"`

	// UnusedRevisionHistoryLimit is how many unused revisions Crossplane 2.5 keeps. A rollout needs 0, which keeps all.
	UnusedRevisionHistoryLimit *int64 `json:"unusedRevisionHistoryLimit,omitempty"`

	// WriteConnectionSecretsToNamespace is the namespace for the connection Secrets of XRs that are made from claims.
	WriteConnectionSecretsToNamespace string `json:"writeConnectionSecretsToNamespace,omitempty"`

	// PublishConnectionDetailsWithStoreConfigRef names an external secret store. Crossplane 2 does not have this field.
	PublishConnectionDetailsWithStoreConfigRef *Reference `json:"publishConnectionDetailsWithStoreConfigRef,omitempty"`
}

// A TypeReference names a kind of object.
type TypeReference struct {
	// APIVersion is the group and version, such as platform.example.org/v1.
	APIVersion string `json:"apiVersion"`

	// Kind is the kind of the XR, and not that of its claim.
	Kind string `json:"kind"`
}

// A Reference names a cluster-scoped object.
type Reference struct {
	// Name of the object.
	Name string `json:"name"`
}

// A Step calls one function.
type Step struct {
	// Step is the step's name. No other step of the pipeline may have it.
	Step string `json:"step"`

	// FunctionRef names the installed Function to call.
	FunctionRef *Reference `json:"functionRef,omitempty"`

	// Function is the package to call, with its digest, in place of FunctionRef. It needs Crossplane 2.5.
	Function string `json:"function,omitempty"`

	// Input is given to the function. Its apiVersion and kind say which fields it has.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Input map[string]any `json:"input,omitempty"`

	// Credentials are Secrets that the function is given.
	Credentials []Credential `json:"credentials,omitempty"`

	// Requirements are fetched for the function before it is called. They need Crossplane 2.
	Requirements *Requirements `json:"requirements,omitempty"`
}

// A Credential is a Secret that a function is given.
type Credential struct {
	// Name is what the function knows the credential by.
	Name string `json:"name"`

	// Source says where the credential comes from.
	// +kubebuilder:validation:Enum=None;Secret
	Source string `json:"source"`

	// SecretRef names the Secret.
	SecretRef *SecretReference `json:"secretRef,omitempty"`
}

// A SecretReference names a Secret.
type SecretReference struct {
	// Namespace of the Secret.
	Namespace string `json:"namespace"`

	// Name of the Secret.
	Name string `json:"name"`
}

// Requirements are fetched for a function before it is called.
type Requirements struct {
	// RequiredResources select objects.
	RequiredResources []RequiredResource `json:"requiredResources,omitempty"`

	// RequiredSchemas select the schemas of kinds.
	RequiredSchemas []Requirement `json:"requiredSchemas,omitempty"`
}

// A Requirement names a kind that a function needs.
type Requirement struct {
	// RequirementName is the key under which the function finds what was fetched.
	RequirementName string `json:"requirementName"`

	// APIVersion is the group and version of the kind.
	APIVersion string `json:"apiVersion"`

	// Kind is the kind to fetch.
	Kind string `json:"kind"`
}

// A RequiredResource selects objects by name or by labels.
type RequiredResource struct {
	Requirement `json:",inline"`

	// Namespace limits the selection to one namespace.
	Namespace string `json:"namespace,omitempty"`

	// Name selects one object. It cannot be used with MatchLabels.
	Name string `json:"name,omitempty"`

	// MatchLabels selects the objects that have all of these labels.
	MatchLabels map[string]string `json:"matchLabels,omitempty"`
}
