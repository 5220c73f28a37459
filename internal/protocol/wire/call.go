package wire

import (
	"context"
	"fmt"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
)

// A Function accepts requests with packed Structs, and never changes them. Its answer may be packed too, and may share
// memory with the request. It must not keep a Struct or a Value of the request after it returns, because the server reuses
// those bytes. Decoded values and text are copies, and may be kept.
type Function interface {
	RunPacked(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error)
}

type runner interface {
	RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error)
}

// Call runs fn without letting it change req. If fn is not a [Function], it gets its own copy, with ordinary Structs.
func Call(ctx context.Context, fn runner, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	if f, ok := fn.(Function); ok {
		return f.RunPacked(ctx, req)
	}
	ordinary := &fnv1.RunFunctionRequest{}
	if err := copyByEncoding(req, ordinary); err != nil {
		return nil, fmt.Errorf("cannot copy the request: %w", err)
	}
	return fn.RunFunction(ctx, ordinary)
}

// IsPacked reports whether [DecodeRequest] decoded req. If so, the answer will only be encoded again, so it may be packed too.
func IsPacked(req *fnv1.RunFunctionRequest) bool {
	return packedBytes(req.GetInput()) != nil || packedBytes(req.GetObserved().GetComposite().GetResource()) != nil
}

// UnpackResponse makes every Struct in rsp an ordinary one that shares nothing
// with the request.
func UnpackResponse(rsp *fnv1.RunFunctionResponse) error {
	if err := copyByEncoding(rsp, rsp); err != nil {
		return fmt.Errorf("cannot unpack the response: %w", err)
	}
	return nil
}

func copyByEncoding(from, to proto.Message) error {
	b, err := proto.Marshal(from)
	if err != nil {
		return err
	}
	return proto.Unmarshal(b, to)
}
