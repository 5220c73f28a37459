package compare

import (
	"encoding/base64"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/flow"
	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/mask"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// Live returns what applying the answer after would change in the XR's live objects, beyond what Compare reports for the
// two answers. For example, both answers may agree on a field, and the cluster may have another value there.
//
// It looks only at the fields that the answer sets, because providers and the API server fill in many more.
func Live(xr *fleet.XR, before, after *Answer, ignore []Ignore) []Change {
	c := &liveComparison{comparison: comparison{ignore: ignore}, secrets: after.MaskedWith}
	if status, ok := after.Composite.Object["status"].(map[string]any); ok {
		status = maps.Clone(status)
		delete(status, "conditions") // Crossplane adds its own.
		c.object(xr.Document, flow.Composite(), before.Composite.Object, map[string]any{"status": status})
	}

	rawKeys := make(map[string]string, len(xr.Resources)) // By the masked key, which is what an answer has.
	for key := range xr.Resources {
		rawKeys[c.secrets.Key(key)] = key
	}
	for _, key := range keysOfBoth(rawKeys, after.Resources) {
		old, wasDesired := before.Resources[key]
		desired, isDesired := after.Resources[key]
		live := xr.Resources[rawKeys[key]]
		c.key, c.kind = mask.TextWithoutDigests(key), desired.text("kind")
		switch {
		case live == nil:
			if wasDesired && old.groupKind() == desired.groupKind() && xr.HasAllResources() {
				c.changes = append(c.changes, Change{Type: ResourceAdded, Resource: c.key, Kind: c.kind})
			}
		case live.At().IsBeingDeleted():
		case !isDesired:
			if !wasDesired {
				c.changes = append(c.changes, Change{Type: ResourceDeleted, Resource: c.key, Kind: live.Kind})
			}
		case live.Kind == c.kind && live.APIVersion == desired.text("apiVersion"):
			// In another API version, the same path may mean something else.
			c.object(live, c.secrets.Resource(rawKeys[key]), old.Object, appliedFields(desired.Object))
		}
	}
	return c.changes
}

// appliedFields returns the fields of a composed resource that Crossplane writes as the function gave them.
func appliedFields(object map[string]any) map[string]any {
	applied := maps.Clone(object)
	delete(applied, "status")
	delete(applied, "metadata")
	if metadata, ok := object["metadata"].(map[string]any); ok {
		applied["metadata"] = map[string]any{
			"labels":      without(metadata["labels"], fleet.CompositeLabel, "crossplane.io/claim-name", "crossplane.io/claim-namespace"),
			"annotations": without(metadata["annotations"], fleet.KeyAnnotation),
		}
	}
	return applied
}

func without(object any, keys ...string) map[string]any {
	fields, _ := object.(map[string]any)
	fields = maps.Clone(fields)
	maps.DeleteFunc(fields, func(key string, _ any) bool { return slices.Contains(keys, key) })
	return fields
}

type liveComparison struct {
	comparison
	secrets *mask.Secrets

	// These describe the live object that is being compared.
	isWhole   bool // It came from an API server, so a field that it lacks is really not set.
	isBuiltIn bool // Its kind is one of Kubernetes' own, whose values the API server rewrites.
}

func (c *liveComparison) object(live *manifest.Document, at flow.Location, before, after map[string]any) {
	c.isWhole = live.At("metadata", "resourceVersion").Exists()
	c.isBuiltIn = !strings.Contains(live.Group(), ".") || strings.HasSuffix(live.Group(), ".k8s.io")
	c.walk(nil, before, after, c.secrets.Object(decodeLike(after, live.At()), at))
}

// decodeLike decodes only the top-level fields of a live object that desired has. The others are most of its bytes.
func decodeLike(desired map[string]any, live wire.Value) map[string]any {
	object := map[string]any{"kind": live.At("kind").Text()} // Masking needs the kind.
	for key := range desired {
		switch field := live.At(key); {
		case key == "metadata":
			object[key] = map[string]any{"labels": field.At("labels").DecodeObject(), "annotations": field.At("annotations").DecodeObject()}
		case field.Exists():
			object[key] = field.Decode()
		case key == "stringData":
			// The API server moves a Secret's stringData to its data.
			texts := map[string]any{}
			for name, encoded := range live.At("data").Fields() {
				text, _ := base64.StdEncoding.DecodeString(encoded.Text())
				texts[name] = string(text)
			}
			object[key] = texts
		}
	}
	return object
}

func (c *liveComparison) walk(at fieldpath.Path, before, after, live any) {
	if c.has(live, after) || c.isIgnored(at) {
		return
	}
	if after, live, ok := both[map[string]any](after, live); ok {
		before, _ := before.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(after)) {
			c.walk(at.Field(key), fieldOf(before, key), after[key], fieldOf(live, key))
		}
		return
	}
	if (isAbsent(before) && isAbsent(live)) || (!isAbsent(before) && c.has(live, before)) {
		return // The first answer has the live value, so Compare reports this change.
	}
	if after, live, ok := both[[]any](after, live); ok {
		if live, ok := c.matchItems(live, after); ok {
			before, _ := before.([]any)
			for i := range after {
				c.walk(at.Index(i), itemOf(before, i), after[i], live[i])
			}
			return
		}
	}
	// What is live in a secret's place is likely to be an older secret, whose text nothing else knows.
	if !isAbsent(live) && (holdsDigest(before) || holdsDigest(after)) {
		live = mask.Hidden
	}
	c.add(at, live, after)
}

