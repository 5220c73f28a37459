package scripted

import (
	"context"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"

	"github.com/function-versioned/function-versioned/dispatch"
)

const passthroughAPIVersion = "pt.fn.crossplane.io/v1beta1" //nolint:gosec // It is no password.

// A Setting is what the dispatcher's answer depends on, beside the request.
type Setting struct {
	Now time.Time `json:"now"`
	// BetaService means that the call comes through the v1beta1 gRPC service, as it did before Crossplane 1.17.
	BetaService bool `json:"betaService,omitempty"`
	// OwnBundle is a bundle with no default version, no passthrough, and a TTL of its own.
	OwnBundle bool `json:"ownBundle,omitempty"`
}

// A Call is a request with its setting.
type Call struct {
	Name    string
	Setting Setting
	Request *fnv1.RunFunctionRequest
}

// Answer calls a dispatcher that has the scripted versions v1, v2 and v10. As text, v10 sorts before v2, so an answer
// shows whether the dispatcher goes by the order of the bundle.
func Answer(ctx context.Context, s Setting, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	var versions []dispatch.Version
	for _, name := range versionNames() {
		versions = append(versions, dispatch.Version{Name: name, Function: version(name)})
	}
	options := []dispatch.Option{dispatch.WithDefault("v1"), dispatch.WithPassthrough(passthroughAPIVersion, "v1")}
	if s.OwnBundle {
		options = []dispatch.Option{dispatch.WithTTL(5 * time.Minute)}
	}
	d, err := dispatch.New(versions, append(options, dispatch.WithClock(func() time.Time { return s.Now }))...)
	if err != nil {
		return nil, err
	}
	if s.BetaService {
		ctx = grpc.NewContextWithServerTransportStream(ctx, betaStream{})
	}
	return d.RunFunction(ctx, req)
}

func versionNames() []string { return []string{"v1", "v2", "v10"} }

// A betaStream only says which gRPC method was called.
type betaStream struct{ grpc.ServerTransportStream }

func (betaStream) Method() string {
	return "/apiextensions.fn.proto.v1beta1.FunctionRunnerService/RunFunction"
}
