package server

import (
	"strings"
	"testing"

	"google.golang.org/grpc"
)

// Every test that makes a call fails if an upgrade of gRPC takes messageReader's methods away. This one sees to that.
func TestNoCallIsReadWithoutGRPCsUndocumentedMethods(t *testing.T) {
	documented := struct{ grpc.ServerTransportStream }{}
	ctx := grpc.NewContextWithServerTransportStream(t.Context(), documented)
	_, _, err := service{}.receive(ctx, func(any) error { return nil })
	if err == nil || !strings.Contains(err.Error(), "this version of gRPC") {
		t.Errorf("the error is %v, want one that blames the version of gRPC", err)
	}
}

func TestThePoolGivesNoBufferThatIsTooShort(t *testing.T) {
	var pool bufferPool
	pool.Put(new(make([]byte, 100)))
	if got := len(*pool.Get(128)); got != 128 {
		t.Errorf("the buffer has %d bytes, want 128", got)
	}
}
