// Package v2 is the second release. It began as a copy of v1, which is frozen:
// code that the two shared could change what v1 composes.
package v2

import (
	"context"
	"fmt"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/request"
	"github.com/crossplane/function-sdk-go/resource"
	"github.com/crossplane/function-sdk-go/resource/composed"
	"github.com/crossplane/function-sdk-go/response"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Input is the function's own input type.
type Input struct {
	metav1.TypeMeta `json:",inline"`

	Image string `json:"image"`
}

// DeepCopyObject implements runtime.Object.
func (in *Input) DeepCopyObject() runtime.Object { return new(*in) }

// Function composes a Server for each Website.
type Function struct{}

// RunFunction runs the function.
func (*Function) RunFunction(_ context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	rsp := response.To(req, response.DefaultTTL)
	in := &Input{}
	if err := request.GetInput(req, in); err != nil {
		response.Fatal(rsp, fmt.Errorf("cannot read the input: %w", err))
		return rsp, nil
	}

	server := composed.New()
	server.SetAPIVersion("web.example.org/v1")
	server.SetKind("Server")
	server.Object["spec"] = map[string]any{"image": in.Image, "port": 8080, "runAsNonRoot": true}

	return rsp, response.SetDesiredComposedResources(rsp, map[resource.Name]*resource.DesiredComposed{"server": {Resource: server}})
}
