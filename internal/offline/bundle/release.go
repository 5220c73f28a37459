package bundle

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"

	"github.com/function-versioned/function-versioned/input/v1beta1"
)

// A Release is a version's executable for one platform, with all that it is started with.
type Release struct {
	Content []byte
	Args    []string
	Env     map[string]string
}

// Digest identifies the executable.
func (r *Release) Digest() string { return fmt.Sprintf("sha256:%x", sha256.Sum256(r.Content)) }

// A NoPlatformError says that a version has no executable for a platform. It may have one for another.
type NoPlatformError struct {
	Source, Arch string
}

func (e *NoPlatformError) Error() string {
	return fmt.Sprintf("%s is for another platform than linux/%s", e.Source, e.Arch)
}

// Release returns a version's static executable for linux/arch.
func (b *Bundle) Release(ctx context.Context, v v1beta1.BundleVersion, arch string) (*Release, error) {
	if v.Image != "" {
		image, err := openImage(ctx, v, arch)
		if err != nil {
			return nil, err
		}
		content, err := image.executable()
		if err != nil {
			return nil, err
		}
		if err := CheckStatic(content); err != nil {
			return nil, fmt.Errorf("the entrypoint of %s %w", v.Image, err)
		}
		return &Release{Content: content, Args: image.args, Env: image.env}, nil
	}
	file, content, err := b.fileFor(v, arch)
	if err != nil {
		return nil, err
	}
	if err := CheckStatic(content); err != nil {
		return nil, fmt.Errorf("%s %w", file, err)
	}
	return &Release{Content: content, Args: v.Args, Env: v.Env}, nil
}

// fileFor returns the one of a version's files that is for linux/arch.
func (b *Bundle) fileFor(v v1beta1.BundleVersion, arch string) (found string, content []byte, _ error) {
	files := b.FilesOf(v)
	for _, file := range files {
		candidate, err := os.ReadFile(file)
		if err != nil {
			return "", nil, err
		}
		switch its, err := Architecture(candidate); {
		case err != nil:
			return "", nil, fmt.Errorf("%s %w", file, err)
		case its == arch && found != "":
			return "", nil, fmt.Errorf("%s and %s are both for linux/%s", found, file, arch)
		case its == arch:
			found, content = file, candidate
		}
	}
	if found == "" {
		return "", nil, &NoPlatformError{Source: files[0], Arch: arch}
	}
	return found, content, nil
}
