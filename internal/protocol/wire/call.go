package wire

import (
	"context"
	"fmt"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
)

// A Function takes packed requests, never changes them, and may give a packed
// answer that shares parts of the request.
type Function interface {
	RunPacked(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error)
}

type runner interface {
	RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error)
}

// Call runs fn and leaves req as it is. Unless fn is a Function, it gets an
// ordinary copy of its own.
func Call(ctx context.Context, fn runner, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	if f, ok := fn.(Function); ok {
		return f.RunPacked(ctx, req)
	}
	ordinary := &fnv1.RunFunctionRequest{}
	if err := recode(req, ordinary); err != nil {
		return nil, fmt.Errorf("cannot copy the request: %w", err)
	}
	return fn.RunFunction(ctx, ordinary)
}

// IsPacked reports whether req came through the Codec, so that its answer goes
// back to the wire and may be packed too.
func IsPacked(req *fnv1.RunFunctionRequest) bool {
	return packedBytes(req.GetInput()) != nil || packedBytes(req.GetObserved().GetComposite().GetResource()) != nil
}

// UnpackResponse makes every Struct in rsp an ordinary one that shares nothing
// with the request.
func UnpackResponse(rsp *fnv1.RunFunctionResponse) error {
	if err := recode(rsp, rsp); err != nil {
		return fmt.Errorf("cannot unpack the response: %w", err)
	}
	return nil
}

func recode(from, to proto.Message) error {
	b, err := proto.Marshal(from)
	if err != nil {
		return err
	}
	return proto.Unmarshal(b, to)
}
