// Package scripted makes the requests for the dispatcher's records, and answers them. It gives the dispatcher small
// versions that do what a script in the input says, so those records do not depend on the engine.
//
// The stored requests hold scripts. So a script may gain a field, but a field that exists must keep its meaning.
//
//nolint:staticcheck // Crossplane 1.x knows only the deprecated extra_resources.
package scripted

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"
)

type (
	object = map[string]any
	list   = []any
)

// A script says what one version answers. The input has one for each version, under "scripts".
type script struct {
	Resources map[string]object `json:"resources,omitempty"`
	TTL       string            `json:"ttl,omitempty"` // Without it, the answer has none.

	// CopyAnnotations puts the XR's annotations on each resource, as a patch might.
	CopyAnnotations bool `json:"copyAnnotations,omitempty"`
	// Report adds a Warning and a condition of the version's own.
	Report bool `json:"report,omitempty"`
	// Failure is "fatal", "error", "panic" or "nil". It happens once the requirements have been answered.
	Failure string `json:"failure,omitempty"`

	// Requires are asked for one after the other: each as soon as the one before it has been answered.
	Requires []requirement `json:"requires,omitempty"`
	// NeverSettles asks for something else on every call.
	NeverSettles bool `json:"neverSettles,omitempty"`
}

// A requirement asks for a ConfigMap, or for a schema.
type requirement struct {
	Key   string `json:"key"`
	Name  string `json:"name"`
	Field string `json:"field"` // "resources", "extraResources" or "schemas".
}

// A version follows the script under its name.
type version string

func (v version) RunFunction(_ context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	var s script
	if written, ok := req.GetInput().GetFields()["scripts"].GetStructValue().GetFields()[string(v)]; ok {
		if err := convert(written.AsInterface(), &s); err != nil {
			return nil, err
		}
	}
	rsp := &fnv1.RunFunctionResponse{Meta: &fnv1.ResponseMeta{Tag: req.GetMeta().GetTag()}, Desired: v.compose(s, req)}
	if ttl, err := time.ParseDuration(s.TTL); err == nil {
		rsp.Meta.Ttl = durationpb.New(ttl)
	}
	// The context counts the calls, which shows whose context each call was given.
	values := req.GetContext().AsMap()
	calls, _ := values[string(v)].(float64)
	values[string(v)] = calls + 1
	rsp.Context = toStruct(values)

	if s.Report {
		rsp.Results = []*fnv1.Result{{Severity: fnv1.Severity_SEVERITY_WARNING, Reason: new("From-" + string(v))}}
		rsp.Conditions = []*fnv1.Condition{{Type: "Own", Status: fnv1.Status_STATUS_CONDITION_TRUE, Reason: string(v)}}
	}
	if s.NeverSettles {
		s.Requires = []requirement{{Key: "next", Name: fmt.Sprint("config-", calls), Field: "extraResources"}}
	}
	if answered := require(s.Requires, req, rsp); !answered {
		return rsp, nil
	}
	return fail(s.Failure, rsp)
}

// compose adds the script's resources to the desired state. It writes what the version was given to the XR's status.
func (v version) compose(s script, req *fnv1.RunFunctionRequest) *fnv1.State {
	desired := &fnv1.State{Resources: map[string]*fnv1.Resource{}}
	proto.Merge(desired, req.GetDesired())
	for key, o := range s.Resources {
		o["spec"] = object{"by": string(v)}
		if s.CopyAnnotations {
			xr := req.GetObserved().GetComposite().GetResource().AsMap()
			maps.Copy(objectAt(o, "metadata", "annotations"), objectAt(xr, "metadata", "annotations"))
		}
		desired.Resources[key] = &fnv1.Resource{Resource: toStruct(o)}
	}
	given := object{"version": string(v), "input": slices.Sorted(maps.Keys(req.GetInput().GetFields()))}
	for field, answers := range map[string]map[string]*fnv1.Resources{
		"resources":      req.GetRequiredResources(),
		"extraResources": req.GetExtraResources(),
	} {
		for key, found := range answers {
			names := list{}
			for _, item := range found.GetItems() {
				names = append(names, objectAt(item.GetResource().AsMap(), "metadata")["name"])
			}
			objectAt(given, field)[key] = names
		}
	}
	for key, schema := range req.GetRequiredSchemas() {
		objectAt(given, "schemas")[key] = schema.GetOpenapiV3().AsMap()
	}
	desired.Composite = &fnv1.Resource{Resource: toStruct(object{"status": given})}
	return desired
}

// require adds requirements to rsp, up to the first that req does not answer. It reports whether req answers them all.
func require(requirements []requirement, req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) bool {
	for _, r := range requirements {
		selectors := map[string]*fnv1.ResourceSelector{
			r.Key: {ApiVersion: "v1", Kind: "ConfigMap", Match: &fnv1.ResourceSelector_MatchName{MatchName: r.Name}},
		}
		var more fnv1.Requirements
		var answered bool
		switch r.Field {
		case "resources":
			more.Resources = selectors
			_, answered = req.GetRequiredResources()[r.Key]
		case "extraResources":
			more.ExtraResources = selectors
			_, answered = req.GetExtraResources()[r.Key]
		default:
			more.Schemas = map[string]*fnv1.SchemaSelector{r.Key: {ApiVersion: "example.org/v1", Kind: r.Name}}
			_, answered = req.GetRequiredSchemas()[r.Key]
		}
		proto.Merge(rsp, &fnv1.RunFunctionResponse{Requirements: &more})
		if !answered {
			return false
		}
	}
	return true
}

func fail(failure string, rsp *fnv1.RunFunctionResponse) (*fnv1.RunFunctionResponse, error) {
	switch failure {
	case "fatal":
		rsp.Results = append(rsp.Results, &fnv1.Result{Severity: fnv1.Severity_SEVERITY_FATAL, Message: "the script says so"})
	case "error":
		return nil, errors.New("the script says so")
	case "panic":
		panic("the script says so")
	case "nil":
		rsp = nil
	}
	return rsp, nil
}

// objectAt returns the object at a path, and makes it if there is none.
func objectAt(o object, path ...string) object {
	for _, key := range path {
		child, ok := o[key].(object)
		if !ok {
			child = object{}
			o[key] = child
		}
		o = child
	}
	return o
}

// convert copies a value into one of another type, by way of JSON.
func convert(from, to any) error {
	text, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, to)
}

func toStruct(o object) *structpb.Struct {
	s := &structpb.Struct{}
	if err := convert(o, s); err != nil {
		panic(err)
	}
	return s
}
