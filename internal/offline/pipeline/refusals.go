package pipeline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/flow"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/mask"
	"github.com/function-versioned/function-versioned/internal/offline/schema"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A Refusal is something in a desired state that the API server would not store.
type Refusal struct {
	Message string // It holds no secrets.
	// IsLikely is set if that depends on what the files cannot show. A missing field, for one, may be on the live object.
	IsLikely bool
}

// Refusals returns what the API server would refuse in the XR's status, and in each desired resource that isWanted.
func (o *Outcome) Refusals(xr *fleet.XR, isWanted func(key string) bool) []Refusal {
	if o.Err != nil {
		return nil
	}
	var refusals []Refusal
	add := func(subject string, object flow.Location, problems problem.List) {
		for _, p := range problems {
			// A message has the field's path, which may hold a secret key.
			message := strings.Replace(WithoutValue(p), p.Path.String(), o.Secrets.Path(p.Path, object).String(), 1)
			message = mask.TextWithoutDigests(o.Secrets.Message(fmt.Sprintf("the API server would refuse %s: %s", subject, message)))
			refusals = append(refusals, Refusal{message, p.Kind == schema.MissingField || p.Kind == possibleGap})
		}
	}
	add("the XR's status", flow.Composite(), statusProblems(xr, wire.Read(o.Desired.GetComposite().GetResource()).At("status")))
	for _, key := range slices.Sorted(maps.Keys(o.Desired.GetResources())) {
		if isWanted(key) {
			subject := fmt.Sprintf("the composed resource %q", o.Secrets.Key(key))
			add(subject, o.Secrets.Resource(key), resourceProblems(xr, key, o.Desired.GetResources()[key].GetResource()))
		}
	}
	return refusals
}

// WithoutValue returns the message of a schema's problem, less the value that it quotes. That may be a secret.
func WithoutValue(p problem.Problem) string {
	if i := strings.Index(p.Message, "], not "); i >= 0 && p.Kind == schema.WrongValue {
		return p.Message[:i+1]
	}
	return p.Message
}

func statusProblems(xr *fleet.XR, status wire.Value) problem.List {
	if !status.IsSet() {
		return nil
	}
	apiVersion := wire.Read(xr.Stored).At("apiVersion").Text()
	return inAll(xr.Definitions(apiVersion, xr.Kind), func(d *schema.Definition) problem.List {
		s, _ := d.Schema(apiVersion)
		return slices.DeleteFunc(s.CheckAll(map[string]any{"status": status.Decode()}), func(p problem.Problem) bool {
			return p.Kind == schema.MissingField
		})
	})
}

func resourceProblems(xr *fleet.XR, key string, desired *structpb.Struct) problem.List {
	object := wire.Read(desired)
	apiVersion, kind := object.At("apiVersion").Text(), object.At("kind").Text()
	problems := metadataProblems(object.At("metadata"))
	if xr.Resources[key] == nil {
		problems = append(problems, nameProblems(xr, xr.NameOf(key, desired), apiVersion, kind)...)
	}
	definitions := slices.DeleteFunc(slices.Clone(xr.Definitions(apiVersion, kind)), func(d *schema.Definition) bool {
		return len(d.APIVersions()) == 0
	})
	if len(definitions) == 0 {
		return append(problems, gapsIn(object, nil)...)
	}
	return append(problems, inAll(definitions, func(d *schema.Definition) problem.List {
		return d.Check(wire.Read(wire.Without(desired, "metadata")).DecodeObject())
	})...)
}

// inAll returns the problems that each of some equally near definitions finds.
func inAll(definitions []*schema.Definition, check func(*schema.Definition) problem.List) (problems problem.List) {
	for i, definition := range definitions {
		if i == 0 {
			problems = check(definition)
			continue
		}
		paths := map[string]bool{}
		for _, p := range check(definition) {
			paths[p.Path.String()] = true
		}
		problems = slices.DeleteFunc(problems, func(p problem.Problem) bool { return !paths[p.Path.String()] })
	}
	return problems
}

func metadataProblems(metadata wire.Value) (problems problem.List) {
	annotations := map[string]string{}
	for _, field := range []string{"annotations", "labels"} {
		values := metadata.At(field).DecodeObject()
		for _, key := range slices.Sorted(maps.Keys(values)) {
			at := fieldpath.At("metadata", field, key)
			text, isText := values[key].(string)
			if field == "annotations" {
				annotations[key], key, text = text, strings.ToLower(key), ""
			}
			switch {
			case !isText && values[at[2].Key] != nil:
				problems.Addf(at, "%s is not a string", at)
			case len(validation.IsQualifiedName(key)) > 0:
				problems.Addf(at, "%s has an invalid key: after an optional DNS name and a slash, a key has %s", at, labelRule)
			case len(validation.IsValidLabelValue(text)) > 0:
				problems.Addf(at, "%s has an invalid value: a label has %s", at, labelRule)
			}
		}
	}
	if err := apivalidation.ValidateAnnotationsSize(annotations); err != nil {
		problems.Addf(fieldpath.At("metadata", "annotations"), "%v", err)
	}
	return problems
}

const labelRule = "up to 63 letters, digits, dashes, underscores and dots, and starts and ends with a letter or digit"

// nameProblems finds the names that Crossplane lets pass, but that the API server does not.
func nameProblems(xr *fleet.XR, name fleet.ResourceName, apiVersion, kind string) (problems problem.List) {
	const dnsLabelRule = "up to 63 lower-case letters, digits and dashes"
	at := fieldpath.At("metadata", "name")
	switch manifest.Group(apiVersion) + "/" + kind {
	case "/Service":
		if len(validation.IsDNS1035Label(name.Name)) > 0 {
			problems.Addf(at, "the name of a Service has %s, and starts with a letter", dnsLabelRule)
		}
	case "/Namespace", "apps/StatefulSet":
		if len(validation.IsDNS1123Label(name.Name)) > 0 {
			problems.Addf(at, "the name of a %s has %s", kind, dnsLabelRule)
		}
	case "batch/Job", "batch/CronJob":
		if limit := map[string]int{"Job": 63, "CronJob": 52}[kind]; len(name.Name) > limit {
			problems.Addf(at, "the name of a %s has up to %d characters", kind, limit)
		}
	}
	switch at := fieldpath.At("metadata", "namespace"); {
	case name.Namespace != "" && len(validation.IsDNS1123Label(name.Namespace)) > 0:
		problems.Addf(at, "a namespace has %s", dnsLabelRule)
	case name.Namespace == "" && scopeOf(xr, apiVersion, kind) == schema.Namespaced && scopeOf(xr, xr.APIVersion, xr.Kind) == schema.Cluster:
		problems.Addf(at, "it is a %s with no namespace", kind)
	}
	return problems
}

// possibleGap is the kind of problem for a null in a list, where no schema says whether the list may have one.
const possibleGap = "possible-gap"

func gapsIn(value wire.Value, at fieldpath.Path) (problems problem.List) {
	for key, field := range value.Fields() {
		if kind := field.Kind(); kind == wire.Object || kind == wire.List {
			problems = append(problems, gapsIn(field, at.Field(key))...)
		}
	}
	for i, item := range slices.Collect(value.Items()) {
		if !item.IsSet() {
			return append(problems, problem.Problem{Path: at, Kind: possibleGap, Message: fmt.Sprintf("%s has a gap, at index %d", at, i)})
		}
		problems = append(problems, gapsIn(item, at.Index(i))...)
	}
	slices.SortFunc(problems, func(a, b problem.Problem) int { return cmp.Compare(a.Message, b.Message) })
	return problems
}
