package value

// A Privacy says who may see a value, by where it was read.
type Privacy uint8

// The levels, from least to most private.
const (
	// Public is the input and the XR, which the XR's owner can read anyway.
	Public Privacy = iota
	// Private may have come from a Secret, so no message shows it.
	Private
	// Secret did, so no trace shows it either.
	Secret
)

// IsSecretData reports whether a Secret keeps its values under this key.
func IsSecretData(key string) bool { return key == "data" || key == "stringData" }
