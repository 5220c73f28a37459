//go:build e2e

package e2e

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/function-versioned/function-versioned/internal/testutil/imagetest"
)

// thePushedPackageInstallsAndRuns has the Crossplane CLI push the files that we write. The other scenario pushes with our command.
func thePushedPackageInstallsAndRuns(s *scenario) {
	t, dir := s.t, s.t.TempDir()
	reference := startRegistry(t) + "/test/function-versioned:v0.1.0"
	// The second platform's program is never run, so it need not be compiled.
	otherArch := map[string]string{"amd64": "arm64", "arm64": "amd64"}[runtime.GOARCH]
	other := imagetest.Executable(otherArch, false, "")
	write(t, filepath.Join(dir, "other"), other)
	run(t, 0, packageCommand(t, "--runtime", filepath.Join(dir, "other"), "--output", filepath.Join(dir, "fn.xpkg")))
	run(t, 0, crossplaneCLI(t, "xpkg", "push", "-f", filepath.Join(dir, "fn.xpkg")+","+filepath.Join(dir, "fn-arm64.xpkg"), reference))

	if files, err := imagetest.Files(pull(t, reference, otherArch)); err != nil || !bytes.Equal(files["function"], other) {
		t.Errorf("the %s image does not have its own program (error: %v)", otherArch, err)
	}
	if metadata := extractMetadata(t, reference); !strings.Contains(metadata, "name: resources.versioned.fn.crossplane.io") {
		t.Errorf("the package lacks the input's CRD:\n%.500s", metadata)
	}
	address := newAddress()
	serve(t, inChroot(t, pull(t, reference, runtime.GOARCH), s.certs), address)
	s.installPackage(reference, address)

	// The image has no time zone files, so the program must bring its own.
	s.publish(ownInput + s.named("db") + `logicVersion: v2
rollout: {from: v1, window: {timeOfDay: "02:00", duration: 1h, timeZone: Europe/Zurich}}`)
	s.create("shop").expect("v2", "RolledOut")
}

// aBundleOfReleasesRollsOut packages function-patch-and-transform, from a package in a registry, with a later release in a file.
func aBundleOfReleasesRollsOut(s *scenario) {
	t, dir, registry := s.t, s.t.TempDir(), startRegistry(s.t)
	released, reference, bundle := registry+"/test/function:v0.11.3", registry+"/test/bundle:v1", filepath.Join(dir, "bundle.yaml")
	pushWithCrossplane(t, tool("function-patch-and-transform"), released)
	buildStatic(t, "./test/e2e/testdata/release", filepath.Join(dir, "next"))
	write(t, bundle, fmt.Appendf(nil, `{apiVersion: versioned.fn.crossplane.io/v1beta1, kind: Bundle, metadata: {name: my-function},
  spec: {versions: [{name: v1, image: %q}, {name: v2, file: next}]}}`, released))
	run(t, 0, packageCommand(t, bundle, "--push", reference))
	if metadata := extractMetadata(t, reference); !strings.Contains(metadata, "name: my-function") {
		t.Errorf("the package has the metadata:\n%s", metadata)
	}

	address := newAddress()
	serve(t, inChroot(t, pull(t, reference, runtime.GOARCH), s.certs), address)
	s.installPackage(reference, address)

	s.publish(incumbentInput + s.named("db") + "logicVersion: v1")
	due, waiting := s.create("due"), s.create("waiting")
	due.set("spec.maintenance", windowAt(time.Now().Add(-time.Minute)))
	waiting.set("spec.maintenance", windowAt(time.Now().Add(12*time.Hour)))
	due.expect("v1", "Input")
	waiting.expect("v1", "Input")
	before := due.protectParts()
	waiting.protectParts()

	s.publish(incumbentInput + s.named("db") + "logicVersion: v2\nrollout: {from: v1, window: {fromFieldPaths: [spec.maintenance], duration: 2h}}")
	due.expect("v2", "RolledOut")
	due.keeps(before, "db")
	waiting.expect("v1", "AwaitingWindow")
	waiting.set("spec.maintenance", windowAt(time.Now().Add(-time.Minute)))
	waiting.expect("v2", "RolledOut")

	// Both releases have asked for port 8080, and it is still the server's.
	metrics := replica{metrics: "127.0.0.1:8080"}.scrape(t)
	for _, version := range []string{"v1", "v2"} {
		if want := fmt.Sprintf("function_versioned_call_duration_seconds_count{version=%q}", version); !strings.Contains(metrics, want) {
			t.Errorf("the metrics lack %s", want)
		}
	}
}

