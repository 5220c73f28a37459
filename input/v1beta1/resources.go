// Package v1beta1 holds the input of function-versioned. The same types serve
// every logic version: a field that needs a later one says so.
//
// +groupName=versioned.fn.crossplane.io
// +versionName=v1beta1
package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The type of this input.
const (
	APIVersion = "versioned.fn.crossplane.io/v1beta1"
	Kind       = "Resources"
)

// Resources says what to compose, and with which version of the logic. It is
// never installed as a custom resource: its CRD only describes the schema.
//
// +kubebuilder:object:root=true
// +kubebuilder:storageversion
// +kubebuilder:resource:categories=crossplane
type Resources struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// LogicVersion chooses the version of the logic. Without it, the label
	// versioned.fn.crossplane.io/logic-version of the XR's revision does.
	LogicVersion string `json:"logicVersion,omitempty"`

	// RecordName is a suffix for the annotation that records which edition ran.
	// It keeps this step's annotation apart from those of other steps.
	RecordName string `json:"recordName,omitempty"`

	// Rollout moves each XR to an edited input, or another version, at its own time.
	Rollout *Rollout `json:"rollout,omitempty"`

	// Environment patches between the XR and the environment, before any
	// template runs.
	Environment *Environment `json:"environment,omitempty"`

	// PatchSets are lists of patches that templates use by name.
	PatchSets []PatchSet `json:"patchSets,omitempty"`

	// Resources are the templates of the composed resources.
	Resources []Template `json:"resources,omitempty"`

	// Moved lets a template take a new name and keep its resource. It needs v2.
	Moved []Move `json:"moved,omitempty"`

	// WriteConnectionSecretToRef names the Secret that is composed to hold the
	// connection details of a Crossplane v2 XR.
	WriteConnectionSecretToRef *SecretReference `json:"writeConnectionSecretToRef,omitempty"`

	// TTL is how long Crossplane may keep the answer, such as "5m".
	TTL string `json:"ttl,omitempty"`
}

// Environment holds the patches between the XR and the environment.
type Environment struct {
	// Patches apply in order.
	Patches []Patch `json:"patches,omitempty"`
}

// A PatchSet is a named list of patches.
type PatchSet struct {
	// Name is what a patch of type PatchSet refers to.
	Name string `json:"name"`

	// Patches apply in order, where the set is used. From v2 they may use
	// other sets.
	Patches []Patch `json:"patches,omitempty"`
}

// A Template composes one resource, or one for each item of a loop.
type Template struct {
	// Name identifies the resource. Either all templates have one or none has.
	Name string `json:"name,omitempty"`

	// Base is the resource before patches. Without it, the template patches
	// the resource of its name from an earlier template or step.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Base map[string]any `json:"base,omitempty"`

	// Condition is a CEL expression. While it is false the resource is not
	// composed, and is deleted if it exists. It needs v2.
	Condition *string `json:"condition,omitempty"`

	// ForEach composes a resource for each item. It needs v2.
	ForEach *ForEach `json:"forEach,omitempty"`

	// DependsOn names other templates or loops. This template's resources are
	// not created until theirs exist and are ready. A resource that already
	// exists is never held back or deleted. It needs v3.
	DependsOn []string `json:"dependsOn,omitempty"`

	// Patches apply in order.
	Patches []Patch `json:"patches,omitempty"`

	// ConnectionDetails are passed on from the resource to the XR.
	ConnectionDetails []ConnectionDetail `json:"connectionDetails,omitempty"`

	// ReadinessChecks must all pass for the resource to be ready. With none,
	// its Ready condition must be True. From v4, Kubernetes' own kinds need none.
	ReadinessChecks []ReadinessCheck `json:"readinessChecks,omitempty"`
}

// ForEach finds the items of a loop: a list of scalars, a list of objects or a
// map. It takes one of FromFieldPath and Expression.
type ForEach struct {
	// FromFieldPath is the field of the XR that holds the items.
	FromFieldPath *string `json:"fromFieldPath,omitempty"`

	// Expression is a CEL expression that gives the items.
	Expression *string `json:"expression,omitempty"`

	// KeyFieldPath is the field that identifies an item in a list of objects.
	KeyFieldPath *string `json:"keyFieldPath,omitempty"`
}

// A Move renames a template, or an item of a loop, and keeps its resource.
type Move struct {
	// From is the old name of a template, or of a loop's item.
	From string `json:"from"`

	// To is the new name of a template, or of a loop's item.
	To string `json:"to"`
}

// A SecretReference names the connection Secret.
type SecretReference struct {
	// Name of the Secret.
	Name string `json:"name,omitempty"`

	// Namespace of the Secret.
	Namespace string `json:"namespace,omitempty"`

	// Patches from the XR to the fields "name" and "namespace".
	Patches []Patch `json:"patches,omitempty"`
}

// A ConnectionDetail is one key of the XR's connection secret.
type ConnectionDetail struct {
	// Name is the key. It defaults to fromConnectionSecretKey.
	Name string `json:"name,omitempty"`

	// Type says which source is read. It defaults to the one that is given.
	// +kubebuilder:validation:Enum=FromConnectionSecretKey;FromFieldPath;FromValue
	Type string `json:"type,omitempty"`

	// FromConnectionSecretKey is a key of the resource's connection secret.
	FromConnectionSecretKey *string `json:"fromConnectionSecretKey,omitempty"`

	// FromFieldPath is a field of the observed resource.
	FromFieldPath *string `json:"fromFieldPath,omitempty"`

	// Value is a fixed value.
	Value *string `json:"value,omitempty"`

	// Transforms apply to the value in order. They need v2.
	Transforms []Transform `json:"transforms,omitempty"`
}

// A ReadinessCheck is a test of an observed resource.
type ReadinessCheck struct {
	// Type of the check.
	// +kubebuilder:validation:Enum=None;NonEmpty;MatchString;MatchInteger;MatchTrue;MatchFalse;MatchCondition
	Type string `json:"type"`

	// FieldPath is the field to test.
	FieldPath *string `json:"fieldPath,omitempty"`

	// MatchString is the text that the field must hold.
	MatchString *string `json:"matchString,omitempty"`

	// MatchInteger is the number that the field must hold.
	MatchInteger *int64 `json:"matchInteger,omitempty"`

	// MatchCondition is the condition that the resource must have.
	MatchCondition *MatchCondition `json:"matchCondition,omitempty"`
}

// MatchCondition is a condition and the status it must have.
type MatchCondition struct {
	// Type of the condition, such as Ready.
	Type string `json:"type"`

	// Status of the condition, such as "True".
	Status string `json:"status"`
}
