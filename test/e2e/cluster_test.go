//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/function-versioned/function-versioned/internal/testutil/testcert"
)

const (
	testAPI        = "test.example.org/v1"
	compositionAPI = "apiextensions.crossplane.io/v1"
	environmentAPI = "apiextensions.crossplane.io/v1beta1"
	packageAPI     = "pkg.crossplane.io/v1"
)

// A cluster is etcd, the API server, the garbage collector and Crossplane. It
// has no nodes, so the tests run the functions.
type cluster struct {
	core          core
	certs         string
	kubeconfig    string
	coreMetrics   string // An address.
	responseCache string // The folder of Crossplane's response cache, if that is on.
	client        dynamic.Interface
}

func startCluster(t *testing.T) *cluster {
	t.Helper()
	c := &cluster{core: chosenCore(), certs: testcert.New(t).Dir, kubeconfig: filepath.Join(t.TempDir(), "kubeconfig")}
	c.startAPIServer(t)

	run(t, 0, c.kubectl(t, "create", "--validate=false", "-f", tool(c.core.crds)+"/", "-f", "testdata/crds.yaml", "-f", "testdata/lock.yaml"))
	eventually(t, "the CRDs", func() error { return c.all(t, "apiextensions.k8s.io/v1", "CustomResourceDefinition", "Established") })

	c.startCore(t)
	for _, shape := range c.core.shapes {
		run(t, 0, c.kubectl(t, "create", "--validate=false", "-f", shape.xrd))
	}
	eventually(t, "the XRDs", func() error { return c.all(t, compositionAPI, "CompositeResourceDefinition", "Established") })
	eventually(t, "the claim's API", func() error {
		_, err := c.list(t, testAPI, legacy.requested, "")
		return err
	})

	// The garbage collector starts last, so that it need not wait for its next discovery of API kinds.
	start(t, exec.Command(tool("kube-controller-manager"), "--kubeconfig", c.kubeconfig,
		"--controllers=garbagecollector,clusterrole-aggregation", "--secure-port=0", "--leader-elect=false"))
	return c
}

func (c *cluster) startAPIServer(t *testing.T) {
	t.Helper()
	etcd, peer, port := "http://"+newAddress(), "http://"+newAddress(), newPort()
	host := "https://127.0.0.1:" + port
	cert, key := filepath.Join(c.certs, "tls.crt"), filepath.Join(c.certs, "tls.key")

	start(t, exec.Command(tool("etcd"), "--data-dir", t.TempDir(), "--listen-client-urls", etcd, "--advertise-client-urls", etcd,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer))
	eventually(t, "etcd", func() error { return reach(strings.TrimPrefix(etcd, "http://")) })
	start(t, exec.Command(tool("kube-apiserver"), "--etcd-servers", etcd, "--secure-port", port,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--authorization-mode=RBAC",
		"--service-cluster-ip-range=10.0.0.0/24", "--tls-cert-file", cert, "--tls-private-key-file", key, "--client-ca-file", cert,
		"--service-account-issuer", host, "--service-account-key-file", key, "--service-account-signing-key-file", key))

	write(t, c.kubeconfig, fmt.Appendf(nil, `
current-context: test
contexts: [{name: test, context: {cluster: test, user: test}}]
clusters: [{name: test, cluster: {server: %q, certificate-authority: %[2]q}}]
users: [{name: test, user: {client-certificate: %[2]q, client-key: %q}}]`, host, cert, key))
	c.client = dynamic.NewForConfigOrDie(&rest.Config{
		Host: host, QPS: -1, WarningHandler: rest.NoWarnings{},
		TLSClientConfig: rest.TLSClientConfig{CAData: read(t, cert), CertData: read(t, cert), KeyData: read(t, key)},
	})
	eventually(t, "the API server", func() error {
		_, err := output(0, c.kubectl(t, "get", "--raw", "/readyz"))
		return err
	})
}

func (c *cluster) kubectl(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	// Each call gets a new discovery cache, because an old one would lack kinds that were added since.
	return exec.Command(tool("kubectl"), append([]string{"--kubeconfig", c.kubeconfig, "--cache-dir", t.TempDir()}, args...)...)
}