// installPackage returns once Crossplane has pulled and accepted the package.
// The address and the Secret take the place of those that the function's pods would have.
func (s *scenario) installPackage(reference, address string) {
	t := s.t
	s.apply(t, parse(t, `{apiVersion: v1, kind: Namespace, metadata: {name: crossplane-system}}`))
	secret := s.name + "-tls-server" // Crossplane 1 looks for this name. Crossplane 2 reads the name from the revision's status.
	s.apply(t, parse(t, `{apiVersion: v1, kind: Secret, metadata: {namespace: crossplane-system, name: %s}, stringData: {tls.crt: %q}}`,
		secret, read(t, filepath.Join(s.certs, "tls.crt"))))
	s.apply(t, parse(t, `{apiVersion: %s, kind: Function, metadata: {name: %s}, spec: {package: %q}}`, packageAPI, s.name, reference))

	eventually(t, "Crossplane to install the package", func() error {
		revision, err := s.one(t, packageAPI, "FunctionRevision", "pkg.crossplane.io/package="+s.name)
		if err != nil {
			return err
		}
		if revision.text("status.endpoint") != address {
			s.setStatus(t, revision.text("metadata.name"), fmt.Sprintf("{endpoint: %q, tlsServerSecretName: %s}", address, secret))
			return errors.New("it had no endpoint")
		}
		return revision.is(s.core.installed)
	})
}

func startRegistry(t *testing.T) (host string) {
	t.Helper()
	server := httptest.NewServer(imagetest.Registry())
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func buildStatic(t *testing.T, pkg, file string) {
	t.Helper()
	build := exec.Command("go", "build", "-ldflags=-s", "-o", file, pkg)
	build.Dir, build.Env = root, append(os.Environ(), "CGO_ENABLED=0")
	run(t, 0, build)
}

// packageCommand runs a static build of this program, which packages itself.
func packageCommand(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	program := tool("function-versioned-static")
	buildStatic(t, ".", program)
	cmd := exec.Command(program, append([]string{"package"}, args...)...)
	cmd.Env = []string{"HOME=" + t.TempDir()}
	return cmd
}

// crossplaneCLI keeps the CLI from the user's settings and credentials.
func crossplaneCLI(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(tool("crossplane"), args...)
	cmd.Env = []string{"HOME=" + t.TempDir()}
	return cmd
}

// pushWithCrossplane publishes a function as its authors would.
func pushWithCrossplane(t *testing.T, program, reference string) {
	t.Helper()
	source, dir := t.TempDir(), t.TempDir()
	image, err := imagetest.Image(runtime.GOARCH, v1.Config{Entrypoint: []string{"/function"}},
		[]imagetest.File{{Name: "function", Content: read(t, program)}})
	if err == nil {
		err = tarball.WriteToFile(filepath.Join(dir, "runtime.tar"), nil, image)
	}
	if err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(source, "crossplane.yaml"), []byte("apiVersion: meta.pkg.crossplane.io/v1\nkind: Function\nmetadata: {name: released}"))
	file := filepath.Join(dir, "released.xpkg")
	run(t, 0, crossplaneCLI(t, "xpkg", "build", "-f", source, "--embed-runtime-image-tarball", filepath.Join(dir, "runtime.tar"), "-o", file))
	run(t, 0, crossplaneCLI(t, "xpkg", "push", "-f", file, reference))
}

// extractMetadata returns a package's package.yaml, as the Crossplane CLI reads it.
func extractMetadata(t *testing.T, reference string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "package.gz")
	run(t, 0, crossplaneCLI(t, "xpkg", "extract", reference, "-o", file))
	compressed, err := gzip.NewReader(bytes.NewReader(read(t, file)))
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(compressed)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func pull(t *testing.T, reference, arch string) v1.Image {
	t.Helper()
	image, err := imagetest.Pull(reference, arch)
	if err != nil {
		t.Fatal(err)
	}
	return image
}

// inChroot runs an image's entrypoint as a container would: it sees only the image's files and its certificates.
func inChroot(t *testing.T, image v1.Image, certs string) *exec.Cmd {
	t.Helper()
	dir, files := t.TempDir(), mutate.Extract(image)
	defer files.Close()
	unpack := exec.Command("tar", "-x", "-C", dir)
	unpack.Stdin = files
	run(t, 0, unpack)
	config, err := image.ConfigFile()
	if err := errors.Join(err, os.CopyFS(filepath.Join(dir, "tls"), os.DirFS(certs))); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(config.Config.Entrypoint[0], config.Config.Entrypoint[1:]...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", append([]string{"TLS_SERVER_CERTS_DIR=/tls"}, config.Config.Env...), &syscall.SysProcAttr{Chroot: dir}
	return cmd
}
