package cli_test

import (
	"context"
	"errors"
	"flag"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	function "github.com/crossplane/function-sdk-go"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/response"
	"github.com/rogpeppe/go-internal/testscript"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/cli"
	"github.com/function-versioned/function-versioned/dispatch"
	v1 "github.com/function-versioned/function-versioned/versions/v1"
	v2 "github.com/function-versioned/function-versioned/versions/v2"
	v3 "github.com/function-versioned/function-versioned/versions/v3"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata/script")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"function-versioned": func() { cli.Main(builtIn) },
		"with-v3":            func() { cli.Main(withV3) },
		"v3-by-default":      func() { cli.Main(v3ByDefault) },
		"own-function":       func() { cli.Main(own) },
		"released-function":  serveRelease,
	})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		UpdateScripts:       *update,
		RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":          exits,
			"start-function": startFunction,
			"await":          await,
			"cluster":        fakeCluster,
		},
		Setup: func(env *testscript.Env) error {
			short, err := os.MkdirTemp("", "cli") //nolint:usetesting // A socket's path must be short.
			env.Defer(func() { _ = os.RemoveAll(short) })
			env.Setenv("TMPDIR", short)
			isolate(env)
			return errors.Join(err, copyExample(env.WorkDir, "fleet"), copyExample(env.WorkDir, "on-call"))
		},
	})
}

// copyExample gives the scripts an example with v2 in place of the newest version, so that a new version changes no script.
func copyExample(workDir, name string) error {
	laterVersion, dir := regexp.MustCompile(`([ "'])v[3-9]\b`), filepath.Join(workDir, name)
	err := os.CopyFS(dir, os.DirFS("../example/"+name))
	files, _ := filepath.Glob(dir + "/*.yaml")
	for _, file := range files {
		text, readErr := os.ReadFile(file)
		err = errors.Join(err, readErr, os.WriteFile(file, laterVersion.ReplaceAll(text, []byte("${1}v2")), 0o600))
	}
	return err
}

// exits runs a program and checks its exit status: exits STATUS PROGRAM ARG...
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	if err != nil || strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d (%v), want %s", status, err, args[0])
	}
}

// startFunction serves a third party's function, at the address in $FUNCTION.
func startFunction(ts *testscript.TestScript, _ bool, _ []string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	server := grpc.NewServer()
	fnv1.RegisterFunctionRunnerServiceServer(server, &greeter{greeting: "from afar"})
	go server.Serve(listener) //nolint:errcheck // The script's calls would fail.
	ts.Defer(server.Stop)
	ts.Setenv("FUNCTION", listener.Addr().String())
}

// await waits for a file to exist, and to match a pattern if one is given: await FILE [PATTERN]
func await(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile(strings.Join(args[1:], ""))
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(10 * time.Millisecond) {
		// A socket exists, though it cannot be read.
		if text, err := os.ReadFile(ts.MkAbs(args[0])); !errors.Is(err, os.ErrNotExist) && pattern.Match(text) {
			return
		}
	}
	ts.Fatalf("%q did not appear", args)
}

func builtIn(s cli.Settings) (*dispatch.Dispatcher, error) {
	return dispatch.New([]dispatch.Version{v1.New(s.TTL), v2.New(s.TTL)},
		dispatch.WithDefault("v1"), dispatch.WithPassthrough("pt.fn.crossplane.io/v1beta1", "v1"))
}

// withV3 is apart from builtIn so that a new version does not change what every other script prints.
func withV3(s cli.Settings) (*dispatch.Dispatcher, error) {
	return dispatch.New([]dispatch.Version{v1.New(s.TTL), v2.New(s.TTL), v3.New(s.TTL)}, dispatch.WithDefault("v1"))
}

func v3ByDefault(s cli.Settings) (*dispatch.Dispatcher, error) {
	return dispatch.New([]dispatch.Version{v1.New(s.TTL), v2.New(s.TTL), v3.New(s.TTL)}, dispatch.WithDefault("v3"))
}

func own(cli.Settings) (*dispatch.Dispatcher, error) {
	return dispatch.New([]dispatch.Version{
		{Name: "old", Function: &greeter{greeting: "hello" + os.Getenv("REGRESSION")}},
		{Name: "new/../one", Function: &greeter{greeting: "hi"}},
	})
}

// serveRelease is a function that knows nothing of this project.
func serveRelease() {
	greeting, network, address := flag.String("greeting", "", ""), flag.String("network", "", ""), flag.String("address", "", "")
	insecure := flag.Bool("insecure", false, "")
	flag.Parse()
	panic(function.Serve(&greeter{greeting: *greeting}, function.Listen(*network, *address), function.Insecure(*insecure),
		function.WithMetricsServer("")))
}

// A greeter composes a ConfigMap. It uses whatever a request can carry, so that
// scripts can see what the commands send.
type greeter struct {
	fnv1.UnimplementedFunctionRunnerServiceServer
	greeting string
}

func (g *greeter) RunFunction(_ context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	rsp, input := response.To(req, time.Minute), req.GetInput().AsMap()
	data := map[string]any{"greeting": g.greeting}
	if name, ok := input["lookUp"].(string); ok {
		rsp.Requirements = &fnv1.Requirements{Resources: map[string]*fnv1.ResourceSelector{
			"wanted": {ApiVersion: "v1", Kind: "Namespace", Match: &fnv1.ResourceSelector_MatchName{MatchName: name}},
		}}
		data["found"] = strconv.Itoa(len(req.GetRequiredResources()["wanted"].GetItems()))
	}
	if input["stamp"] == true {
		data["at"] = time.Now().Format(time.RFC3339)
	}
	if token := req.GetCredentials()["api"].GetCredentialData().GetData()["token"]; token != nil {
		data["url"] = "https://" + string(token) + "@example.org"
	}
	configMap, err := structpb.NewStruct(map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "data": data})
	if rsp.GetDesired().GetResources() == nil {
		rsp.Desired = &fnv1.State{Composite: req.GetDesired().GetComposite(), Resources: map[string]*fnv1.Resource{}}
	}
	rsp.Desired.Resources["greeting"] = &fnv1.Resource{Resource: configMap, Ready: fnv1.Ready_READY_TRUE}
	return rsp, err
}