func (c *cluster) resource(apiVersion, kind string) dynamic.NamespaceableResourceInterface {
	return c.client.Resource(schema.FromAPIVersionAndKind(apiVersion, kind).GroupVersion().WithResource(strings.ToLower(kind) + "s"))
}

func (c *cluster) list(t *testing.T, apiVersion, kind, selector string) ([]object, error) {
	t.Helper()
	list, err := c.resource(apiVersion, kind).List(t.Context(), metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, err
	}
	objects := make([]object, len(list.Items))
	for i, item := range list.Items {
		objects[i] = item.Object
	}
	return objects, nil
}

func (c *cluster) one(t *testing.T, apiVersion, kind, selector string) (object, error) {
	t.Helper()
	objects, err := c.list(t, apiVersion, kind, selector)
	if len(objects) != 1 {
		return nil, fmt.Errorf("%d of kind %s match %s (error: %w)", len(objects), kind, selector, err)
	}
	return objects[0], nil
}

// all returns an error unless the condition is True on every object of a kind.
func (c *cluster) all(t *testing.T, apiVersion, kind, conditionType string) error {
	t.Helper()
	objects, err := c.list(t, apiVersion, kind, "")
	for _, o := range objects {
		if err := o.is(conditionType); err != nil {
			return err
		}
	}
	return err
}

// apply creates or replaces the fields that the tests own.
func (c *cluster) apply(t *testing.T, o object) {
	t.Helper()
	c.patch(t, o, types.ApplyPatchType, metav1.PatchOptions{FieldManager: "test", Force: new(true)})
}

// merge changes some fields of an existing object.
func (c *cluster) merge(t *testing.T, o object, subresource ...string) {
	t.Helper()
	c.patch(t, o, types.MergePatchType, metav1.PatchOptions{}, subresource...)
}

func (c *cluster) patch(t *testing.T, o object, how types.PatchType, options metav1.PatchOptions, subresource ...string) {
	t.Helper()
	body, err := json.Marshal(o)
	if err != nil {
		t.Fatal(err)
	}
	resource := c.resource(o.text("apiVersion"), o.text("kind")).Namespace(o.text("metadata.namespace"))
	eventually(t, "the API server to take "+string(body), func() error {
		_, err := resource.Patch(t.Context(), o.text("metadata.name"), how, body, options, subresource...)
		return err
	})
}

// A function is a process that Crossplane calls over mTLS.
type function struct {
	*process

	name, address string
	args          []string
}

// install runs a program as the function of the given name.
func (c *cluster) install(t *testing.T, name, program string, args ...string) *function {
	t.Helper()
	f := &function{name: name, address: newAddress(), args: args}
	cmd := exec.Command(program, args...)
	cmd.Env = []string{"TLS_SERVER_CERTS_DIR=" + c.certs}
	f.process = serve(t, cmd, f.address)

	// The revision is paused, so that Crossplane does not try to pull its image.
	c.apply(t, parse(t, `
apiVersion: %s
kind: FunctionRevision
metadata: {name: %[2]s, labels: {pkg.crossplane.io/package: %[2]s}, annotations: {crossplane.io/paused: "true"}}
spec: {desiredState: Active, revision: 1, image: "127.0.0.1:1/never/pulled:v0"}`, packageAPI, name))
	status := fmt.Sprintf("endpoint: %q", f.address)
	if c.core.hasCapabilities {
		status += ", capabilities: [composition]"
	}
	c.setStatus(t, name, "{"+status+"}")
	return f
}

// setStatus sets a FunctionRevision's status, as Crossplane would once the function's pods were running.
func (c *cluster) setStatus(t *testing.T, revision, status string) {
	t.Helper()
	c.merge(t, parse(t, `{apiVersion: %s, kind: FunctionRevision, metadata: {name: %s}, status: %s}`, packageAPI, revision, status), "status")
}

// crash kills the function, and starts it again with no memory of its calls.
func (f *function) crash(t *testing.T) {
	t.Helper()
	f.replace(t, f.cmd.Path)
}

// replace kills the function, and starts another program in its place.
func (f *function) replace(t *testing.T, program string) {
	t.Helper()
	f.kill()
	cmd := exec.Command(program, f.args...)
	cmd.Env = f.cmd.Env
	f.process = serve(t, cmd, f.address)
}
