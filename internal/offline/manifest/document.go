// Package manifest reads Kubernetes objects from YAML and JSON files. It gives the values that the API server would see, and
// can tell the line and column of each field.
//
// A byte-order mark, CRLF, comments, anchors, empty documents and Lists make no
// difference. Values follow YAML 1.1, so an unquoted yes is true and 010 is 8.
// A duplicate key is an error, since one of its values would be lost.
package manifest

import (
	"encoding/json"
	"fmt"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A Document is one object in a file. It is safe for concurrent use.
type Document struct {
	APIVersion, Kind, Namespace, Name string

	// Object is packed (see package wire), so that a large fleet fits in memory. It is nil if the document is not a mapping.
	Object *structpb.Struct

	start Position
	piece *piece         // Nil if the text was not kept.
	path  fieldpath.Path // Where this document is, starting from the list of the piece's documents.
}

// FromObject returns a Document for an object that is in no file. Each of its fields has the position origin, with no line.
func FromObject(origin string, object map[string]any) (*Document, error) {
	return (&Document{start: Position{File: origin}}).WithObject(object)
}

// WithObject returns a document that has another object, but the same place in a file. It is for an object that Crossplane
// would make from this one, such as a claim's XR.
func (d *Document) WithObject(object map[string]any) (*Document, error) {
	if object == nil {
		return d.withPacked(nil), nil
	}
	packed, err := wire.Pack(object)
	if err != nil {
		return nil, &Error{Position: d.start, Message: err.Error()}
	}
	return d.withPacked(packed), nil
}

func (d *Document) withPacked(object *structpb.Struct) *Document {
	v := wire.Read(object)
	metadata := v.At("metadata")
	return &Document{
		APIVersion: v.At("apiVersion").Text(), Kind: v.At("kind").Text(),
		Namespace: metadata.At("namespace").Text(), Name: metadata.At("name").Text(),
		Object: object, start: d.start, piece: d.piece, path: d.path,
	}
}

// At returns the value below the given keys.
func (d *Document) At(keys ...string) wire.Value { return wire.Read(d.Object).At(keys...) }

// Map returns a copy of the object below the given keys, or nil.
func (d *Document) Map(keys ...string) map[string]any {
	object, _ := d.At(keys...).Decode().(map[string]any)
	return object
}

// Into decodes the value below the given keys, ignoring fields that target lacks.
func (d *Document) Into(target any, keys ...string) error {
	text, err := json.Marshal(d.At(keys...).Decode())
	if err == nil {
		err = json.Unmarshal(text, target)
	}
	if err == nil {
		return nil
	}
	path := fieldpath.At(keys...)
	return &Error{Position: d.Locate(path), Message: fmt.Sprintf("cannot read %s of %s: %v", path, d, err)}
}

// Label returns the value of a label, or "".
func (d *Document) Label(key string) string { return d.At("metadata", "labels", key).Text() }

// HasLabels reports whether the object has all of the given labels.
func (d *Document) HasLabels(want map[string]string) bool {
	for key, value := range want {
		if label := d.At("metadata", "labels", key); !label.Exists() || label.Text() != value {
			return false
		}
	}
	return true
}

// Annotation returns the value of an annotation, or "".
func (d *Document) Annotation(key string) string { return d.At().Annotation(key) }

// Group returns the object's API group.
func (d *Document) Group() string { return Group(d.APIVersion) }

// Group returns the API group in an apiVersion. For "v1" it returns "".
func Group(apiVersion string) string {
	return apiVersion[:max(strings.IndexByte(apiVersion, '/'), 0)]
}

// FullName returns namespace/name, or the name of a cluster-scoped object.
func (d *Document) FullName() string {
	if d.Namespace == "" {
		return d.Name
	}
	return d.Namespace + "/" + d.Name
}

func (d *Document) String() string { return strings.TrimSpace(d.Kind + " " + d.FullName()) }
