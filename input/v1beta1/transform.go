package v1beta1

// A Transform turns one value into another. The field that Type names
// configures it.
type Transform struct {
	// Type of the transform.
	// +kubebuilder:validation:Enum=map;match;math;string;convert
	Type string `json:"type"`

	// Map looks the value up.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Map map[string]any `json:"map,omitempty"`

	// Match gives the result of the first pattern that the value matches.
	Match *MatchTransform `json:"match,omitempty"`

	// Math multiplies or clamps a number.
	Math *MathTransform `json:"math,omitempty"`

	// String formats or edits the value as text.
	String *StringTransform `json:"string,omitempty"`

	// Convert changes the value's type.
	Convert *ConvertTransform `json:"convert,omitempty"`
}

// MatchTransform gives the result of the first pattern that matches.
type MatchTransform struct {
	// Patterns are tried in order.
	Patterns []MatchPattern `json:"patterns,omitempty"`

	// FallbackValue is the result when none matches. Without one, the patch is
	// skipped, or before v4 writes null.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	FallbackValue any `json:"fallbackValue,omitempty"`

	// FallbackTo chooses between FallbackValue, the default, and the input.
	// +kubebuilder:validation:Enum=Value;Input
	FallbackTo string `json:"fallbackTo,omitempty"`
}

// A MatchPattern is a literal or a regular expression, and its result.
type MatchPattern struct {
	// Type of the pattern. The default is literal.
	// +kubebuilder:validation:Enum=literal;regexp
	Type string `json:"type,omitempty"`

	// Literal must equal the value.
	Literal *string `json:"literal,omitempty"`

	// Regexp must match somewhere in the value.
	Regexp *string `json:"regexp,omitempty"`

	// Result is what a match gives.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Result any `json:"result,omitempty"`
}

// MathTransform multiplies or clamps a number.
type MathTransform struct {
	// Type of the operation. The default is Multiply.
	// +kubebuilder:validation:Enum=Multiply;ClampMin;ClampMax
	Type string `json:"type,omitempty"`

	// Multiply is the factor.
	Multiply *int64 `json:"multiply,omitempty"`

	// ClampMin is the lower bound of the result.
	ClampMin *int64 `json:"clampMin,omitempty"`

	// ClampMax is the upper bound of the result.
	ClampMax *int64 `json:"clampMax,omitempty"`
}

// StringTransform formats or edits a value as text.
type StringTransform struct {
	// Type of the operation. The default is Format.
	// +kubebuilder:validation:Enum=Format;Convert;TrimPrefix;TrimSuffix;Regexp;Join;Replace
	Type string `json:"type,omitempty"`

	// Format is a Go format with one verb.
	Format *string `json:"fmt,omitempty"`

	// Convert names a conversion.
	// +kubebuilder:validation:Enum=ToUpper;ToLower;ToBase64;FromBase64;ToJson;ToSha1;ToSha256;ToSha512;ToAdler32
	Convert *string `json:"convert,omitempty"`

	// Trim is the prefix or suffix to remove.
	Trim *string `json:"trim,omitempty"`

	// Regexp extracts a match.
	Regexp *StringRegexp `json:"regexp,omitempty"`

	// Join joins the items of a list.
	Join *StringJoin `json:"join,omitempty"`

	// Replace replaces every occurrence of some text.
	Replace *StringReplace `json:"replace,omitempty"`
}

// StringRegexp extracts a match.
type StringRegexp struct {
	// Match is a Go regular expression.
	Match string `json:"match"`

	// Group is the group to extract. The default is the whole match.
	Group int64 `json:"group,omitempty"`
}

// StringJoin joins the items of a list.
type StringJoin struct {
	// Separator goes between the items.
	Separator string `json:"separator"`
}

// StringReplace replaces every occurrence of some text.
type StringReplace struct {
	// Search is the text to find.
	Search string `json:"search"`

	// Replace is the text to put in its place.
	Replace string `json:"replace"`
}

// ConvertTransform changes a value's type.
type ConvertTransform struct {
	// ToType is the new type.
	// +kubebuilder:validation:Enum=string;int;int64;bool;float64;object;array
	ToType string `json:"toType"`

	// Format says how to read text: quantity for float64, json for object and
	// array.
	// +kubebuilder:validation:Enum=none;quantity;json
	Format *string `json:"format,omitempty"`
}
