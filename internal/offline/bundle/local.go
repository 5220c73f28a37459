package bundle

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/natefinch/atomic"

	"github.com/function-versioned/function-versioned/input/v1beta1"
)

// A Local is a version as this machine can run it.
type Local struct {
	Path string
	Args []string
	Env  map[string]string
}

// Local returns a version's executable for this machine, and refuses one that differs from the lock. A single file may be any
// program or script. An image's entrypoint is kept in the user's cache folder.
func (b *Bundle) Local(ctx context.Context, v v1beta1.BundleVersion) (local Local, err error) {
	local = Local{Args: v.Args, Env: v.Env}
	switch {
	case v.File != "":
		local.Path = b.FilesOf(v)[0]
		_, err = os.Stat(local.Path)
	case runtime.GOOS != "linux":
		err = fmt.Errorf("it is a Linux program, and this is %s: use a Bundle whose file is built for this machine", runtime.GOOS)
	case v.Image != "":
		local, err = cachedEntrypoint(ctx, v)
	default:
		local.Path, _, err = b.fileFor(v, runtime.GOARCH)
	}
	if err != nil {
		return Local{}, err
	}
	return local, b.checkLock(v.Name, local.Path)
}

func (b *Bundle) checkLock(version, file string) error {
	lock, err := b.ReadLock()
	if err != nil || lock.Versions[version] == nil || runtime.GOOS != "linux" {
		return err
	}
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return lock.Add(version, runtime.GOARCH, &Release{Content: content})
}

func cachedEntrypoint(ctx context.Context, v v1beta1.BundleVersion) (Local, error) {
	image, err := openImage(ctx, v, runtime.GOARCH)
	if err != nil {
		return Local{}, err
	}
	digest, err := image.Digest()
	if err != nil {
		return Local{}, err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return Local{}, fmt.Errorf("there is no folder to keep the entrypoint of %s in: %w", v.Image, err)
	}
	local := Local{Path: filepath.Join(cache, "function-versioned", "entrypoints", digest.Hex), Args: image.args, Env: image.env}
	if _, err = os.Stat(local.Path); errors.Is(err, fs.ErrNotExist) {
		err = image.saveExecutable(local.Path)
	}
	if err != nil {
		return Local{}, err
	}
	return local, os.Chmod(local.Path, 0o700) //nolint:gosec // It is a program.
}

func (i *image) saveExecutable(file string) error {
	content, err := i.executable()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(file, bytes.NewReader(content))
}
