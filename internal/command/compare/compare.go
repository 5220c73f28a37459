package compare

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/offline/mask"
)

// A ChangeType is a kind of difference.
type ChangeType string

// The kinds of difference.
const (
	ResourceDeleted ChangeType = "ResourceDeleted"
	ResourceAdded   ChangeType = "ResourceAdded"
	FieldRemoved    ChangeType = "FieldRemoved"
	FieldAdded      ChangeType = "FieldAdded"
	FieldChanged    ChangeType = "FieldChanged"
)

// A Change is one difference between two answers. It holds no secrets.
type Change struct {
	Type     ChangeType `json:"type"`
	Resource string     `json:"resource,omitempty"` // Its key. Empty for the XR itself.
	Kind     string     `json:"kind,omitempty"`
	Path     string     `json:"path,omitempty"`
	Before   any        `json:"before,omitempty"`
	After    any        `json:"after,omitempty"`

	// LeftRunning marks the deletion that a change of kind causes. Crossplane stops managing that object, but does not delete it.
	LeftRunning bool `json:"leftRunning,omitempty"`
}

// Subject names what has changed.
func (c Change) Subject() string {
	if c.Resource == "" {
		return "the XR"
	}
	return fmt.Sprintf("%s (%s)", c.Resource, c.Kind)
}

// An Ignore is a field path. Differences at or below it are not reported.
// A "*" in it stands for any key or index.
type Ignore fieldpath.Path

// UnmarshalText parses a field path.
func (i *Ignore) UnmarshalText(text []byte) error {
	segments, err := fieldpath.Split(string(text))
	if err != nil {
		return fmt.Errorf("%q is not a field path: %w", text, err)
	}
	if len(segments) == 0 {
		return errors.New("an empty path would ignore everything")
	}
	*i = Ignore(segments)
	return nil
}

func (i Ignore) covers(path fieldpath.Path) bool {
	return len(path) >= len(i) && slices.EqualFunc(i, path[:len(i)], func(pattern, segment fieldpath.Segment) bool {
		return pattern.Key == "*" || keyOrIndex(pattern) == keyOrIndex(segment)
	})
}

// Ignores reports whether any of the patterns covers a path.
func Ignores(patterns []Ignore, path string) bool {
	segments, _ := fieldpath.Split(path)
	return slices.ContainsFunc(patterns, func(i Ignore) bool { return i.covers(segments) })
}

// keyOrIndex gives the index 0 and the key "0" the same text, because a path has no other way to spell that key.
func keyOrIndex(s fieldpath.Segment) string {
	if s.IsIndex {
		return strconv.Itoa(s.Index)
	}
	return s.Key
}

// Compare returns the differences between two answers, in a stable order. A
// resource that changes its kind is deleted and added.
func Compare(before, after *Answer, ignore []Ignore) []Change {
	c := comparison{ignore: ignore}
	if before.MaskedWith == nil && after.MaskedWith != nil {
		// The build that wrote this snapshot may have masked less, or more.
		before, c.storedWith = before.masked(after.MaskedWith), after.MaskedWith
	}
	c.resource(before.Composite, after.Composite)
	c.field("conditions", before.Conditions, after.Conditions)
	c.field("context", before.Context, after.Context)
	c.field("results", before.Results, after.Results)
	c.field("ttl", before.TTL, after.TTL)
	for _, key := range keysOfBoth(before.Resources, after.Resources) {
		old, existed := before.Resources[key]
		current, exists := after.Resources[key]
		c.key, c.kind = mask.TextWithoutDigests(key), current.text("kind")
		if existed && exists && old.groupKind() == current.groupKind() {
			c.resource(old, current)
			continue
		}
		if existed {
			c.changes = append(c.changes, Change{Type: ResourceDeleted, Resource: c.key, Kind: old.text("kind"), LeftRunning: exists})
		}
		if exists {
			c.changes = append(c.changes, Change{Type: ResourceAdded, Resource: c.key, Kind: c.kind})
		}
	}
	return c.changes
}

func (r Resource) text(field string) string {
	text, _ := r.Object[field].(string)
	return text
}

func (r Resource) groupKind() string {
	apiVersion := r.text("apiVersion")
	return apiVersion[:strings.IndexByte(apiVersion, '/')+1] + r.text("kind")
}

type comparison struct {
	ignore    []Ignore
	key, kind string // Of the resource that is being compared.
	changes   []Change

	// storedWith is set if the first answer is from a snapshot. A digest in it then equals the value that it was made from.
	storedWith *mask.Secrets
}

// absent is the value of a field that is not there. It cannot be nil, because that is JSON's null.
type absent struct{}

func (c *comparison) resource(before, after Resource) {
	ready := func(r Resource) any {
		if r.Ready == nil {
			return absent{}
		}
		return *r.Ready
	}
	c.value(nil, before.Object, after.Object)
	c.field("ready", ready(before), ready(after))
	c.field("connectionDetails", before.ConnectionDetails, after.ConnectionDetails)
}

func (c *comparison) field(name string, before, after any) {
	c.value(fieldpath.Path{}.Field(name), before, after)
}

// value compares the values at a path. It reports each scalar by itself, even in an object that is new as a whole, so
// that any path can be ignored.
func (c *comparison) value(at fieldpath.Path, before, after any) {
	if isEqual(before, after) || c.isIgnored(at) {
		return
	}
	if before, after, ok := both[map[string]any](before, after); ok {
		for _, key := range keysOfBoth(before, after) {
			c.value(at.Field(key), fieldOf(before, key), fieldOf(after, key))
		}
		return
	}
	if before, after, ok := both[[]any](before, after); ok {
		for i := range max(len(before), len(after)) {
			c.value(at.Index(i), itemOf(before, i), itemOf(after, i))
		}
		return
	}
	if !c.isDigestOf(before, after) {
		c.add(at, before, after)
	}
}

// isEqual is reflect.DeepEqual for JSON values, and many times faster.
func isEqual(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, isEqual)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, isEqual)
	}
	return a == b
}

func (c *comparison) isIgnored(at fieldpath.Path) bool {
	return slices.ContainsFunc(c.ignore, func(i Ignore) bool { return i.covers(at) })
}

func (c *comparison) add(at fieldpath.Path, before, after any) {
	change := Change{
		Type: FieldChanged, Resource: c.key, Kind: c.kind, Path: mask.TextWithoutDigests(at.String()),
		Before: mask.WithoutDigests(before), After: mask.WithoutDigests(after),
	}
	if isAbsent(before) {
		change.Type, change.Before = FieldAdded, nil
	} else if isAbsent(after) {
		change.Type, change.After = FieldRemoved, nil
	}
	c.changes = append(c.changes, change)
}

func (c *comparison) isDigestOf(before, after any) bool {
	_, isScalar := value.Text(after)
	return isScalar && c.storedWith != nil && before == any(c.storedWith.Digest(after))
}

// both reports whether two values can be compared part by part as a T. One may be absent, if the other has parts.
func both[T map[string]any | []any](before, after any) (T, T, bool) {
	b, beforeIs := before.(T)
	a, afterIs := after.(T)
	return b, a, (beforeIs && afterIs) || (len(b) > 0 && isAbsent(after)) || (len(a) > 0 && isAbsent(before))
}

func isAbsent(v any) bool {
	_, is := v.(absent)
	return is
}

func fieldOf(object map[string]any, key string) any {
	if v, ok := object[key]; ok {
		return v
	}
	return absent{}
}

func itemOf(items []any, i int) any {
	if i < len(items) {
		return items[i]
	}
	return absent{}
}

func keysOfBoth[A, B any](a map[string]A, b map[string]B) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
