package bundle_test

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/offline/bundle"
	"github.com/function-versioned/function-versioned/internal/testutil/imagetest"
)

func TestEntrypoints(t *testing.T) {
	type layer = []imagetest.File
	server := httptest.NewServer(imagetest.Registry())
	defer server.Close()
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	program, older := imagetest.Executable("amd64", false, "new"), imagetest.Executable("amd64", false, "old")
	onThisMachine := filepath.Join(t.TempDir(), "function")
	if err := os.WriteFile(onThisMachine, program, 0o755); err != nil {
		t.Fatal(err)
	}
	plain, entrypoint := layer{{Name: "function", Content: program}}, v1.Config{Entrypoint: []string{"/function"}}

	for name, c := range map[string]struct {
		config  v1.Config
		layers  []layer
		version v1beta1.BundleVersion
		want    bundle.Release // Its content is always program.
		err     string
	}{
		"UpperLayerWins": {config: entrypoint, layers: []layer{{{Name: "/function", Content: older}}, {{Name: "./function", Content: program}}}},
		"Links": {
			config: v1.Config{Entrypoint: []string{"/bin/function"}},
			layers: []layer{{
				{Name: "opt/real", Content: program},
				{Name: "opt/hard", Target: "opt/real", IsHardLink: true},
				{Name: "usr/bin/function", Target: "../../opt/hard"},
				{Name: "bin", Target: "/usr/bin"},
			}},
		},
		"InPath": {
			config: v1.Config{Cmd: []string{"function", "serve"}, Env: []string{"PATH=/app"}}, layers: []layer{{{Name: "app/function", Content: program}}},
			want: bundle.Release{Args: []string{"serve"}, Env: map[string]string{"PATH": "/app"}},
		},
		"InWorkingDir": {config: v1.Config{Entrypoint: []string{"./function"}, WorkingDir: "/app"}, layers: []layer{{{Name: "app/function", Content: program}}}},
		"ArgsReplaceDefaults": {
			config: v1.Config{Entrypoint: []string{"/function", "serve"}, Cmd: []string{"--quiet"}, Env: []string{"A=1", "B=2=3"}}, layers: []layer{plain},
			version: v1beta1.BundleVersion{Args: []string{"--title", "two words"}, Env: map[string]string{"A": "4"}},
			want:    bundle.Release{Args: []string{"serve", "--title", "two words"}, Env: map[string]string{"A": "4", "B": "2=3"}},
		},

		"NoEntrypoint":     {layers: []layer{plain}, err: "has no entrypoint"},
		"Deleted":          {config: entrypoint, layers: []layer{plain, {{Name: ".wh.function"}}}, err: "is not a file in that image"},
		"LinkToItself":     {config: entrypoint, layers: []layer{{{Name: "function", Target: "function"}}}, err: "is not a file in that image"},
		"AbsoluteLinkOut":  {config: entrypoint, layers: []layer{{{Name: "function", Target: onThisMachine}}}, err: "is not a file in that image"},
		"RelativeLinkOut":  {config: entrypoint, layers: []layer{{{Name: "function", Target: "../../.." + onThisMachine}}}, err: "is not a file in that image"},
		"EntrypointOut":    {config: v1.Config{Entrypoint: []string{"/../.." + onThisMachine}}, layers: []layer{plain}, err: "is not a file in that image"},
		"PathOut":          {config: entrypoint, layers: []layer{plain, {{Name: "../outside", Content: older}}}, err: "unsafe tar path"},
		"Dynamic":          {config: entrypoint, layers: []layer{{{Name: "function", Content: imagetest.Executable("amd64", true, "")}}}, err: "linked dynamically"},
		"Script":           {config: entrypoint, layers: []layer{{{Name: "function", Content: []byte("#!/venv/bin/python")}}}, err: "is a script"},
		"MislabelledImage": {config: entrypoint, layers: []layer{{{Name: "function", Content: imagetest.Executable("arm64", false, "")}}}, err: "is for linux/arm64"},
		"Interpreter": {
			config: v1.Config{Entrypoint: []string{"/function", "main.js"}}, layers: []layer{plain, {{Name: "main.js"}}},
			err: "is given another file of that image, main.js",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.version.Image = server.Listener.Addr().String() + "/acme/function:" + name
			image, err := imagetest.Image("amd64", c.config, c.layers...)
			if err == nil {
				err = imagetest.Push(c.version.Image, image)
			}
			if err != nil {
				t.Fatal(err)
			}
			got, err := new(bundle.Bundle).Release(t.Context(), c.version, "amd64")
			if c.err != "" || err != nil {
				if err == nil || c.err == "" || !strings.Contains(err.Error(), c.err) {
					t.Fatalf("want an error with %q, got %v", c.err, err)
				}
				return
			}
			c.want.Content = program
			if diff := cmp.Diff(&c.want, got, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}
