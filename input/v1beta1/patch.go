package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// A Patch writes one value to one field, or applies a patch set.
type Patch struct {
	// Type says what is read and what is written. The default is
	// FromCompositeFieldPath. FromValue, FromExpression and FromItemFieldPath
	// need v2.
	// +kubebuilder:validation:Enum=FromCompositeFieldPath;ToCompositeFieldPath;FromEnvironmentFieldPath;ToEnvironmentFieldPath;CombineFromComposite;CombineToComposite;CombineFromEnvironment;CombineToEnvironment;PatchSet;FromValue;FromExpression;FromItemFieldPath
	Type string `json:"type,omitempty"`

	// FromFieldPath is the field to read.
	FromFieldPath *string `json:"fromFieldPath,omitempty"`

	// Combine joins several fields, in a patch of a Combine type.
	Combine *Combine `json:"combine,omitempty"`

	// Value is what a FromValue patch writes. It may be null.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Value *any `json:"value,omitempty"`

	// Expression is the CEL expression of a FromExpression patch.
	Expression *string `json:"expression,omitempty"`

	// PatchSetName is the patch set that a patch of type PatchSet applies.
	PatchSetName *string `json:"patchSetName,omitempty"`

	// ToFieldPath is the field to write. It defaults to fromFieldPath.
	ToFieldPath *string `json:"toFieldPath,omitempty"`

	// Transforms apply to the value in order.
	Transforms []Transform `json:"transforms,omitempty"`

	// Policy says what to do when the source is missing, or the target has a value.
	Policy *PatchPolicy `json:"policy,omitempty"`

	// Condition is a CEL expression that must be true for the patch to apply.
	// It needs v2.
	Condition *string `json:"condition,omitempty"`

	// Include limits the patch to some XRs. It needs v2.
	Include *Filter `json:"include,omitempty"`

	// Exclude skips the patch for some XRs, even if include matches them. It
	// needs v2.
	Exclude *Filter `json:"exclude,omitempty"`
}

// Combine combines several fields into one value.
type Combine struct {
	// Variables are the fields to read. If one is missing, so is the result.
	// +kubebuilder:validation:MinItems=1
	Variables []CombineVariable `json:"variables"`

	// Strategy says how to combine them.
	// +kubebuilder:validation:Enum=string
	Strategy string `json:"strategy"`

	// String configures the string strategy.
	String *StringCombine `json:"string,omitempty"`
}

// A CombineVariable is one field that is combined.
type CombineVariable struct {
	// FromFieldPath is the field to read.
	FromFieldPath string `json:"fromFieldPath"`
}

// StringCombine combines values as text.
type StringCombine struct {
	// Format is a Go format, with a verb for each variable.
	Format string `json:"fmt"`
}

// PatchPolicy says what to do when the source is missing, or the target has a value.
type PatchPolicy struct {
	// FromFieldPath says whether the source may be missing. The default is
	// Optional.
	// +kubebuilder:validation:Enum=Optional;Required
	FromFieldPath *string `json:"fromFieldPath,omitempty"`

	// ToFieldPath says whether the value replaces an existing one, or is merged
	// into it. The default is Replace. Append adds the value to a list as one
	// item, and needs v3.
	// +kubebuilder:validation:Enum=Replace;MergeObjects;MergeObjectsAppendArrays;ForceMergeObjects;ForceMergeObjectsAppendArrays;MergeObject;AppendArray;Append
	ToFieldPath *string `json:"toFieldPath,omitempty"`

	// MergeOptions is the older form of toFieldPath, from Crossplane's
	// mode: Resources.
	MergeOptions *MergeOptions `json:"mergeOptions,omitempty"`

	// OnConflict says what happens when an earlier patch wrote a different
	// value to the field. The default is Overwrite. It needs v2.
	// +kubebuilder:validation:Enum=Overwrite;Keep;Warn;Fail
	OnConflict *string `json:"onConflict,omitempty"`
}

// MergeOptions asks for a merge.
type MergeOptions struct {
	// KeepMapValues keeps the values that an object already has.
	KeepMapValues bool `json:"keepMapValues,omitempty"`

	// AppendSlice appends to lists.
	AppendSlice bool `json:"appendSlice,omitempty"`
}

// A Filter matches the XRs that it names and those that its selector matches.
// It must have one or both.
type Filter struct {
	// Names are "name" or "namespace/name", of an XR or its claim.
	Names []string `json:"names,omitempty"`

	// Selector matches an XR's labels.
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
}
