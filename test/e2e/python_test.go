//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

func TestAPythonFunctionIsAVersion(t *testing.T) {
	versions, address := t.TempDir(), newAddress()
	script := fmt.Appendf(nil, "#!%s\n%s", tool("python"), read(t, "testdata/function.py"))
	if err := os.WriteFile(filepath.Join(versions, "v1"), script, 0o755); err != nil {
		t.Fatal(err)
	}
	serve(t, ours("--insecure", "--metrics-address=", "--versions-dir", versions), address)
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()

	req := newRequest(t, parse(t, `{apiVersion: example.org/v1, kind: Input, logicVersion: v1}`), "shop", nil)
	rsp, err := fnv1.NewFunctionRunnerServiceClient(conn).RunFunction(t.Context(), req)
	if composed := object(rsp.GetDesired().GetResources()["greeting"].GetResource().AsMap()); composed.text("data.from") != "python" {
		t.Errorf("the answer is %v (error: %v)", rsp, err)
	}
}
