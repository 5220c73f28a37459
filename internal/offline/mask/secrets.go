package mask

import (
	"slices"
	"strings"
	"sync"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/flow"
	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// minContained is the length from which a secret is looked for inside other text. A shorter one would be found there by chance.
const minContained = 6

// Secrets are the secrets of one XR: the fields that hold them, and their texts.
type Secrets struct {
	salt       string
	names      map[string]string
	fields     *flow.Set
	public     func() *flow.PublicWords
	inMessages func() textSet

	given   textSet // As in Evidence.
	derived textSet // The values that were found in fields.
	keys    textSet // The map keys and loop keys that were found there.
}

// Secrets works out what the evidence shows to be secret.
//
// Fields and texts lead to each other. A secret field gives a text, another function may copy that text to a new field, and a patch
// may read it there. So the search is repeated until it finds no new text.
func (e *Evidence) Secrets() *Secrets {
	s := &Secrets{salt: e.salt, names: e.names, fields: e.graph.Secrets(), given: newTextSet(e.given)}
	s.inMessages = sync.OnceValue(s.textsInMessages)
	s.public = sync.OnceValue(func() *flow.PublicWords { return flow.NewPublicWords(e.xr, e.inputs...) })
	if len(e.given)+len(e.details) == 0 && s.fields.Touching(flow.Composite(), flow.Resources(), flow.Context()) == flow.Nothing &&
		!slices.ContainsFunc(e.graph.Flows, func(f flow.Flow) bool { return s.fields.Touching(f.From...) != flow.Nothing }) {
		return s // Most XRs have no secrets.
	}

	search := search{Secrets: s, graph: e.graph, values: map[string]bool{}, keyTexts: map[string]bool{}}
	for detail := range e.details {
		search.addText(search.values, detail)
	}
	decoded := make([]any, len(e.objects))
	for i, o := range e.objects {
		decoded[i] = wire.Read(o.value).Decode()
	}
	for known := -1; known < len(search.values)+len(search.keyTexts); {
		known = len(search.values) + len(search.keyTexts)
		s.derived, s.keys = newTextSet(search.values), newTextSet(search.keyTexts)
		search.graph.Copies = nil
		for i, o := range e.objects {
			walk(decoded[i], o.at, search.findCopy)
		}
		s.fields = search.graph.Secrets()
		for i, o := range e.objects {
			if !o.isObservedResource && s.fields.Touching(o.at) != flow.Nothing {
				walk(decoded[i], o.at, search.findText)
			}
		}
		search.findLoopKeys()
	}
	return s
}

// A search is the state of Evidence.Secrets.
type search struct {
	*Secrets
	graph            flow.Graph
	values, keyTexts map[string]bool
}

// walk visits every value below v. The location that it passes is valid only during the visit.
func walk(v any, at flow.Location, visit func(v any, at flow.Location)) {
	var descend func(v any, at flow.Location)
	descend = func(v any, at flow.Location) {
		switch v := v.(type) {
		case []any:
			for i, item := range v {
				below := append(at, fieldpath.Item(i)) //nolint:gocritic // The array is shared on purpose.
				visit(item, below)
				descend(item, below)
			}
		case map[string]any:
			for key, item := range v {
				if below := append(at, fieldpath.Segment{Key: key}); key != managedFields { //nolint:gocritic // As above.
					visit(item, below)
					descend(item, below)
				}
			}
		}
	}
	const usualDepth = 16
	descend(v, slices.Grow(slices.Clone(at), usualDepth))
}

// findCopy notes a field whose value or key holds a known secret.
func (s *search) findCopy(v any, at flow.Location) {
	key := at[len(at)-1].Key
	if text, isText := v.(string); isText && !isTypeField(key) && s.holdsSecret(text) || key == lastApplied && isSecretCopy(v) ||
		s.hideInKey(key) != key {
		s.graph.Copies = append(s.graph.Copies, slices.Clone(at))
	}
}

func isSecretCopy(lastApplied any) bool {
	text, _ := lastApplied.(string)
	return strings.Contains(text, `"kind":"Secret"`)
}

// findText notes the value and the key of a field, if they are secret.
func (s *search) findText(v any, at flow.Location) {
	key := at[len(at)-1].Key
	if text, isScalar := value.Text(v); isScalar && !isTypeField(key) && s.fields.Covering(at) != flow.Nothing {
		s.addText(s.values, text)
	}
	if s.fields.Covering(at[:len(at)-1]) == flow.KeysAndValues {
		s.addText(s.keyTexts, key)
	}
}

// findLoopKeys notes the keys of the loops whose source is secret. It finds them in the names of the loops' resources.
func (s *search) findLoopKeys() {
	for _, f := range s.graph.Flows {
		pattern := f.To[len(f.To)-1].Key
		if !slices.Equal(f.To, flow.ResourceName(pattern)) || s.fields.Touching(f.From...) == flow.Nothing {
			continue
		}
		for _, name := range s.names {
			if key, ok := strings.CutPrefix(name, strings.TrimSuffix(pattern, fieldpath.KeyVariable)); ok && !s.public().Contain(name) {
				s.addLoopKey(key)
			}
		}
	}
}

func (s *search) addLoopKey(key string) {
	if s.addText(s.keyTexts, key); len(key) >= minContained || !s.keyTexts[key] {
		return
	}
	// The key is too short to be looked for inside other text, so note each name and map key that $(key) makes of it.
	for _, f := range s.graph.Flows {
		for _, segment := range slices.Concat(append([]flow.Location{f.To}, f.From...)...) {
			if strings.Contains(segment.Key, fieldpath.KeyVariable) {
				s.keyTexts[strings.ReplaceAll(segment.Key, fieldpath.KeyVariable, key)] = true
			}
		}
	}
}

func (s *search) addText(texts map[string]bool, text string) {
	if !texts[text] && !s.public().Contain(text) {
		texts[text] = true
	}
}
