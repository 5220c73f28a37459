// Package mask hides the secrets of one XR in what the commands show and store.
//
// It hides a value in two cases: package flow says that its field holds a secret, or its text holds a known secret. The second case
// covers map keys, resource names, messages, and copies made by other people's functions.
//
// A hidden value or key becomes a digest, so that a change to it can still be seen.
package mask

import (
	"encoding/base64"
	"maps"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/base/flow"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// Evidence collects what one or more runs of an XR's pipeline show about its secrets.
type Evidence struct {
	salt    string
	xr      wire.Value
	inputs  []wire.Value
	graph   flow.Graph
	objects []object
	names   map[string]string // Of composed resources, by key.
	given   map[string]bool   // The data of Secrets, observed connection details, and credentials.
	details map[string]bool   // The XR's desired connection details.
}

// An object is the XR, a composed resource or the context, as it was at some point in the pipeline.
type object struct {
	at    flow.Location
	value *structpb.Struct
	// isObservedResource marks an object that no command shows, and that has many more fields than patches write.
	isObservedResource bool
}

// NewEvidence starts with no secrets. The salt keeps digests from showing which XRs share a secret.
func NewEvidence(salt string) *Evidence {
	return &Evidence{salt: salt, names: map[string]string{}, given: map[string]bool{}, details: map[string]bool{}}
}

// AddStep adds a step's input and its flows.
func (e *Evidence) AddStep(input *structpb.Struct, flows flow.Graph) {
	e.inputs = append(e.inputs, wire.Read(input))
	e.graph.Add(flows)
}

// AddObserved adds the observed XR and resources.
func (e *Evidence) AddObserved(state *fnv1.State) {
	e.xr = wire.Read(state.GetComposite().GetResource())
	e.addState(state, true)
}

// AddAnswer adds the desired state and the context that a step returned.
func (e *Evidence) AddAnswer(desired *fnv1.State, context *structpb.Struct) {
	e.addState(desired, false)
	e.addObject(object{at: flow.Context(), value: context})
	for _, detail := range desired.GetComposite().GetConnectionDetails() {
		addWithBase64(e.details, string(detail))
	}
}

func (e *Evidence) addState(state *fnv1.State, isObserved bool) {
	e.addObject(object{at: flow.Composite(), value: state.GetComposite().GetResource()})
	for key, r := range state.GetResources() {
		if name := wire.Read(r.GetResource()).Annotation(annotation.Template); name != "" {
			e.names[key] = name
		} else {
			e.names[key] = key
		}
		e.addObject(object{at: flow.Resource(e.names[key]), value: r.GetResource(), isObservedResource: isObserved})
	}
}

func (e *Evidence) addObject(o object) {
	e.objects = append(e.objects, o)
	if mentionsSecret(o.value) {
		e.addSecretsIn(wire.Read(o.value))
		e.graph.SecretData = append(e.graph.SecretData, flow.SecretDataIn(wire.Read(o.value).Decode(), o.at)...)
	}
}

// AddResourceKey adds a composed resource that may be in no answer, because it was held back or its step failed.
func (e *Evidence) AddResourceKey(key string) {
	if e.names[key] == "" {
		e.names[key] = key
	}
}

// AddRequired adds a resource that a step asked for.
func (e *Evidence) AddRequired(resource *structpb.Struct) {
	if mentionsSecret(resource) {
		e.addSecretsIn(wire.Read(resource))
	}
}

// HoldsSecret reports whether AddRequired would learn anything from a resource.
func HoldsSecret(resource *structpb.Struct) bool {
	e := NewEvidence("")
	e.AddRequired(resource)
	return len(e.given) > 0
}

// AddData adds observed connection details, or credentials.
func (e *Evidence) AddData(data map[string][]byte) {
	for _, value := range data {
		addWithBase64(e.given, string(value))
	}
}

// Add adds the evidence from another run for the same XR.
func (e *Evidence) Add(other *Evidence) {
	e.inputs = append(e.inputs, other.inputs...)
	e.objects = append(e.objects, other.objects...)
	e.graph.Add(other.graph)
	maps.Copy(e.names, other.names)
	maps.Copy(e.given, other.given)
	maps.Copy(e.details, other.details)
}

// mentionsSecret is a quick first test. Few objects hold the word at all, and searching their bytes is far cheaper than walking them.
func mentionsSecret(object *structpb.Struct) bool { return wire.Mentions(object, "Secret") }

func (e *Evidence) addSecretsIn(value wire.Value) {
	for item := range value.Items() {
		e.addSecretsIn(item)
	}
	for key, below := range value.Fields() {
		switch {
		case key == "kind" && below.Text() == "Secret":
			e.AddData(SecretData(value))
		case key != managedFields:
			e.addSecretsIn(below)
		}
	}
}

// managedFields has most of an observed object's bytes, and none of its values.
const managedFields = "managedFields"

func addWithBase64(texts map[string]bool, text string) {
	if text != "" {
		texts[text] = true
		texts[base64.StdEncoding.EncodeToString([]byte(text))] = true
	}
}

// SecretData returns a Secret's data as the API server would serve it.
func SecretData(secret wire.Value) map[string][]byte {
	data := map[string][]byte{}
	for key, value := range secret.At("data").Fields() {
		decoded, err := base64.StdEncoding.DecodeString(value.Text())
		if err != nil {
			decoded = []byte(value.Text()) // It is still a secret, even if it is not valid base64.
		}
		data[key] = decoded
	}
	for key, value := range secret.At("stringData").Fields() {
		data[key] = []byte(value.Text())
	}
	return data
}
