package cli_test

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/function-versioned/function-versioned/internal/testutil/imagetest"
)

// TestPackageScripts gives each script a registry at $REGISTRY, and the same one behind a password at $PRIVATE.
func TestPackageScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/package",
		UpdateScripts:       *update,
		RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "executable": writeExecutable, "push": pushImage, "inspect": inspect, "expand": expand,
		},
		Setup: func(env *testscript.Env) error {
			registry := imagetest.Registry()
			open := httptest.NewServer(registry)
			private := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if user, password, _ := r.BasicAuth(); user != "ci" || password != "hunter2" {
					w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
					w.WriteHeader(http.StatusUnauthorized)
					return
				}
				registry.ServeHTTP(w, r)
			}))
			env.Defer(open.Close)
			env.Defer(private.Close)
			env.Setenv("REGISTRY", open.Listener.Addr().String())
			env.Setenv("PRIVATE", private.Listener.Addr().String())
			env.Setenv("AUTH", base64.StdEncoding.EncodeToString([]byte("ci:hunter2")))
			env.Setenv("HOME", env.WorkDir+"/home")
			env.Setenv("ARCH", runtime.GOARCH)
			return nil
		},
	})
}

// writeExecutable writes a file that looks like a program: executable FILE ARCH TEXT [dynamic]
func writeExecutable(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), imagetest.Executable(args[1], len(args) > 3, args[2]), 0o644))
}

// expand replaces the environment variables in files: expand FILE...
func expand(ts *testscript.TestScript, _ bool, args []string) {
	for _, file := range args {
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(os.Expand(ts.ReadFile(file), ts.Getenv)), 0o644))
	}
}

// pushImage pushes images whose entrypoints are the given files: push REF ARCH=FILE...
func pushImage(ts *testscript.TestScript, _ bool, args []string) {
	var images []v1.Image
	for _, arg := range args[1:] {
		arch, file, _ := strings.Cut(arg, "=")
		image, err := imagetest.Image(arch, v1.Config{Entrypoint: []string{"/function"}},
			[]imagetest.File{{Name: "function", Content: []byte(ts.ReadFile(file))}})
		ts.Check(err)
		images = append(images, image)
	}
	ts.Check(imagetest.Push(args[0], images...))
}

// inspect prints a package's settings, its layers and its files. It leaves those files in the folder "image":
// inspect FILE, or inspect REF ARCH
func inspect(ts *testscript.TestScript, _ bool, args []string) {
	image, err := tarball.ImageFromPath(ts.MkAbs(args[0]), nil)
	if len(args) > 1 {
		image, err = imagetest.Pull(args[0], args[1])
	}
	ts.Check(err)
	ts.Check(validate.Image(image))
	config, err := image.ConfigFile()
	ts.Check(err)
	manifest, err := image.Manifest()
	ts.Check(err)
	files, err := imagetest.Files(image)
	ts.Check(err)
	fmt.Fprintln(ts.Stdout(), config.Platform(), config.Config.User, config.Config.Entrypoint, slices.Sorted(maps.Keys(files)))
	for i, layer := range manifest.Layers {
		fmt.Fprintln(ts.Stdout(), "layer", i, layer.Annotations, config.Config.Labels["io.crossplane.xpkg:"+layer.Digest.String()])
		files[fmt.Sprint("layer-", i)] = []byte(layer.Digest.String())
	}
	ts.Check(os.MkdirAll(ts.MkAbs("image"), 0o755))
	for name, content := range files {
		ts.Check(os.WriteFile(ts.MkAbs("image/"+strings.ReplaceAll(name, "/", "_")), content, 0o644))
	}
}
