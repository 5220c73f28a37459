package mask

import (
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/base/flow"
	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// Inherited holds the secrets that a nested XR gets from its parent. Without them, its spec would count as public.
type Inherited struct {
	fields []flow.Location
	texts  []string
}

// PassedTo returns the secrets that reach the nested XR under a key, given the resource that the parent desires there.
func (s *Secrets) PassedTo(key string, desired *structpb.Struct) Inherited {
	inherited, resource := Inherited{texts: s.given.all()}, s.Resource(key)
	walk(wire.Read(desired).Decode(), resource, func(v any, at flow.Location) {
		name := at[len(at)-1].Key
		text, isScalar := value.Text(v)
		hasSecretKey := s.key(name, s.fields.Covering(at[:len(at)-1])) != name
		hasSecretValue := isScalar && s.hide(v, slices.Clone(at), false) != v
		if hasSecretKey {
			inherited.texts = append(inherited.texts, name)
		}
		if hasSecretValue {
			inherited.texts = append(inherited.texts, text)
		}
		if hasSecretKey || hasSecretValue {
			inherited.fields = append(inherited.fields, slices.Concat(flow.Composite(), at[len(resource):]))
		}
	})
	return inherited
}

// AddInherited adds the secrets that the XR got from its parent.
func (e *Evidence) AddInherited(inherited Inherited) {
	e.graph.Copies = append(e.graph.Copies, inherited.fields...)
	for _, text := range inherited.texts {
		addWithBase64(e.given, text)
	}
}
