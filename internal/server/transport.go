package server

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"

	"github.com/function-versioned/function-versioned/internal/server/admission"
)

// A messageReader is the part of gRPC's stream that reads a message's length apart from its body. gRPC's own interfaces
// offer only the whole message, and by then its memory has been taken. These methods are not documented, so there is no
// fallback: if an upgrade takes them away, every call fails, and with it the tests.
type messageReader interface {
	ReadMessageHeader(header []byte) error
	Read(n int) (mem.BufferSlice, error)
	RecvCompress() string
}

// receive admits a call, and then reads its request. The caller must free the body and release the ticket.
func (s service) receive(ctx context.Context, decode func(any) error) (_ requestBody, _ *admission.Ticket, err error) {
	stream, ok := grpc.ServerTransportStreamFromContext(ctx).(messageReader)
	if !ok {
		return requestBody{}, nil, status.Error(codes.Internal, "the function cannot learn a request's size from this version of gRPC")
	}
	// The size of a compressed request cannot be known beforehand, so assume the worst.
	size, isSized := s.maxRequestBytes, stream.RecvCompress() == ""
	if isSized {
		if size, err = s.readSize(stream); err != nil {
			return requestBody{}, nil, err
		}
	}
	ticket, err := s.gate.Admit(ctx, size)
	if err != nil {
		return requestBody{}, nil, err
	}
	var body requestBody
	if isSized {
		err = body.readFrom(stream, size)
	} else {
		err = decode(&body)
	}
	if err != nil {
		ticket.Release()
		return requestBody{}, nil, err
	}
	return body, ticket, nil
}

func (s service) readSize(stream messageReader) (int, error) {
	var header [5]byte // A flag for compression, and the length.
	if err := stream.ReadMessageHeader(header[:]); err != nil {
		return 0, readError(err)
	}
	size := int64(binary.BigEndian.Uint32(header[1:]))
	switch {
	case header[0] != 0:
		return 0, status.Error(codes.Internal, "the request is compressed, but the call names no encoding")
	case size > int64(s.maxRequestBytes):
		return 0, status.Errorf(codes.ResourceExhausted,
			"the request has %d bytes, and the function accepts %d: raise --max-recv-message-size", size, s.maxRequestBytes)
	}
	return int(size), nil
}

func readError(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return status.Error(codes.Internal, "the call ended before its request did")
	}
	return err
}

// A requestBody is an encoded request.
type requestBody struct{ mem.Buffer }

func (b *requestBody) readFrom(stream messageReader, size int) error {
	data, err := stream.Read(size)
	if err != nil {
		return readError(err)
	}
	defer data.Free()
	b.copyFrom(data)
	return nil
}

func (b *requestBody) copyFrom(data mem.BufferSlice) { b.Buffer = data.MaterializeToBuffer(buffers) }

// A responseBody is an encoded response.
type responseBody struct{ mem.Buffer }

// newResponseBody takes over the call's ticket. gRPC sends a response after the call has returned, and only as fast as the
// caller reads it, so its memory must count until then.
func newResponseBody(encoded []byte, ticket *admission.Ticket) responseBody {
	// gRPC does not free the buffers of a connection that breaks, so do not wait for that for ever.
	const negligible, sendTimeout = 16 << 10, 10 * time.Second
	if len(encoded) <= negligible {
		ticket.Release()
		return responseBody{mem.NewBuffer(&encoded, buffers)}
	}
	ticket.Shrink(int64(cap(encoded)))
	return responseBody{mem.NewBuffer(&encoded, releaser{ticket: ticket, timeout: time.AfterFunc(sendTimeout, ticket.Release)})}
}

// A releaser poses as the pool of one buffer, to learn when gRPC has sent it.
type releaser struct {
	mem.NopBufferPool

	ticket  *admission.Ticket
	timeout *time.Timer
}

func (r releaser) Put(b *[]byte) {
	buffers.Put(b)
	r.timeout.Stop()
	r.ticket.Release()
}

// codec passes the function's messages through as bytes. Those of the health and reflection services are encoded as usual.
type codec struct{ encoding.CodecV2 }

func newCodec() codec { return codec{encoding.GetCodecV2(proto.Name)} }

func (c codec) Marshal(v any) (mem.BufferSlice, error) {
	if body, ok := v.(responseBody); ok {
		return mem.BufferSlice{body.Buffer}, nil
	}
	return c.CodecV2.Marshal(v)
}

func (c codec) Unmarshal(data mem.BufferSlice, v any) error {
	if body, ok := v.(*requestBody); ok {
		body.copyFrom(data)
		return nil
	}
	return c.CodecV2.Unmarshal(data, v)
}
