//go:build e2e

package e2e

import (
	"archive/tar"
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

func thePushedPackageInstallsAndRuns(s *scenario) {
	t := s.t
	reference := buildAndPush(t)
	programs := map[string][]byte{}
	for arch, machine := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		config, files := pull(t, reference, arch)
		if config.User != "65532:65532" || !slices.Equal(config.Entrypoint, []string{"/function"}) {
			t.Errorf("the %s image runs %v as %q", arch, config.Entrypoint, config.User)
		}
		if !bytes.Contains(files["package.yaml"].Data, []byte("name: resources.versioned.fn.crossplane.io")) {
			t.Errorf("the %s package lacks the input's CRD", arch)
		}
		program := files["function"]
		if file, err := elf.NewFile(bytes.NewReader(program.Data)); err != nil || file.Machine != machine || program.Mode&0o005 != 0o005 {
			t.Fatalf("the %s image holds no program that any user can run there (error: %v)", arch, err)
		}
		programs[arch] = program.Data
	}

	address := newAddress()
	serve(t, inChroot(t, programs[runtime.GOARCH], s.certs), address)
	s.installPackage(reference, address)

	// The image has no time zone files, so the program must bring its own.
	s.publish(ownInput + s.named("db") + `logicVersion: v2
rollout: {from: v1, window: {timeOfDay: "02:00", duration: 1h, timeZone: Europe/Zurich}}`)
	s.create("shop").expect("v2", "RolledOut")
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

func buildAndPush(t *testing.T) (reference string) {
	t.Helper()
	build := exec.Command("go", "run", "./hack/xpkg", "--output", t.TempDir())
	build.Dir = root
	files := strings.Split(strings.TrimSpace(string(run(t, 0, build))), "\n")

	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	t.Cleanup(server.Close)
	reference = server.Listener.Addr().String() + "/test/function-versioned:v0.1.0"
	run(t, 0, crossplaneCLI(t, "xpkg", "push", "-f", strings.Join(files, ","), reference))
	return reference
}

// crossplaneCLI keeps the CLI from the user's settings and credentials.
func crossplaneCLI(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(tool("crossplane"), args...)
	cmd.Env = []string{"HOME=" + t.TempDir()}
	return cmd
}

func pull(t *testing.T, reference, arch string) (v1.Config, map[string]fstest.MapFile) {
	t.Helper()
	ref, err := name.ParseReference(reference)
	if err != nil {
		t.Fatal(err)
	}
	image, err := remote.Image(ref, remote.WithContext(t.Context()), remote.WithPlatform(v1.Platform{OS: "linux", Architecture: arch}))
	if err != nil {
		t.Fatal(err)
	}
	config, err := image.ConfigFile()
	if err != nil {
		t.Fatal(err)
	}

	layers := mutate.Extract(image)
	defer layers.Close()
	files := map[string]fstest.MapFile{}
	for archive := tar.NewReader(layers); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return config.Config, files
		}
		data, readErr := io.ReadAll(archive)
		if err := errors.Join(err, readErr); err != nil {
			t.Fatal(err)
		}
		files[header.Name] = fstest.MapFile{Data: data, Mode: header.FileInfo().Mode()}
	}
}

// inChroot runs a program as a container would: it sees only itself and its certificates.
func inChroot(t *testing.T, program []byte, certs string) *exec.Cmd {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "function"), program, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(filepath.Join(dir, "tls"), os.DirFS(certs)); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("/function")
	cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", []string{"TLS_SERVER_CERTS_DIR=/tls"}, &syscall.SysProcAttr{Chroot: dir}
	return cmd
}
