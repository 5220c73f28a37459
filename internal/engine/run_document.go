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

// A document is an object that patches write to. If it comes from the request,
// it is not decoded until the first write.
type document struct {
	received   wire.Value
	object     map[string]any // Nil until the document is decoded.
	normalized bool
	ledger     conflict.Ledger[patch]
	// keptPaths are the fields that have their observed value because a Required source is missing. A list there already
	// has what Append added in the last reconcile. Adding that again would make the list grow on every reconcile.
	keptPaths []fieldpath.Path
	merged    []wideField
	// bodySize is the value.Size of all but the metadata, or 0 if that has not been asked for. See document.size.
	bodySize int
}

// open returns the document for writing. It decodes it if necessary.
func (d *document) open() map[string]any {
	if d.object == nil {
		if d.object, _ = d.received.Decode().(map[string]any); d.object == nil {
			d.object = map[string]any{}
		}
	}
	return d.object
}

// contents returns the document for reading, without decoding it.
func (d *document) contents() any {
	if d.object == nil {
		return d.received
	}
	return d.object
}

func (d *document) get(rules fieldpath.Rules, p fieldpath.Path) (any, error) {
	if d.object == nil {
		return rules.Read(d.received, p)
	}
	return rules.Get(d.object, p)
}

// text returns the string at a path of keys, or "".
func (d *document) text(keys ...string) string {
	if d.object == nil {
		return d.received.At(keys...).Text()
	}
	var v any = d.object
	for _, key := range keys {
		object, _ := v.(map[string]any)
		v = object[key]
	}
	text, _ := v.(string)
	return text
}

func (d *document) normalize() error {
	if d.normalized {
		return nil
	}
	object, err := value.NormalizeObject(d.open())
	d.object, d.normalized = object, true
	return err
}

// clone returns a copy to patch. If the resource is then held back, the original is unchanged.
func (d *document) clone() *document {
	c := &document{received: d.received, normalized: d.normalized, ledger: *d.ledger.Clone(), keptPaths: slices.Clone(d.keptPaths)}
	if d.object != nil {
		c.object = value.CloneObject(d.object)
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

func (d *document) encode() (*structpb.Struct, error) {
	if d.object == nil && d.received.Exists() {
		return d.received.Struct(), nil
	}
	return wire.Pack(d.object)
}

// checkType checks the kind and apiVersion, as Kubernetes does for any object.
func checkType(object map[string]any) error {
	if kind, _ := object["kind"].(string); kind == "" {
		return errors.New("the object has no kind")
	}
	apiVersion, _ := object["apiVersion"].(string)
	if _, version, _ := strings.Cut(apiVersion, "/"); strings.Contains(version, "/") {
		return errors.New("the object's apiVersion has more than one slash")
	}
	return nil
}
