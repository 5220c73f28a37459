package server

import (
	"testing"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

func TestMemoryLimit(t *testing.T) {
	noLimit := func() (uint64, error) { return 0, memlimit.ErrNoLimit }
	for name, tc := range map[string]struct {
		flag      int
		container memlimit.Provider
		wantMiB   int64 // Zero for an error.
	}{
		"NoContainer":    {0, noLimit, 512},
		"SmallContainer": {0, memlimit.Limit(256 * mebibyte), 256},
		"LargeContainer": {0, memlimit.Limit(4096 * mebibyte), 512},
		"Flag":           {2048, memlimit.Limit(4096 * mebibyte), 2048},
		"FlagInBytes":    {512 * mebibyte, noLimit, 0},
		"Negative":       {-1, noLimit, 0},
	} {
		got, err := Options{MemoryLimit: tc.flag}.memoryLimit(tc.container)
		if got != tc.wantMiB*mebibyte || (err != nil) != (tc.wantMiB == 0) {
			t.Errorf("%s: got %d bytes (%v), want %d MiB", name, got, err, tc.wantMiB)
		}
	}
}
