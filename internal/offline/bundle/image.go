package bundle

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/function-versioned/function-versioned/input/v1beta1"
)

// ParseReference refuses a reference that leaves out its registry or its tag. Tools differ in what they would assume.
func ParseReference(text string) (name.Reference, error) {
	ref, err := name.ParseReference(text, name.StrictValidation)
	if err != nil {
		return nil, fmt.Errorf("%q must be REGISTRY/REPOSITORY:TAG or REGISTRY/REPOSITORY@DIGEST", text)
	}
	return ref, nil
}

// RegistryOptions make a call to a registry use Docker's credentials.
func RegistryOptions(ctx context.Context) []remote.Option {
	return []remote.Option{remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain)}
}

// An image is one platform of a version's image. Its layers are not pulled until executable is called.
type image struct {
	v1.Image

	reference, arch string
	config          v1.Config
	// program, args and env are what a pod would run.
	program string
	args    []string
	env     map[string]string
	// ownArgs are those of args that come from the image.
	ownArgs []string
}

func openImage(ctx context.Context, v v1beta1.BundleVersion, arch string) (*image, error) {
	pulled, err := pull(ctx, v.Image, arch)
	var config *v1.ConfigFile
	if pulled != nil {
		config, err = pulled.ConfigFile()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot pull %s: %w", v.Image, err)
	}
	if config == nil || !isFor(config.Platform(), arch) {
		return nil, &NoPlatformError{Source: v.Image, Arch: arch}
	}
	i := &image{Image: pulled, reference: v.Image, arch: arch, config: config.Config, env: map[string]string{}}
	words := i.config.Entrypoint
	if len(v.Args) == 0 || len(words) == 0 {
		words = slices.Concat(words, i.config.Cmd)
	}
	if len(words) == 0 {
		return nil, fmt.Errorf("%s has no entrypoint", v.Image)
	}
	i.program, i.ownArgs, i.args = words[0], words[1:], slices.Concat(words[1:], v.Args)
	for _, variable := range i.config.Env {
		if name, value, _ := strings.Cut(variable, "="); name != "" {
			i.env[name] = value
		}
	}
	maps.Copy(i.env, v.Env)
	return i, nil
}

// pull returns nil, and no error, for an index that lacks the platform.
func pull(ctx context.Context, reference, arch string) (v1.Image, error) {
	ref, err := ParseReference(reference)
	if err != nil {
		return nil, err
	}
	found, err := remote.Get(ref, RegistryOptions(ctx)...)
	if err != nil {
		return nil, err
	}
	if !found.MediaType.IsIndex() {
		return found.Image()
	}
	index, err := found.ImageIndex()
	if err != nil {
		return nil, err
	}
	listed, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	for _, m := range listed.Manifests {
		if m.MediaType.IsImage() && isFor(m.Platform, arch) {
			return index.Image(m.Digest)
		}
	}
	return nil, nil
}

// isFor lets an image that names no platform pass. Its executable is checked later.
func isFor(p *v1.Platform, arch string) bool {
	return p == nil || p.Satisfies(v1.Platform{OS: "linux", Architecture: arch})
}
