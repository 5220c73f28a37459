package dispatch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/exchange"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// secret returns an old step's credential. Crossplane sends a step only its own, so it must be among those of this step. It is
// matched by its Secret, as one name may mean different Secrets in different steps and revisions.
func (c *call) secret(ref exchange.SecretRef) (map[string][]byte, error) {
	own := c.ownStep()
	for _, credential := range own.Credentials {
		if sent := c.req.GetCredentials()[credential.Name]; credential.Secret == ref && sent != nil {
			return sent.GetCredentialData().GetData(), nil
		}
	}
	return nil, fmt.Errorf("it needs the Secret %s: add that to the credentials of step %.253q", ref, own.Name)
}

// hideCredentials removes this step's credentials from a text, which may quote what a Function has said.
func (c *call) hideCredentials(text string) string {
	// A shorter value is a port or a flag, and would match all over.
	const shortest = 6
	var values []string
	for _, credential := range c.req.GetCredentials() {
		for _, data := range credential.GetCredentialData().GetData() {
			if value := strings.TrimSpace(string(data)); len(value) >= shortest {
				values = append(values, value)
			}
		}
	}
	// One value may be a part of another.
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for _, value := range values {
		text = strings.ReplaceAll(text, value, "(hidden)")
	}
	return text
}

// showPipelineKey is a keyShower for a pipeline. Only a step's own input and context could tell whether the key of a loop's
// item comes from a secret, so none is shown.
func (c *call) showPipelineKey(key string) string {
	resources := []*fnv1.Resource{c.xr.Resources[key], c.req.GetDesired().GetResources()[key]}
	for _, a := range c.answers {
		resources = append(resources, a.resources()[key])
	}
	for _, r := range resources {
		if loop := wire.Read(r.GetResource()).Annotation(annotation.Loop); loop != "" {
			return loop + "-*"
		}
	}
	return c.hideCredentials(key)
}
