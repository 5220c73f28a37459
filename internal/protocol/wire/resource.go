package wire

// Annotation returns an annotation of the Kubernetes object v, or "".
func (v Value) Annotation(key string) string { return v.At("metadata", "annotations", key).Text() }

// IsBeingDeleted reports whether the Kubernetes object v has a deletion timestamp.
func (v Value) IsBeingDeleted() bool { return v.At("metadata", "deletionTimestamp").Text() != "" }
