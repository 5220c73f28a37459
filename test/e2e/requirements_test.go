//go:build e2e

package e2e

import (
	"context"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"time"

	sdk "github.com/crossplane/function-sdk-go"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/response"

	"github.com/function-versioned/function-versioned/dispatch"
	v1 "github.com/function-versioned/function-versioned/versions/v1"
	v2 "github.com/function-versioned/function-versioned/versions/v2"
)

// The scenarios in this file make the function ask Crossplane for something before it can answer. With its response cache
// on, Crossplane 1.20 takes such a request for the final answer if it has a TTL, and deletes every composed resource.

// Without logicVersion, the function must ask for the CompositionRevision to read its label.
func removingLogicVersionKeepsEverything(s *scenario) {
	s.installOurs()
	input := ownInput + s.named("db", "cache")
	s.publish(input + "logicVersion: v1")
	a := s.create("shop")
	a.expect("v1", "Input")
	before := a.protectParts()

	s.publish(input)
	a.expect("v1", "AwaitingChoice")
	a.unchanged(before)

	s.publish(input, versionKey+": v2")
	a.expect("v2", "Revision")
	a.keeps(before, "db", "cache")
}

// The target version has a requirement that the present one lacks, so the trial takes more than one call.
func aTrialWithRequirementsKeepsEverything(s *scenario) {
	s.installOurs("--versions-dir", versionsFolder(s))
	input := ownInput + s.named("db", "cache")
	s.publish(input + "logicVersion: v1")
	a := s.create("shop")
	a.expect("v1", "Input")
	before := a.protectParts()

	s.publish(input + "logicVersion: v2\nrollout: {}")
	a.expect("v1", "Blocked")
	a.unchanged(before)

	s.apply(s.t, parse(s.t, `{apiVersion: %s, kind: EnvironmentConfig, metadata: {name: %s}}`, environmentAPI, s.name))
	a.expect("v2", "RolledOut")
	a.keeps(before, "db", "cache")

	// The trial is over, and v2 now asks on its own.
	a.expect("v2", "RolledOut")
	a.keeps(before, "db", "cache")
}

// versionsFolder returns a folder for --versions-dir. Both versions in it are this test binary: see serveVersion.
func versionsFolder(s *scenario) string {
	self, err := os.Executable()
	if err != nil {
		s.t.Fatal(err)
	}
	folder := s.t.TempDir()
	for _, name := range []string{"v1", "v2"} {
		if err := os.Symlink(self, filepath.Join(folder, name)); err != nil {
			s.t.Fatal(err)
		}
	}
	write(s.t, filepath.Join(folder, "v2.args"), []byte("--require "+s.name))
	return folder
}

// serveVersion serves a built-in version as a function of its own. It returns only if that fails.
func serveVersion(name string) error {
	flags := flag.NewFlagSet(name, flag.ExitOnError)
	network, address, insecure := flags.String("network", "", ""), flags.String("address", "", ""), flags.Bool("insecure", false, "")
	fn := &requiringFunction{version: v1.New(time.Hour)}
	if name == "v2" {
		fn.version = v2.New(time.Hour)
	}
	flags.StringVar(&fn.required, "require", "", "")
	_ = flags.Parse(os.Args[1:]) // It exits on an error.
	return sdk.Serve(fn, sdk.Listen(*network, *address), sdk.Insecure(*insecure), sdk.WithMetricsServer(""))
}

// A requiringFunction runs a version once it has been given an EnvironmentConfig. It is Fatal if that does not exist.
type requiringFunction struct {
	fnv1.UnimplementedFunctionRunnerServiceServer

	version  dispatch.Version
	required string // The name of the EnvironmentConfig. If it is empty, nothing is required.
}

//nolint:staticcheck // Crossplane 1.20 knows only ExtraResources.
func (f *requiringFunction) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	if f.required == "" {
		return f.version.Function.RunFunction(ctx, req)
	}
	// Like most functions, this one gives every answer a TTL, even one that only asks.
	rsp := response.To(req, time.Hour)
	switch found, isFetched := req.GetExtraResources()["config"]; {
	case !isFetched:
	case len(found.GetItems()) == 0:
		response.Fatal(rsp, errors.New("the EnvironmentConfig does not exist"))
	default:
		var err error
		if rsp, err = f.version.Function.RunFunction(ctx, req); err != nil {
			return nil, err
		}
	}
	rsp.Requirements = &fnv1.Requirements{ExtraResources: map[string]*fnv1.ResourceSelector{
		"config": {ApiVersion: environmentAPI, Kind: "EnvironmentConfig", Match: &fnv1.ResourceSelector_MatchName{MatchName: f.required}},
	}}
	return rsp, nil
}
