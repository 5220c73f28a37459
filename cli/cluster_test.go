package cli_test

import (
	"fmt"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/testutil/fakeapi"
)

// fakeClusters are the API servers that one script has started, by the name of their context.
type fakeClusters map[string]*fakeapi.Server

const clustersKey = "clusters"

// isolate keeps a script from every cluster that it has not started itself.
func isolate(env *testscript.Env) {
	env.Setenv("KUBECONFIG", env.WorkDir+"/no-kubeconfig")
	env.Values[clustersKey] = fakeClusters{}
}

// fakeCluster runs a fake API server, as a context in $KUBECONFIG. The first to start is the current context.
//
//	cluster NAME put FILE...        starts it, or adds or replaces objects
//	cluster NAME forbid PREFIX...   refuses the requests that start so
//	cluster NAME requests           prints the requests since it last did
//	cluster NAME stop
func fakeCluster(ts *testscript.TestScript, _ bool, args []string) {
	clusters := ts.Value(clustersKey).(fakeClusters)
	name, action, args := args[0], args[1], args[2:]
	switch action {
	case "put":
		for i := range args {
			args[i] = ts.MkAbs(args[i])
		}
		documents, err := manifest.NewReader(nil).Read(args...)
		ts.Check(err)
		if clusters[name] == nil {
			clusters[name] = fakeapi.Start(nil)
			ts.Defer(clusters[name].Close)
			kubeconfig := ts.MkAbs(name + ".kubeconfig")
			ts.Check(clusters[name].WriteKubeconfig(kubeconfig, name))
			ts.Setenv("KUBECONFIG", ts.Getenv("KUBECONFIG")+string(os.PathListSeparator)+kubeconfig)
		}
		clusters[name].Put(documents)
	case "forbid":
		clusters[name].Forbid(args...)
	case "requests":
		fmt.Fprintln(ts.Stdout(), strings.Join(clusters[name].Requests(), "\n"))
	case "stop":
		clusters[name].Close()
	default:
		ts.Fatalf("unknown action %q", action)
	}
}
