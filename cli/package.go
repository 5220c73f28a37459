package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/command/xpkg"
)

type packageCommand struct {
	File     string   `arg:"" help:"A Bundle, whose releases are packaged. Without it, this program is packaged alone." name:"bundle" optional:""`
	Output   string   `help:"Write the package to FILE. That of a second platform goes beside it, as NAME-arm64.xpkg." placeholder:"FILE" short:"o"`
	Push     string   `help:"Push the packages of all platforms to REF, as one index, with Docker's credentials." placeholder:"REF"`
	Runtimes []string `help:"A static Linux build of this program, for amd64 or arm64. Repeatable." name:"runtime" placeholder:"FILE" sep:"none"`
}

func (*packageCommand) examples() []string {
	return []string{
		"package --push registry.example.org/acme/function-versioned:v0.1.0",
		"package bundle.yaml --runtime bin/function-versioned-arm64 --output my-function.xpkg",
	}
}

func (c *packageCommand) run(ctx context.Context, p *program) (exitStatus, error) {
	to, err := c.destination()
	if err != nil {
		return exitUsage, err
	}
	contents, err := c.contents(p)
	if err != nil {
		return exitUsage, err
	}
	progress := terminal.StartProgress(p.stderr, "Building")
	set, err := xpkg.Build(ctx, contents)
	if progress.Stop(); err != nil {
		return exitUsage, err
	}
	for _, why := range set.LeftOut {
		p.printWarnings([]string{"a platform is left out: " + why.Error()})
	}
	bar := terminal.NewBar(p.stderr, "Pushing")
	to.Progress = bar.Update
	result, err := set.Publish(ctx, to)
	if bar.Stop(); err != nil {
		return exitFailure, err
	}
	return p.print(result, "text", exitOK)
}

func (c *packageCommand) destination() (xpkg.Destination, error) {
	to := xpkg.Destination{File: c.Output}
	switch {
	case c.Output == "" && c.Push == "":
		return to, errors.New("give --output FILE or --push REF")
	case c.Output == "json":
		return to, errors.New("--output takes the package's file, and not a format")
	case c.Push != "":
		tag, err := name.NewTag(c.Push, name.StrictValidation)
		if err != nil {
			return to, fmt.Errorf("--push: %q must be REGISTRY/REPOSITORY:TAG", c.Push)
		}
		to.Reference = tag
	}
	return to, nil
}

func (c *packageCommand) contents(p *program) (contents xpkg.Contents, err error) {
	flags := p.bundleFlags
	if c.File != "" {
		flags.Bundles = append(flags.Bundles, c.File)
	}
	bundles, err := flags.readBundles()
	switch {
	case err != nil:
	case flags.VersionsDir != "":
		err = errors.New("a folder of versions cannot be packaged: list its executables in a Bundle, and give that file")
	case len(bundles) > 1:
		err = errors.New("a package holds one function, so give one Bundle")
	case len(bundles) == 1:
		contents.Bundle = bundles[0]
		contents.Metadata, err = xpkg.Metadata(bundles[0].Name, bundles[0].Annotations)
	default:
		contents.Metadata, err = p.ownMetadata()
	}
	if err != nil {
		return contents, err
	}
	contents.Runtimes, err = xpkg.Runtimes(c.Runtimes)
	for _, runtime := range contents.Runtimes {
		if !runtime.IsThisProgram() {
			p.printWarnings([]string{fmt.Sprintf("--runtime %s does not seem to be a build of this program", runtime.File)})
		}
	}
	return contents, err
}

// ownMetadata describes this program, which may be a team's own bundle of Go packages.
func (p *program) ownMetadata() (string, error) {
	own, err := p.openForCommand()
	if err != nil {
		return "", err
	}
	defer own.close()
	if slices.ContainsFunc(own.Versions(), func(v dispatch.Version) bool {
		_, isBuiltIn := v.Function.(inputcheck.Checker)
		return isBuiltIn
	}) {
		return xpkg.BuiltInMetadata(), nil
	}
	return xpkg.Metadata(p.name, nil)
}
