// Xpkg builds the function's Crossplane packages, one for each architecture,
// with Go and the Crossplane CLI alone. Run it at the top of the repository:
//
//	go run ./hack/xpkg
package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/alecthomas/kong"
)

type flags struct {
	Arch       []string `default:"amd64,arm64" help:"Architectures to build for."`
	Crossplane string   `default:"bin/crossplane" help:"The Crossplane CLI. hack/install-tools.sh installs it."`
	Output     string   `default:"bin" help:"Directory to write the packages to." short:"o"`
}

func main() {
	var f flags
	cli := kong.Parse(&f, kong.Description("Build the Crossplane packages."))
	cli.FatalIfErrorf(os.MkdirAll(f.Output, 0o750))
	for _, arch := range f.Arch {
		file := filepath.Join(f.Output, "function-versioned-"+arch+".xpkg")
		cli.FatalIfErrorf(build(context.Background(), f.Crossplane, arch, file), "cannot build %s", file)
		_, _ = fmt.Fprintln(cli.Stdout, file)
	}
}

func build(ctx context.Context, crossplane, arch, file string) error {
	work, err := os.MkdirTemp("", "xpkg")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	binary, image := filepath.Join(work, "function"), filepath.Join(work, "runtime.tar")

	target := []string{"CGO_ENABLED=0", "GOOS=linux", "GOARCH=" + arch}
	if err := run(ctx, target, "go", "build", "-trimpath", "-ldflags=-s -w", "-o", binary, "."); err != nil {
		return err
	}
	if err := writeImage(image, binary, arch); err != nil {
		return fmt.Errorf("cannot make the runtime image: %w", err)
	}
	return run(ctx, nil, crossplane, "xpkg", "build", "--package-root", "package",
		"--embed-runtime-image-tarball", image, "--package-file", file)
}

func run(ctx context.Context, env []string, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(os.Environ(), env...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", program, err)
	}
	return nil
}
