package flow

import (
	"crypto/sha1" //nolint:gosec // It only recognises what the transform of that name made.
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// shortestPart is the length from which a text is looked for inside another. Shorter ones turn up by chance.
const shortestPart = 4

// Contents are texts that may be secret. The server cannot see the flows of other steps, but a request shows what they have
// put in Secrets. Contents recognise a text in either case, in base64 and as a digest. The zero value is empty.
type Contents struct {
	texts map[string]bool // In lower case.
}

// SecretsIn returns the Secrets' data, the connection details and the credentials of a request.
func SecretsIn(req *fnv1.RunFunctionRequest) *Contents {
	c := &Contents{}
	addResource := func(r *fnv1.Resource) {
		for _, detail := range r.GetConnectionDetails() {
			c.add(string(detail))
		}
		if wire.Mentions(r.GetResource(), "Secret") {
			c.addSecrets(wire.Read(r.GetResource()))
		}
	}
	for _, state := range []*fnv1.State{req.GetObserved(), req.GetDesired()} {
		addResource(state.GetComposite())
		for _, r := range state.GetResources() {
			addResource(r)
		}
	}
	for _, credentials := range req.GetCredentials() {
		for _, data := range credentials.GetCredentialData().GetData() {
			c.add(string(data))
		}
	}
	return c
}

// addSecrets finds embedded Secrets too.
func (c *Contents) addSecrets(v wire.Value) {
	for item := range v.Items() {
		c.addSecrets(item)
	}
	for key, below := range v.Fields() {
		if IsSecretData(key) && v.At("kind").Is("Secret") {
			c.Add(below.Decode())
		} else if key != "managedFields" {
			c.addSecrets(below)
		}
	}
}

// Add adds the strings and numbers in a JSON value.
func (c *Contents) Add(v any) {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			c.Add(item)
		}
	case map[string]any:
		for _, item := range v {
			c.Add(item)
		}
	default:
		text, _ := value.Text(v)
		c.add(text)
	}
}

func (c *Contents) add(text string) {
	if c.texts == nil {
		c.texts = map[string]bool{}
	}
	for _, form := range plainForms(text) {
		c.texts[form] = form != ""
	}
}

func plainForms(text string) []string {
	forms := []string{strings.ToLower(text)}
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
		forms = append(forms, strings.ToLower(string(decoded)))
	}
	return forms
}

// AreIn reports whether text is one of the contents, or has one in it.
func (c *Contents) AreIn(text string) bool {
	return slices.ContainsFunc(plainForms(text), func(form string) bool {
		return c.texts[form] || c.any(func(known string) bool { return hasPart(form, known) })
	})
}

// MayComeFrom reports whether one of the contents may have been made from text, or from a part of it.
func (c *Contents) MayComeFrom(text string) bool {
	b := []byte(text)
	forms := append(plainForms(text), strings.ToLower(base64.StdEncoding.EncodeToString(b)),
		fmt.Sprintf("%x", sha1.Sum(b)), fmt.Sprintf("%x", sha256.Sum256(b)), fmt.Sprintf("%x", sha512.Sum512(b))) //nolint:gosec // As above.
	return c.AreIn(text) || c.any(func(known string) bool {
		return slices.ContainsFunc(forms, func(form string) bool { return hasPart(known, form) })
	})
}

func hasPart(text, part string) bool {
	return len(part) >= shortestPart && strings.Contains(text, part)
}

func (c *Contents) any(test func(known string) bool) bool {
	for known := range c.texts {
		if test(known) {
			return true
		}
	}
	return false
}
