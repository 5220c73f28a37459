package record

import (
	"cmp"
	"slices"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// Found is what an XR's observed state has under one Key.
type Found struct {
	// OnResources is the newest record on a resource that is not being deleted, or else on one that is. InCondition is the
	// one in the XR's condition. Either may be nil.
	OnResources, InCondition *Record
	// ByResource has an entry for each live resource that has the annotation. It is nil if that is not this XR's record.
	ByResource map[string]*Record

	// IsMixed is whether any of those names another edition than the first of All.
	IsMixed bool

	isLive, isSynced bool
}

// Read returns the records of one step.
func Read(xr composite.XR, key Key) Found {
	found := Found{ByResource: make(map[string]*Record, len(xr.Resources))}
	// Nearly always every resource and the condition have the same text, which is then parsed once.
	var text string
	var record, terminating *Record
	decode := func(value wire.Value) *Record {
		if !value.Is(text) {
			text = value.Text()
			record = decodeFor(xr, text)
		}
		return record
	}
	name := key.Annotation()
	for _, r := range xr.Composed() {
		switch value := r.Annotations.At(name); {
		case !value.Exists():
		case r.IsBeingDeleted:
			terminating = newer(terminating, decode(value))
		default:
			found.ByResource[r.Key] = decode(value)
			found.OnResources = newer(found.OnResources, record)
		}
	}
	found.isLive, found.OnResources = found.OnResources != nil, cmp.Or(found.OnResources, terminating)
	if condition := xr.Condition(key.ConditionType()); condition.Exists() {
		found.InCondition, found.isSynced = decode(condition.At("message")), xr.IsSynced()
	}
	if all := found.All(); len(all) > 0 {
		for _, r := range found.ByResource {
			found.IsMixed = found.IsMixed || r == nil || r.Name != all[0].Name
		}
	}
	return found
}

// IsOnLiveResource reports whether a resource that is not being deleted has the record.
func (f Found) IsOnLiveResource() bool { return f.isLive }

// All returns the different records that were found, the most reliable first.
//
// Crossplane writes the condition even if it applies nothing, so a live resource counts for more. But if the last reconcile
// has succeeded, a newer condition shows that the resources are stale, or that someone has put back an old annotation.
func (f Found) All() []*Record {
	first, second := f.OnResources, f.InCondition
	if !f.isLive || second != nil && f.isSynced && second.Moves > first.Moves {
		first, second = second, first
	}
	return slices.DeleteFunc(slices.Compact([]*Record{first, second}), func(r *Record) bool { return r == nil })
}

// OtherKeys returns the keys of the XR's records on its resources, sorted, less those that are known.
func OtherKeys(xr composite.XR, isKnown func(Key) bool) []Key {
	var keys []Key
	var foreign []string // A nested XR's resources may all have copies of its parent's records.
	for _, r := range xr.Composed() {
		for name, value := range r.Annotations.FieldsWithPrefix(annotation.Edition) {
			switch key := Key(name); {
			case r.IsBeingDeleted || isKnown(key) || slices.Contains(keys, key) || slices.ContainsFunc(foreign, value.Is):
			case decodeFor(xr, value.Text()) != nil && len(keys) < maxKeys:
				keys = append(keys, key)
			case len(foreign) < maxKeys:
				foreign = append(foreign, value.Text())
			}
		}
	}
	slices.Sort(keys)
	return keys
}

// maxKeys is the most steps that a pipeline can have.
const maxKeys = 99

// On returns every step's record on a resource of any XR.
func On(resource wire.Value) map[Key]*Record {
	records := map[Key]*Record{}
	for key, value := range resource.At("metadata", "annotations").FieldsWithPrefix(annotation.Edition) {
		if r := Decode(value.Text()); r != nil {
			records[Key(key)] = r
		}
	}
	return records
}

// HasPipeline reports whether some step rolls out the XR's whole pipeline.
func HasPipeline(xr composite.XR) bool {
	// That step always writes its condition, so most XRs need no look at their resources.
	return xr.Condition(PipelineKey.ConditionType()).Exists() && Read(xr, PipelineKey).isLive
}

// Published returns the record in an XR's condition, or nil.
func Published(xr composite.XR, key Key) *Record {
	return decodeFor(xr, xr.Condition(key.ConditionType()).At("message").Text())
}

// decodeFor returns nil for a record that cannot be read, or that is for another XR or Composition.
func decodeFor(xr composite.XR, text string) *Record {
	r := Decode(text)
	// An XR in a file may name no Composition. One in a cluster always does.
	if composition := xr.Composition(); r == nil || r.XR != xr.ID() || composition != "" && r.Composition != composition {
		return nil
	}
	return r
}

// newer returns the record with more moves. Its choice never depends on the order of its arguments.
func newer(a, b *Record) *Record {
	if a == b || a == nil || b == nil {
		return cmp.Or(a, b)
	}
	// Between moves a record mostly gains fields, so the longer one is the later.
	textA, textB := a.Encode(), b.Encode()
	if cmp.Or(cmp.Compare(a.Moves, b.Moves), cmp.Compare(len(textA), len(textB)), cmp.Compare(textA, textB)) < 0 {
		return b
	}
	return a
}
