// Package v1 is the first release of a function that composes a web server. It
// is ordinary SDK code, which knows nothing of versions.
package v1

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
	server.Object["spec"] = map[string]any{"image": in.Image, "port": 80}

	return rsp, response.SetDesiredComposedResources(rsp, map[resource.Name]*resource.DesiredComposed{"server": {Resource: server}})
}
