// Package response creates a function's responses, and adds and finds their results. It replaces the SDK's package of this
// name, which would link client-go into the binary and so increase the server's memory.
package response

import (
	"slices"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/durationpb"
)

// DefaultTTL is the same as the SDK's default.
const DefaultTTL = time.Minute

// To returns an answer that has the request's desired state and context, unchanged.
func To(req *fnv1.RunFunctionRequest, ttl time.Duration) *fnv1.RunFunctionResponse {
	meta := &fnv1.ResponseMeta{Tag: req.GetMeta().GetTag(), Ttl: durationpb.New(ttl)}
	return &fnv1.RunFunctionResponse{Meta: meta, Desired: req.GetDesired(), Context: req.GetContext()}
}

// Fatal adds a result that stops the pipeline.
func Fatal(rsp *fnv1.RunFunctionResponse, err error) { add(rsp, fnv1.Severity_SEVERITY_FATAL, err) }

// Warning adds a result that becomes a Warning event on the XR.
func Warning(rsp *fnv1.RunFunctionResponse, err error) { add(rsp, fnv1.Severity_SEVERITY_WARNING, err) }

func add(rsp *fnv1.RunFunctionResponse, severity fnv1.Severity, err error) {
	rsp.Results = append(rsp.Results, &fnv1.Result{Severity: severity, Message: err.Error(), Target: fnv1.Target_TARGET_COMPOSITE.Enum()})
}

// FirstFatal returns the index of the first Fatal result, or -1.
func FirstFatal(rsp *fnv1.RunFunctionResponse) int {
	return slices.IndexFunc(rsp.GetResults(), func(r *fnv1.Result) bool { return r.GetSeverity() == fnv1.Severity_SEVERITY_FATAL })
}

// IsFatal reports whether an answer ends the pipeline.
func IsFatal(rsp *fnv1.RunFunctionResponse) bool { return FirstFatal(rsp) >= 0 }
