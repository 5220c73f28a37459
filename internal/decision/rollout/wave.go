package rollout

import (
	"crypto/sha256"
	"encoding/binary"
	"time"

	"github.com/function-versioned/function-versioned/internal/base/filter"
)

const everyone = 100 // Percent.

type wave struct {
	title     string
	include   *filter.Filter // Nil admits all.
	percent   int64
	notBefore time.Time
	minAge    time.Duration
}

// waveOf returns the first wave that admits the XR, or nil.
func (p *Plan) waveOf(xr filter.Subject) *wave {
	for i := range p.waves {
		w := &p.waves[i]
		if (w.include == nil || w.include.Matches(xr)) && (w.percent == everyone || bucket(xr) < w.percent) {
			return w
		}
	}
	return nil
}

// bucket spreads XRs over 0 to 99. Any change to it would reshuffle the waves
// of rollouts that are under way.
func bucket(xr filter.Subject) int64 {
	sum := sha256.Sum256([]byte(xr.Namespace + "/" + xr.Name))
	return int64(binary.BigEndian.Uint64(sum[:8]) % everyone)
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
