package main

import (
	"context"
	"errors"
	"net"
	"os"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"
)

// floorCommand is a server that receives each request and sends a prepared answer. It shows what gRPC alone costs.
type floorCommand struct {
	Answer   []byte `arg:"" type:"filecontent"`
	Address  string
	Insecure bool
}

// newFloor returns the floor as a program, and a function that removes its file.
func newFloor(req *fnv1.RunFunctionRequest, answer *fnv1.RunFunctionResponse) (program, func(), error) {
	file, err := os.CreateTemp("", "answer")
	if err != nil {
		return program{}, nil, err
	}
	remove := func() { _ = os.Remove(file.Name()) }
	encoded, encodeErr := proto.Marshal(answer)
	_, writeErr := file.Write(encoded)
	self, selfErr := os.Executable()
	if err := errors.Join(encodeErr, writeErr, file.Close(), selfErr); err != nil {
		remove()
		return program{}, nil, err
	}
	return program{"gRPC alone", []string{self, "floor", file.Name()}, req}, remove, nil
}

func (c floorCommand) Run(ctx context.Context) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.Address)
	if err != nil {
		return err
	}
	return grpc.NewServer(grpc.ForceServerCodecV2(rawCodec{}), grpc.UnknownServiceHandler(func(_ any, call grpc.ServerStream) error {
		if err := call.RecvMsg(nil); err != nil {
			return err
		}
		return call.SendMsg(c.Answer)
	})).Serve(listener)
}

// rawCodec sends bytes as they are, and discards what it receives.
type rawCodec struct{}

func (rawCodec) Name() string { return "proto" }

func (rawCodec) Marshal(v any) (mem.BufferSlice, error) {
	return mem.BufferSlice{mem.SliceBuffer(v.([]byte))}, nil //nolint:forcetypeassert // It is given nothing else.
}

func (rawCodec) Unmarshal(mem.BufferSlice, any) error { return nil }
