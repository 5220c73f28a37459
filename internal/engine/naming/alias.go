package naming

import (
	"encoding/json"
	"slices"

	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// maxAliasBytes bounds a resource's aliases. Every item of a loop carries its
// own, and Kubernetes limits the size of an object's annotations.
const maxAliasBytes = 2 << 10

// namesIn reads an annotation that holds a JSON list of names. A malformed one has none.
func namesIn(resource wire.Value, key string) []string {
	text := resource.Annotation(key)
	if text == "" {
		return nil
	}
	var names []string
	_ = json.Unmarshal([]byte(text), &names)
	return names
}

// knownNames returns every name that some input has given the resource with a
// key, or has declared a move from. Its present name comes first.
func knownNames(resource wire.Value, key string) []string {
	var names []string
	if name := resource.Annotation(annotation.Template); name != "" {
		names = append(namesIn(resource, annotation.Formerly), name)
		slices.Reverse(names)
	}
	return append(append(names, key), namesIn(resource, annotation.Aliases)...)
}

// aliases returns the names by which another input may know a resource, except
// its present name and those in former, which have annotations of their own.
//
// The moves in the input count even if the resource was created after them.
// Otherwise restoring the input from before a move would delete the resource.
func (x *Index) aliases(t *Template, name, key string, former []string) []string {
	if name == key && !x.hasHistory && len(x.plan.sources) == 0 && x.desired[key] == nil {
		return nil
	}
	candidates := slices.Clone(x.plan.sources[name])
	if t.IsLoop {
		for _, loop := range x.plan.sources[t.Name] {
			candidates = append(candidates, loop+name[len(t.Name):])
		}
	}
	// A template that replaces an earlier step's resource must not lose what that step's moves say.
	candidates = append(candidates, namesIn(wire.Read(x.desired[key].GetResource()), annotation.Aliases)...)
	var aliases []string
	if name != key && (x.recovered[key] || x.wasRecovered(key)) {
		aliases = []string{key}
	}
	size, isListed := 0, map[string]bool{"": true, name: true, key: true}
	for _, name := range former {
		isListed[name] = true
	}
	for _, alias := range append(candidates, knownNames(x.existing(key), key)...) {
		if isListed[alias] {
			continue
		}
		if size += len(alias) + len(`"",`); size > maxAliasBytes {
			break
		}
		aliases, isListed[alias] = append(aliases, alias), true
	}
	return aliases
}

// wasRecovered reports whether Recover renamed a resource in an earlier call. Only
// such a resource has its own key among its aliases.
func (x *Index) wasRecovered(key string) bool {
	return slices.Contains(namesIn(x.existing(key), annotation.Aliases), key)
}
