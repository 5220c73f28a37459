package wire

// Annotation returns an annotation of the Kubernetes object v, or "".
func (v Value) Annotation(key string) string { return v.At("metadata", "annotations", key).Text() }

// IsBeingDeleted reports whether the Kubernetes object v has a deletion timestamp.
func (v Value) IsBeingDeleted() bool { return v.At("metadata", "deletionTimestamp").Text() != "" }

// Condition returns the status condition of this type of the Kubernetes object v. It is missing if there is none.
func (v Value) Condition(conditionType string) Value {
	for condition := range v.At("status", "conditions").Items() {
		if condition.At("type").Is(conditionType) {
			return condition
		}
	}
	return Value{}
}
