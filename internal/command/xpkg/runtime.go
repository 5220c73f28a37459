package xpkg

import (
	"bytes"
	"cmp"
	"debug/buildinfo"
	"fmt"
	"os"
	goruntime "runtime"
	"runtime/debug"
	"slices"

	"github.com/function-versioned/function-versioned/internal/offline/bundle"
)

const runtimeAdvice = "Build this program with CGO_ENABLED=0 and GOOS=linux, and run that build or give it with --runtime FILE"

// A Runtime is this program, built for one platform.
type Runtime struct {
	File, Arch string

	content []byte
}

// Runtimes reads builds of this program, and sorts them by platform. It adds the running program, unless one of the files is for
// the same platform, or there are files and this is not Linux.
func Runtimes(files []string) ([]Runtime, error) {
	var runtimes []Runtime
	find := func(arch string) int {
		return slices.IndexFunc(runtimes, func(r Runtime) bool { return r.Arch == arch })
	}
	for _, file := range files {
		r, err := readRuntime(file, "--runtime "+file)
		if err != nil {
			return nil, err
		}
		if i := find(r.Arch); i >= 0 {
			return nil, fmt.Errorf("--runtime: %s and %s are both for linux/%s", runtimes[i].File, file, r.Arch)
		}
		runtimes = append(runtimes, r)
	}
	if len(files) == 0 || (goruntime.GOOS == "linux" && find(goruntime.GOARCH) < 0) {
		self, err := os.Executable()
		if err != nil {
			return nil, fmt.Errorf("cannot find this program's file: %w", err)
		}
		r, err := readRuntime(self, "this program")
		if err != nil {
			return nil, err
		}
		runtimes = append(runtimes, r)
	}
	slices.SortFunc(runtimes, func(a, b Runtime) int { return cmp.Compare(a.Arch, b.Arch) })
	return runtimes, nil
}

func readRuntime(file, title string) (Runtime, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return Runtime{}, fmt.Errorf("cannot read %s: %w", title, err)
	}
	if err := bundle.CheckStatic(content); err != nil {
		return Runtime{}, fmt.Errorf("%s %w. %s", title, err, runtimeAdvice)
	}
	arch, err := bundle.Architecture(content)
	return Runtime{File: file, Arch: arch, content: content}, err
}

// IsThisProgram reports whether the runtime was built from the same Go package as the running program.
func (r Runtime) IsThisProgram() bool {
	theirs, err := buildinfo.Read(bytes.NewReader(r.content))
	ours, ok := debug.ReadBuildInfo()
	return err == nil && ok && theirs.Path == ours.Path
}
