package engine

import (
	"errors"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/engine/conflict"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A document is an object that patches write to. It starts in a cheap form: undecoded if it comes from the request, or a
// draft if it comes from a template's base. It turns into maps when something needs them, and then stays so.
type document struct {
	received   wire.Value
	draft      *wire.Draft
	object     map[string]any // Nil until the document is opened.
	normalized bool
	// hasValidType is true if checkType would pass. If it is false, that is not known.
	hasValidType bool
	ledger       conflict.Ledger[patch]
	// keptPaths are the fields that have their observed value because a Required source is missing. A list there already
	// has what Append added in the last reconcile. Adding that again would make the list grow on every reconcile.
	keptPaths []fieldpath.Path
	// justKept are fields that patches merge into, and that nothing has written since they got their observed value.
	justKept []fieldpath.Path
	merged   []wideField
	// bodySize is the value.Size of all but the metadata, or 0 if that has not been asked for. See document.size.
	bodySize int
}

// open returns the document as maps, for writing.
func (d *document) open() map[string]any {
	switch {
	case d.object != nil:
	case d.draft != nil:
		d.object, d.draft = d.draft.Map(), nil
	default:
		if d.object = d.received.DecodeObject(); d.object == nil {
			d.object = map[string]any{}
		}
	}
	return d.object
}

// root returns the document for package fieldpath to write to. Unlike open, it leaves a draft as it is.
func (d *document) root() any {
	if d.draft != nil {
		return d.draft
	}
	return d.open()
}

// isAsReceived reports whether nothing has been written to a document from the request.
func (d *document) isAsReceived() bool { return d.object == nil && d.draft == nil }

// contents returns the document for an expression to read, without decoding it.
func (d *document) contents() any {
	if d.isAsReceived() {
		return d.received
	}
	return d.open()
}

// get returns the value at p. If the caller changes it, it must then write it back.
func (d *document) get(rules fieldpath.Rules, p fieldpath.Path) (any, error) {
	if d.isAsReceived() {
		return rules.Read(d.received, p)
	}
	v, err := rules.Get(d.root(), p)
	return withoutDraft(v), err
}

func withoutDraft(v any) any {
	if draft, isDraft := v.(*wire.Draft); isDraft {
		return draft.Map()
	}
	return v
}

// draftSize returns the value.Size that a draft would have as maps.
func draftSize(d *wire.Draft) int {
	size := value.NodeSize
	for key, v := range d.All() {
		if inner, isDraft := v.(*wire.Draft); isDraft {
			size += len(key) + draftSize(inner)
		} else {
			size += len(key) + value.Size(v)
		}
	}
	return size
}

// draftFields makes a draft a merge.Object.
type draftFields struct{ *wire.Draft }

func (d draftFields) Get(key string) any {
	v, _ := d.Field(key)
	return withoutDraft(v)
}

// text returns the string at a path of keys, or "".
func (d *document) text(keys ...string) string {
	if d.isAsReceived() {
		return d.received.At(keys...).Text()
	}
	text, _ := fieldpath.Below(d.root(), keys...).(string)
	return text
}

func (d *document) normalize() error {
	if d.normalized {
		return nil
	}
	if d.isAsReceived() {
		// Nothing else refers to the maps that open makes.
		d.normalized = true
		return value.NormalizeInPlace(d.open())
	}
	object, err := value.NormalizeObject(d.open())
	d.object, d.normalized = object, true
	return err
}

// clone returns a copy to patch. If the resource is then held back, the original is unchanged.
func (d *document) clone() *document {
	c := &document{received: d.received, normalized: d.normalized, ledger: *d.ledger.Clone(), keptPaths: slices.Clone(d.keptPaths)}
	if !d.isAsReceived() {
		c.object = value.CloneObject(d.open())
	}
	return c
}

func (d *document) holdsObservedValue(p fieldpath.Path) bool {
	return slices.ContainsFunc(d.keptPaths, func(kept fieldpath.Path) bool { return isAtOrBelow(p, kept) })
}

// forgetObservedValues is called when the value at p is replaced.
func (d *document) forgetObservedValues(p fieldpath.Path) {
	d.keptPaths = slices.DeleteFunc(d.keptPaths, func(kept fieldpath.Path) bool { return isAtOrBelow(kept, p) })
}

func isAtOrBelow(p, parent fieldpath.Path) bool {
	return len(p) >= len(parent) && slices.Equal(p[:len(parent)], parent)
}

func (d *document) encode(in *wire.Arena) (*structpb.Struct, error) {
	switch {
	case d.draft != nil:
		return d.draft.Pack(in)
	case d.object == nil && d.received.Exists():
		return d.received.Struct(), nil
	}
	return wire.Pack(d.object)
}

// checkType is like the function of that name, but does not check again unless the kind or apiVersion may have changed.
func (d *document) checkType() error {
	if d.hasValidType {
		return nil
	}
	err := checkTypeOf(d.text("kind"), d.text("apiVersion"))
	d.hasValidType = err == nil
	return err
}

// checkType checks the kind and apiVersion, as Kubernetes does for any object.
func checkType(object map[string]any) error {
	kind, _ := object["kind"].(string)
	apiVersion, _ := object["apiVersion"].(string)
	return checkTypeOf(kind, apiVersion)
}

func checkTypeOf(kind, apiVersion string) error {
	if kind == "" {
		return errors.New("the object has no kind")
	}
	if _, version, _ := strings.Cut(apiVersion, "/"); strings.Contains(version, "/") {
		return errors.New("the object's apiVersion has more than one slash")
	}
	return nil
}
