// Package mask hides secrets: the data of Secrets, however deeply they are
// embedded, connection details, credentials, and copies of those elsewhere.
//
// A hidden value becomes a digest, so that a change to it can still be seen.
package mask

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

const (
	// Hidden is what people see in place of a secret.
	Hidden = "(sensitive)"

	digestPrefix = "(sensitive, digest "

	// minContained is the length from which a secret is looked for inside other
	// text. A shorter one would be found there by chance.
	minContained = 6

	// lastApplied holds a copy of a whole object, a Secret's data included.
	lastApplied = "kubectl.kubernetes.io/last-applied-configuration"
)

// A Set is the secrets of one XR.
type Set struct {
	salt   string
	values map[string]bool
}

// NewSet returns an empty Set. The salt keeps digests from showing which XRs
// share a secret.
func NewSet(salt string) *Set { return &Set{salt: salt, values: map[string]bool{}} }

// Empty reports whether the set knows of no secret.
func (s *Set) Empty() bool { return len(s.values) == 0 }

// AddData adds connection details or credentials.
func (s *Set) AddData(data map[string][]byte) {
	for _, value := range data {
		s.add(string(value))
	}
}

// AddSecrets adds the data of every Secret that an object is or wraps.
func (s *Set) AddSecrets(object *structpb.Struct) {
	// Few objects hold the word at all, and a search of their bytes is far cheaper than a walk.
	if encoded, err := proto.Marshal(object); err != nil || bytes.Contains(encoded, []byte("Secret")) {
		s.addSecretsIn(wire.Read(object))
	}
}

func (s *Set) addSecretsIn(value wire.Value) {
	for item := range value.Items() {
		s.addSecretsIn(item)
	}
	for key, below := range value.Fields() {
		switch {
		case key == "kind" && below.Text() == "Secret":
			s.AddData(SecretData(value))
		case key != "managedFields": // Most of an object's bytes, and none of its values.
			s.addSecretsIn(below)
		}
	}
}

// AddSet adds another set's secrets.
func (s *Set) AddSet(other *Set) { maps.Copy(s.values, other.values) }

func (s *Set) add(value string) {
	if value != "" {
		s.values[value] = true
		s.values[base64.StdEncoding.EncodeToString([]byte(value))] = true
	}
}

// SecretData returns a Secret's data as the API server would serve it.
func SecretData(secret wire.Value) map[string][]byte {
	data := map[string][]byte{}
	for key, value := range secret.At("data").Fields() {
		decoded, err := base64.StdEncoding.DecodeString(value.Text())
		if err != nil {
			decoded = []byte(value.Text()) // It is no less secret for not being encoded.
		}
		data[key] = decoded
	}
	for key, value := range secret.At("stringData").Fields() {
		data[key] = []byte(value.Text())
	}
	return data
}

// Message returns a message without the secrets that it quotes.
func (s *Set) Message(message string) string {
	// Longest first, or a secret that holds another would be left half shown.
	for _, value := range slices.SortedFunc(maps.Keys(s.values), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }) {
		message = strings.ReplaceAll(message, strconv.Quote(value), Hidden)
		if len(value) >= minContained {
			message = strings.ReplaceAll(message, value, Hidden)
		}
	}
	return message
}

func (s *Set) isIn(text string) bool {
	for value := range s.values {
		if text == value || (len(value) >= minContained && strings.Contains(text, value)) {
			return true
		}
	}
	return false
}

// Secrets returns a copy of a JSON value with digests in place of its secrets.
func (s *Set) Secrets(value any) any {
	if text, ok := value.(string); ok && s.isIn(text) {
		return s.All(text)
	}
	object, _ := value.(map[string]any)
	return mapBelow(value, func(key string, below any) any {
		if holdsSecretData(object, key) || key == lastApplied {
			return s.All(below)
		}
		// A user name such as "postgres" is in many an API group, and a hidden
		// type could not be told from another.
		if _, isText := below.(string); isText && (key == "apiVersion" || key == "kind") {
			return below
		}
		return s.Secrets(below)
	})
}

// All returns a copy of a JSON value with digests in place of all its scalars.
func (s *Set) All(value any) any {
	switch value := value.(type) {
	case map[string]any, []any, nil:
		return mapBelow(value, func(_ string, below any) any { return s.All(below) })
	case string:
		if strings.HasPrefix(value, digestPrefix) {
			return value
		}
	}
	mac := hmac.New(sha256.New, []byte(s.salt))
	_ = json.NewEncoder(mac).Encode(value) // Scalars always encode.
	return fmt.Sprintf("%s%x)", digestPrefix, mac.Sum(nil)[:6])
}

// WithoutDigests returns a copy of a masked value that is fit to show.
func WithoutDigests(value any) any {
	if text, ok := value.(string); ok && strings.HasPrefix(text, digestPrefix) {
		return Hidden
	}
	return mapBelow(value, func(_ string, below any) any { return WithoutDigests(below) })
}

// InSecretData reports whether path leads into the data of a Secret in object.
func InSecretData(object any, path fieldpath.Path) bool {
	for _, segment := range path {
		fields, _ := object.(map[string]any)
		if holdsSecretData(fields, segment.Key) {
			return true
		}
		if items, ok := object.([]any); ok && segment.Index < len(items) {
			object = items[segment.Index]
		} else {
			object = fields[segment.Key]
		}
	}
	return false
}

func holdsSecretData(object map[string]any, key string) bool {
	return value.IsSecretData(key) && object["kind"] == "Secret"
}

// mapBelow copies an object or a list through change. It returns a scalar as it is.
func mapBelow(value any, change func(key string, below any) any) any {
	switch value := value.(type) {
	case map[string]any:
		changed := make(map[string]any, len(value))
		for key, below := range value {
			changed[key] = change(key, below)
		}
		return changed
	case []any:
		changed := make([]any, len(value))
		for i, below := range value {
			changed[i] = change("", below)
		}
		return changed
	}
	return value
}
