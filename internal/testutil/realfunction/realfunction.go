// Package realfunction runs another project's function, so that a test can compare our answers with its answers.
package realfunction

import (
	"context"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

// A Call calls the function once.
type Call func(*fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error)

// Start runs the function until the test ends, and returns once it answers.
func Start(t *testing.T, binary string) Call {
	t.Helper()
	socket := filepath.Join(t.TempDir(), "s")
	cmd := exec.CommandContext(t.Context(), binary, "--insecure", "--network", "unix", "--address", socket)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	conn, err := grpc.NewClient("unix://"+socket, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = conn.Close()
		_ = cmd.Wait()
	})
	client := fnv1.NewFunctionRunnerServiceClient(conn)
	call := func(req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		return client.RunFunction(ctx, req, grpc.WaitForReady(true))
	}
	if _, err := call(&fnv1.RunFunctionRequest{}); err != nil {
		t.Fatalf("the function does not answer: %v", err)
	}
	return call
}
