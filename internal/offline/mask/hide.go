package mask

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/flow"
)

const (
	// Hidden is what people see in place of a secret.
	Hidden = "(sensitive)"

	digestPrefix = "(sensitive, digest "

	// lastApplied holds a copy of a whole object, including a Secret's data.
	lastApplied = "kubectl.kubernetes.io/last-applied-configuration"
)

// Resource returns the location of the composed resource with a key.
func (s *Secrets) Resource(key string) flow.Location { return flow.Resource(cmp.Or(s.names[key], key)) }

// Object returns a copy of a whole object with digests in place of its secrets. Masking it again changes nothing.
func (s *Secrets) Object(object map[string]any, at flow.Location) map[string]any {
	if object == nil {
		return nil
	}
	masked := make(map[string]any, len(object))
	for key, v := range object {
		// Comparisons need the object's type and the names of its top-level fields.
		if _, isText := v.(string); isText && isTypeField(key) {
			masked[key] = v
		} else {
			masked[key] = s.hide(v, at.Field(key), isAlwaysSecret(object, key))
		}
	}
	return masked
}

// Value returns a copy of the value at a location, with digests in place of its secrets.
func (s *Secrets) Value(v any, at flow.Location) any { return s.hide(v, slices.Clone(at), false) }

// Whole returns a copy of the value at a location, with digests in place of all its scalars and its secret keys.
func (s *Secrets) Whole(v any, at flow.Location) any { return s.hide(v, slices.Clone(at), true) }

// hide appends to at, so the caller must own its array.
func (s *Secrets) hide(v any, at flow.Location, isSecret bool) any {
	level := s.fields.Covering(at)
	isSecret = isSecret || level != flow.Nothing
	switch v := v.(type) {
	case nil:
		return nil
	case []any:
		masked := make([]any, len(v))
		for i, item := range v {
			masked[i] = s.hide(item, append(at, fieldpath.Item(i)), isSecret)
		}
		return masked
	case map[string]any:
		masked := make(map[string]any, len(v))
		for key, item := range v {
			masked[s.key(key, level)] = s.hide(item, append(at, fieldpath.Segment{Key: key}), isSecret || isAlwaysSecret(v, key))
		}
		return masked
	case string:
		isSecret = isSecret || (len(at) == 0 || !isTypeField(at[len(at)-1].Key)) && s.holdsSecret(v)
	}
	if isSecret {
		return s.Digest(v)
	}
	return v
}

func isAlwaysSecret(object map[string]any, key string) bool {
	return key == lastApplied || flow.IsSecretData(key) && object["kind"] == "Secret"
}

// isTypeField reports whether a field is exempt from the search for secret text. A user name such as "postgres" is part of many API
// groups, and one hidden type could not be told from another.
func isTypeField(key string) bool { return key == "apiVersion" || key == "kind" }

func (s *Secrets) holdsSecret(text string) bool {
	contains := func(secret string) bool { return len(secret) >= minContained && strings.Contains(text, secret) }
	return s.given.members[text] || slices.ContainsFunc(s.given.in(text), contains) || slices.ContainsFunc(s.derived.in(text), contains) ||
		slices.ContainsFunc(s.keys.in(text), contains)
}

// Key returns a resource's key, or a connection detail's name, with digests in place of its secrets.
func (s *Secrets) Key(key string) string { return s.key(key, flow.Nothing) }

// key takes the level of the map that has the key.
func (s *Secrets) key(key string, level flow.Level) string {
	switch {
	case strings.Contains(key, digestPrefix):
		return key
	case level == flow.KeysAndValues && !s.public().Contain(key):
		return s.Digest(key)
	}
	return s.hideInKey(key)
}

// hideInKey spares public words. Otherwise a user name such as "database" would hide the resource and the fields of that name.
func (s *Secrets) hideInKey(key string) string {
	var pairs []string
	for _, texts := range [...][]string{s.keys.in(key), s.derived.in(key), s.given.in(key)} {
		for _, secret := range texts {
			isIn := key == secret || len(secret) >= minContained && strings.Contains(key, secret)
			if isIn && !s.public().Contain(secret) && !s.public().Contain(key) {
				pairs = append(pairs, secret, s.Digest(secret))
			}
		}
	}
	if len(pairs) == 0 {
		return key
	}
	return strings.NewReplacer(pairs...).Replace(key)
}

// Path returns the path of a field in the object at a location, with digests in place of the secrets in its keys.
func (s *Secrets) Path(path fieldpath.Path, object flow.Location) fieldpath.Path {
	masked, at := slices.Clone(path), slices.Concat(object, path)
	for i, segment := range path {
		if !segment.IsIndex && !segment.Wildcard {
			masked[i].Key = s.key(segment.Key, s.fields.Covering(at[:len(object)+i]))
		}
	}
	return masked
}

// Message returns a message without the secrets that it quotes.
func (s *Secrets) Message(message string) string {
	// The given secrets go first and alone, as release 6fa7dfd had it. Masking a message from one of its snapshots again then gives
	// the same result as masking the original.
	message = without(message, s.given.in(message)...)
	return without(message, s.inMessages().in(message)...)
}

// textsInMessages returns the derived secrets as a message has them once the given ones are hidden, both plain and escaped.
func (s *Secrets) textsInMessages() textSet {
	texts := map[string]bool{}
	for _, secret := range slices.Concat(s.derived.all(), s.keys.all()) {
		if rest := without(secret, s.given.in(secret)...); rest != Hidden {
			quoted := strconv.Quote(rest)
			texts[rest], texts[quoted[1:len(quoted)-1]] = true, true
		}
	}
	return newTextSet(texts)
}

func without(message string, secrets ...string) string {
	for _, secret := range secrets {
		message = strings.ReplaceAll(message, strconv.Quote(secret), Hidden)
		if len(secret) >= minContained {
			message = strings.ReplaceAll(message, secret, Hidden)
		}
	}
	return message
}

// Digest returns the text that stands for a scalar, or for the bytes of a connection detail. The digest of a digest is itself.
// Snapshots store digests, so how they are made must never change.
func (s *Secrets) Digest(scalar any) string {
	if text, ok := scalar.(string); ok && strings.HasPrefix(text, digestPrefix) {
		return text
	}
	mac := hmac.New(sha256.New, []byte(s.salt))
	_ = json.NewEncoder(mac).Encode(scalar) // Scalars always encode.
	return fmt.Sprintf("%s%x)", digestPrefix, mac.Sum(nil)[:6])
}

var digestPattern = regexp.MustCompile(regexp.QuoteMeta(digestPrefix) + `[0-9a-f]+\)`)

// TextWithoutDigests returns a masked key or path that is fit to show.
func TextWithoutDigests(text string) string {
	return digestPattern.ReplaceAllLiteralString(text, Hidden)
}

// WithoutDigests returns a copy of a masked value that is fit to show. Hidden keys that would then look alike are numbered.
func WithoutDigests(v any) any {
	switch v := v.(type) {
	case string:
		return TextWithoutDigests(v)
	case []any:
		shown := make([]any, len(v))
		for i, item := range v {
			shown[i] = WithoutDigests(item)
		}
		return shown
	case map[string]any:
		shown, uses := make(map[string]any, len(v)), map[string]int{}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			text := TextWithoutDigests(key)
			if uses[text]++; uses[text] > 1 {
				text += " " + strconv.Itoa(uses[text])
			}
			shown[text] = WithoutDigests(v[key])
		}
		return shown
	}
	return v
}
