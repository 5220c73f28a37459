package server

import (
	"fmt"
	"os"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/function-versioned/function-versioned/internal/base/cache"
	"github.com/function-versioned/function-versioned/internal/server/admission"
)

const (
	// defaultMemoryLimit also applies in a container that may use more. Calls are limited by CPU, so more memory would not
	// answer them sooner.
	defaultMemoryLimit = 512 * mebibyte

	leastMemoryMiB, mostMemoryMiB = 64, 1 << 20
)

// memoryLimit returns the flag's limit, or else the container's if that is below the default.
func (o Options) memoryLimit(ofContainer memlimit.Provider) (int64, error) {
	if o.MemoryLimit != 0 {
		if o.MemoryLimit < leastMemoryMiB || o.MemoryLimit > mostMemoryMiB {
			return 0, fmt.Errorf("--memory-limit is in MiB and must be from %d to %d, not %d", leastMemoryMiB, mostMemoryMiB, o.MemoryLimit)
		}
		return int64(o.MemoryLimit) * mebibyte, nil
	}
	// An error means that there is no container, or that it has no limit.
	if limit, err := ofContainer(); err == nil && limit < defaultMemoryLimit {
		return max(int64(limit), leastMemoryMiB*mebibyte), nil
	}
	return defaultMemoryLimit, nil
}

// applyBudget sets the limits that belong to the whole process.
func applyBudget(b admission.Budget) {
	cache.Programs.Resize(int(b.Cache))
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(b.Runtime)
	}
}
