package executable

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/crossplane/function-sdk-go/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	fnv1beta1 "github.com/crossplane/function-sdk-go/proto/v1beta1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/structpb"
)

// TestMain lets the test binary act as other programs. The name that it is run under decides which.
func TestMain(m *testing.M) {
	switch part := filepath.Base(os.Args[0]); part {
	case "exits":
		fmt.Fprint(os.Stderr, "no such flag")
		os.Exit(3)
	case "broken":
		for i := range 100 {
			fmt.Println("line", i)
		}
		fmt.Fprintln(os.Stderr, "cannot read \xff.conf")
		os.Exit(1)
	case "python", "broken-python":
		if slices.Contains(os.Args, "--network") {
			fmt.Fprintln(os.Stderr, "Error: No such option: --network")
			os.Exit(2)
		}
		if part == "broken-python" {
			fmt.Println("Cannot run function: no settings")
			return
		}
		last := &os.Args[len(os.Args)-1]
		*last = (*last)[len("unix:"):]
		playFunction(false)
	case "silent":
		fmt.Println("waiting for a licence")
		time.Sleep(time.Minute)
	case "parent":
		playParent(os.Args[1])
	case "stubborn":
		signal.Ignore(syscall.SIGTERM)
		fallthrough
	case "function", "beta":
		playFunction(part == "beta")
	default:
		os.Exit(m.Run())
	}
}

// playParent prints the ID of its child, and waits to be killed.
func playParent(dir string) {
	found, err := Find(dir, logging.NewNopLogger())
	if err != nil {
		panic(err)
	}
	s, err := Open(found, logging.NewNopLogger())
	if err != nil {
		panic(err)
	}
	rsp, err := s.Versions()[0].Function.RunFunction(context.Background(), &fnv1.RunFunctionRequest{})
	if err != nil {
		panic(err)
	}
	fmt.Println(pid(rsp), s.sockets)
	time.Sleep(time.Minute)
}

func playFunction(onlyBeta bool) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "unix", os.Args[slices.Index(os.Args, "--address")+1])
	if err != nil {
		panic(err)
	}
	service := fnv1.FunctionRunnerService_ServiceDesc
	if onlyBeta {
		service.ServiceName = fnv1beta1.FunctionRunnerService_ServiceDesc.ServiceName
	}
	server := grpc.NewServer()
	server.RegisterService(&service, fakeFunction{server: server})
	if err := server.Serve(listener); err != nil {
		panic(err)
	}
	time.Sleep(time.Minute)
}

// A fakeFunction does what the request's tag says, and tells how it was run.
type fakeFunction struct {
	fnv1.UnimplementedFunctionRunnerServiceServer

	server *grpc.Server
}

func (f fakeFunction) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	switch req.GetMeta().GetTag() {
	case "crash":
		panic("a bug")
	case "hang":
		time.Sleep(time.Minute)
	case "deaf":
		f.server.Stop()
	case "error":
		return nil, os.ErrInvalid
	}
	deadline, _ := ctx.Deadline()
	output, err := structpb.NewStruct(map[string]any{
		"pid": os.Getpid(), "args": strings.Join(os.Args[1:], " "),
		"env":      os.Getenv("TLS_SERVER_CERTS_DIR") + os.Getenv("VERSIONS_DIR") + os.Getenv("CLOUD_REGION"),
		"metrics":  os.Getenv("METRICS_ADDRESS"),
		"deadline": deadline.Format(time.RFC3339Nano),
	})
	return &fnv1.RunFunctionResponse{Output: output, Context: req.GetInput()}, err
}

func told(rsp *fnv1.RunFunctionResponse, field string) string {
	return rsp.GetOutput().GetFields()[field].GetStringValue()
}

func pid(rsp *fnv1.RunFunctionResponse) int {
	return int(rsp.GetOutput().GetFields()["pid"].GetNumberValue())
}
