//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/structpb"
)

// A replica is the function as a process, called as Crossplane would call it.
type replica struct {
	*process
	fnv1.FunctionRunnerServiceClient

	conn             *grpc.ClientConn
	address, metrics string
}

func startReplica(t *testing.T, env ...string) replica {
	t.Helper()
	r := replica{address: newAddress(), metrics: newAddress()}
	cmd := ours("--insecure", "--debug", "--metrics-address", r.metrics)
	cmd.Env = append([]string{}, env...)
	r.process = serve(t, cmd, r.address)

	var err error
	if r.conn, err = grpc.NewClient(r.address, grpc.WithTransportCredentials(insecure.NewCredentials())); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.conn.Close() })
	r.FunctionRunnerServiceClient = fnv1.NewFunctionRunnerServiceClient(r.conn)
	return r
}

func (r replica) scrape(t *testing.T) string {
	t.Helper()
	rsp, err := http.Get("http://" + r.metrics + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer rsp.Body.Close()
	page, err := io.ReadAll(rsp.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

// diskInput composes a Part with the XR's size as its disk, and the given mark.
func diskInput(t *testing.T, mark, rest string) object {
	t.Helper()
	return parse(t, `%sresources:
- name: db
  base: {apiVersion: %s, kind: Part, spec: {mark: %q}}
  patches:
  - {fromFieldPath: spec.size, toFieldPath: spec.disk, transforms: [{type: string, string: {fmt: "%%dGi"}}]}
%s`, ownInput, testAPI, mark, rest)
}

// newRequest is for an existing XR, whose one resource records that it runs v1.
func newRequest(t *testing.T, input object, name string, spec map[string]any) *fnv1.RunFunctionRequest {
	t.Helper()
	xr := object{"apiVersion": testAPI, "kind": "App", "metadata": map[string]any{"namespace": "shop", "name": name}, "spec": spec}
	metadata := map[string]any{"name": name + "-db", "annotations": map[string]any{versionKey: "v1"}}
	db := object{"apiVersion": testAPI, "kind": "Part", "metadata": metadata}
	return &fnv1.RunFunctionRequest{
		Meta:  &fnv1.RequestMeta{Tag: name},
		Input: toStruct(t, input),
		Observed: &fnv1.State{
			Composite: &fnv1.Resource{Resource: toStruct(t, xr)},
			Resources: map[string]*fnv1.Resource{"db": {Resource: toStruct(t, db)}},
		},
	}
}

func toStruct(t *testing.T, o object) *structpb.Struct {
	t.Helper()
	s, err := structpb.NewStruct(o)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// outcome is "Fatal", or the mark and disk of an answer to diskInput.
func outcome(rsp *fnv1.RunFunctionResponse) string {
	for _, result := range rsp.GetResults() {
		if result.GetSeverity() == fnv1.Severity_SEVERITY_FATAL {
			return "Fatal"
		}
	}
	db := object(rsp.GetDesired().GetResources()["db"].GetResource().AsMap())
	return strings.TrimSpace(fmt.Sprintf("%s %s", db.text("spec.mark"), db.text("spec.disk")))
}