func holdsDigest(v any) bool { return !isEqual(v, mask.WithoutDigests(v)) }

// has reports whether applying a desired value would leave a live one as it is.
func (c *liveComparison) has(live, desired any) bool {
	if desired == nil || (isAbsent(live) && !c.isWhole) {
		return true
	}
	switch desired := desired.(type) {
	case map[string]any:
		fields, isObject := live.(map[string]any)
		for key, field := range desired {
			if !c.has(fieldOf(fields, key), field) {
				return false
			}
		}
		return isObject || isAbsent(live)
	case []any:
		items, isList := live.([]any)
		items, ok := c.matchItems(items, desired)
		return ok && (isList || isAbsent(live)) && slices.EqualFunc(items, desired, c.has)
	}
	if !c.isBuiltIn || live == desired {
		return live == desired
	}
	// Kubernetes leaves out most empty values, and writes each quantity in one way.
	return (isAbsent(live) && reflect.ValueOf(desired).IsZero()) || isSameQuantity(live, desired)
}

// matchItems returns the live item for each desired one, or false if the lists cannot be compared item by item.
// Kubernetes merges its own lists of named items, such as containers, so other controllers may have added to those.
func (c *liveComparison) matchItems(live, desired []any) ([]any, bool) {
	nameOf := func(item any) string {
		object, _ := item.(map[string]any)
		name, _ := object["name"].(string)
		return name
	}
	if !c.isBuiltIn || slices.ContainsFunc(desired, func(item any) bool { return nameOf(item) == "" }) {
		return live, len(live) == len(desired)
	}
	matched, byName := make([]any, len(desired)), map[string][]any{}
	for _, item := range live {
		byName[nameOf(item)] = append(byName[nameOf(item)], item)
	}
	for i, item := range desired {
		matched[i] = absent{}
		if rest := byName[nameOf(item)]; len(rest) > 0 {
			matched[i], byName[nameOf(item)] = rest[0], rest[1:]
		}
	}
	return matched, true
}

// isSameQuantity reports whether live is how the API server writes the quantity in desired, such as "500m" for 0.5.
func isSameQuantity(live, desired any) bool {
	text, _ := value.Text(desired)
	quantity, err := resource.ParseQuantity(text)
	return err == nil && live == quantity.String()
}
