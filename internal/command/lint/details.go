package lint

import (
	"cmp"
)

// checkPublishedDetails finds the connection details that the XRD's connectionSecretKeys drop.
func (l *linter) checkPublishedDetails() {
	xrd := l.definitionOf(l.composition.XRAPIVersion, l.composition.XRKind)
	if xrd == nil {
		return
	}
	for _, t := range l.templates {
		if t.At == nil || t.IsLoop {
			continue // A loop's details may be named after its items.
		}
		at := t.At.Field("connectionDetails")
		details, _ := t.input.valueAt(at).([]any)
		for i := range details {
			name, _ := t.input.valueAt(at.Index(i).Field("name")).(string)
			key, _ := t.input.valueAt(at.Index(i).Field("fromConnectionSecretKey")).(string)
			if name = cmp.Or(name, key); name != "" && !xrd.Publishes(name) {
				l.warnInf(t, unpublishedDetail, at.Index(i), "Crossplane drops %q, as it is not among the XRD's connectionSecretKeys", name)
			}
		}
	}
}
