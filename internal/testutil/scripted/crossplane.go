//nolint:staticcheck // Crossplane 1.x knows only the deprecated extra_resources.
package scripted

import (
	"maps"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
)

// A release is the first release of Crossplane that treats requirements in a certain way.
type release int

const (
	crossplane116 release = iota // It uses the v1beta1 service, and may take any answer as final.
	crossplane120                // It answers extra_resources.
	crossplane20                 // It answers resources too.
	crossplane22                 // It lists its capabilities, and answers schemas.
	crossplane24                 // Its first call has what the step required in the last reconcile.
)

// maxCalls is how often Crossplane calls one step in one reconcile.
const maxCalls = 6

// runStep calls a step until its requirements settle. It returns the final answer, or nil if there is none.
func (w *world) runStep(step int, req *fnv1.RunFunctionRequest) *fnv1.RunFunctionResponse {
	req.Meta = &fnv1.RequestMeta{Tag: "tag"}
	if w.release >= crossplane22 {
		req.Meta.Capabilities = []fnv1.Capability{
			fnv1.Capability_CAPABILITY_CAPABILITIES, fnv1.Capability_CAPABILITY_REQUIRED_RESOURCES, fnv1.Capability_CAPABILITY_REQUIRED_SCHEMAS,
		}
	}
	if w.release >= crossplane20 {
		req.RequiredResources = w.find(w.lastRequired[step])
		maps.Copy(req.RequiredResources, w.find(w.declared))
	}
	first := req
	var previous *fnv1.Requirements
	for call := range maxCalls {
		rsp := w.call(step, call, req)
		wants := rsp.GetRequirements()
		if rsp == nil || isFatal(rsp) || w.release == crossplane116 {
			return rsp
		}
		next := w.withAnswers(first, wants)
		if proto.Equal(wants, previous) || w.release == crossplane24 && call == 0 && proto.Equal(next, req) {
			if w.release == crossplane24 {
				w.lastRequired[step] = map[string]*fnv1.ResourceSelector{}
				maps.Copy(w.lastRequired[step], wants.GetResources())
				maps.Copy(w.lastRequired[step], wants.GetExtraResources())
			}
			return rsp
		}
		req, previous = next, wants
		req.Context = rsp.GetContext()
	}
	return nil
}

func isFatal(rsp *fnv1.RunFunctionResponse) bool {
	return slices.ContainsFunc(rsp.GetResults(), func(r *fnv1.Result) bool { return r.GetSeverity() == fnv1.Severity_SEVERITY_FATAL })
}

func (w *world) withAnswers(first *fnv1.RunFunctionRequest, wants *fnv1.Requirements) *fnv1.RunFunctionRequest {
	req := proto.CloneOf(first)
	req.ExtraResources = w.find(wants.GetExtraResources())
	if w.release >= crossplane20 {
		req.RequiredResources = w.find(wants.GetResources())
		for key, found := range first.GetRequiredResources() {
			if req.GetRequiredResources()[key] == nil {
				req.RequiredResources[key] = found
			}
		}
	}
	if w.release >= crossplane22 {
		req.RequiredSchemas = map[string]*fnv1.Schema{}
		for key, s := range wants.GetSchemas() {
			req.RequiredSchemas[key] = &fnv1.Schema{OpenapiV3: toStruct(object{"title": s.GetKind()})}
		}
	}
	return req
}

// find fetches the revisions and ConfigMaps that selectors match. Every ConfigMap exists, except one named "missing".
func (w *world) find(selectors map[string]*fnv1.ResourceSelector) map[string]*fnv1.Resources {
	answers := map[string]*fnv1.Resources{}
	for key, s := range selectors {
		found := &fnv1.Resources{}
		if s.GetKind() == "ConfigMap" && s.GetMatchName() != "missing" {
			configMap := object{"apiVersion": "v1", "kind": "ConfigMap", "metadata": object{"name": s.GetMatchName()}}
			found.Items = append(found.Items, &fnv1.Resource{Resource: toStruct(configMap)})
		}
		for _, revision := range w.revisions {
			if s.GetKind() == revision["kind"] && (s.GetMatchLabels() != nil || s.GetMatchName() == objectAt(revision, "metadata")["name"]) {
				found.Items = append(found.Items, &fnv1.Resource{Resource: toStruct(revision)})
			}
		}
		answers[key] = found
	}
	return answers
}
