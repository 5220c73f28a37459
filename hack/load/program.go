package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"sync/atomic"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/prometheus/procfs"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/proto"

	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
)

// A program is a function's command line, and the request to send it.
type program struct {
	title   string
	command []string
	request *fnv1.RunFunctionRequest
}

// serve starts the program, and stops it once use has returned. Use gets a connection, and the answer to a first call.
func (p program) serve(ctx context.Context, use func(pid int, conn *grpc.ClientConn, first *fnv1.RunFunctionResponse) error) error {
	address, err := freeAddress(ctx)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, p.command[0], append(p.command[1:], "--insecure", "--address", address)...)
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot start %s: %w", p.title, err)
	}
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()

	retry := grpc.ConnectParams{Backoff: backoff.Config{BaseDelay: 50 * time.Millisecond, Multiplier: 1}, MinConnectTimeout: time.Minute}
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithConnectParams(retry))
	if err != nil {
		return err
	}
	defer conn.Close()
	patient, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	first, err := fnv1.NewFunctionRunnerServiceClient(conn).RunFunction(patient, p.request, grpc.WaitForReady(true))
	switch {
	case err != nil:
		return fmt.Errorf("%s does not answer: %w", p.title, err)
	case response.IsFatal(first):
		return fmt.Errorf("%s gives a Fatal result: %v", p.title, first.GetResults())
	}
	return use(cmd.Process.Pid, conn, first)
}

func freeAddress(ctx context.Context) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

func (p program) answer(ctx context.Context) (rsp *fnv1.RunFunctionResponse, err error) {
	err = p.serve(ctx, func(_ int, _ *grpc.ClientConn, first *fnv1.RunFunctionResponse) error {
		rsp = first
		return nil
	})
	return rsp, err
}

// bringToRest adds to the program's request what its answers would leave on the composed resources.
func (p program) bringToRest(ctx context.Context) error {
	return p.serve(ctx, func(_ int, conn *grpc.ClientConn, _ *fnv1.RunFunctionResponse) error {
		return versiontest.BringToRest(p.request, func(req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
			return fnv1.NewFunctionRunnerServiceClient(conn).RunFunction(ctx, req)
		})
	})
}

// A cost is what a process used, by its own counters.
type cost struct{ cpuMilliseconds, peakMiB float64 }

func (p program) measure(ctx context.Context, callers int, duration time.Duration) (c cost, err error) {
	// Crossplane encodes maps in a new order each time. Encode a few beforehand, so that the callers take little CPU.
	requests := make([][]byte, 8)
	for i := range requests {
		if requests[i], err = proto.Marshal(p.request); err != nil {
			return c, err
		}
	}
	err = p.serve(ctx, func(pid int, conn *grpc.ClientConn, _ *fnv1.RunFunctionResponse) error {
		process, err := procfs.NewProc(pid)
		if err != nil {
			return err
		}
		before, beforeErr := process.Stat()
		calls, callErr := keepCalling(ctx, conn, requests, callers, duration)
		after, afterErr := process.Stat()
		status, statusErr := process.NewStatus()
		c = cost{1000 * (after.CPUTime() - before.CPUTime()) / float64(calls), float64(status.VmHWM) / (1 << 20)}
		return errors.Join(beforeErr, callErr, afterErr, statusErr)
	})
	return c, err
}

// keepCalling returns how many calls it has made.
func keepCalling(ctx context.Context, conn *grpc.ClientConn, requests [][]byte, callers int, duration time.Duration) (int64, error) {
	var calls atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	end := time.Now().Add(duration)
	for range callers {
		group.Go(func() error {
			for time.Now().Before(end) {
				request := requests[calls.Add(1)%int64(len(requests))]
				if err := conn.Invoke(ctx, fnv1.FunctionRunnerService_RunFunction_FullMethodName, request, nil, grpc.ForceCodecV2(rawCodec{})); err != nil {
					return err
				}
			}
			return nil
		})
	}
	err := group.Wait()
	return calls.Load(), err
}
