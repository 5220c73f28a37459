// Package xpkg builds this program, alone or with the releases in a Bundle, into Crossplane packages. It writes them to files, or
// pushes them to a registry.
//
// Nothing in a package depends on the time or on the machine, so the same input gives the same bytes.
package xpkg

import (
	"context"
	"errors"
	"fmt"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/offline/bundle"
)

// Contents say what goes into the packages.
type Contents struct {
	Metadata string // The package.yaml.
	Runtimes []Runtime
	Bundle   *bundle.Bundle // It may be nil.
}

// A Set has one package for each platform. It is all in memory.
type Set struct {
	Packages []Package
	// LeftOut says, for each platform that has a runtime and no package, which version is missing.
	LeftOut []error

	lock   *bundle.Lock // Nil if there is no Bundle.
	inputs []string     // The files that it was built from.
}

// A Package is the image for one platform.
type Package struct {
	v1.Image

	Arch string
}

// Build makes a package for each platform that has a runtime and every version. It writes no file.
func Build(ctx context.Context, c Contents) (_ *Set, err error) {
	s := &Set{}
	if c.Bundle != nil {
		if s.lock, err = c.Bundle.ReadLock(); err != nil {
			return nil, err
		}
		s.inputs = []string{c.Bundle.File, s.lock.File}
		for _, v := range c.Bundle.Spec.Versions {
			s.inputs = append(s.inputs, c.Bundle.FilesOf(v)...)
		}
	}
	for _, runtime := range c.Runtimes {
		s.inputs = append(s.inputs, runtime.File)
		image, err := s.build(ctx, c, runtime)
		if _, lacksPlatform := errors.AsType[*bundle.NoPlatformError](err); lacksPlatform {
			s.LeftOut = append(s.LeftOut, err)
			continue
		}
		if err != nil {
			return nil, err
		}
		s.Packages = append(s.Packages, Package{Image: image, Arch: runtime.Arch})
	}
	if len(s.Packages) == 0 {
		advice := errors.New("no platform has this program and every version: --runtime FILE supplies this program for another platform")
		return nil, errors.Join(append(s.LeftOut, advice)...)
	}
	return s, nil
}

// build puts the releases above the program, and the files that change each time last. A node can reuse a layer only if those
// below it are the same, so adding a release then costs it only that release.
func (s *Set) build(ctx context.Context, c Contents, runtime Runtime) (v1.Image, error) {
	image := newImage(runtime.Arch)
	if err := errors.Join(image.add(baseFiles()...), image.add(program(programPath, runtime.content))); err != nil {
		return nil, err
	}
	if c.Bundle != nil {
		if err := s.addBundle(ctx, image, c.Bundle, runtime.Arch); err != nil {
			return nil, err
		}
	}
	return image.finish(c.Metadata)
}

// addBundle adds the releases, and a Bundle that names them by their paths in the image.
func (s *Set) addBundle(ctx context.Context, image *image, b *bundle.Bundle, arch string) error {
	packaged := v1beta1.BundleSpec{DefaultVersion: b.Spec.DefaultVersion}
	lock := s.lock.Clone() // A platform that is left out must leave nothing in the lock.
	for _, v := range b.Spec.Versions {
		release, err := b.Release(ctx, v, arch)
		if errors.Is(err, bundle.ErrNeedsOtherFiles) {
			err = fmt.Errorf("%w. Link it statically, or install each release as a Function of its own, and roll the change of "+
				"functionRef out with a last step of kind: Pipeline", err)
		}
		if err == nil {
			err = lock.Add(v.Name, arch, release)
		}
		file := versionsPath + "/" + v.Name
		if err == nil {
			err = image.add(folder(versionsPath, 0o755), program(file, release.Content))
		}
		if err != nil {
			return fmt.Errorf("version %s: %w", v.Name, err)
		}
		packaged.Versions = append(packaged.Versions, v1beta1.BundleVersion{Name: v.Name, File: file, Args: release.Args, Env: release.Env})
	}
	s.lock = lock
	return image.serveBundle(b.Name, packaged)
}
