package rollout

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/function-versioned/function-versioned/internal/decision/window"
)

func TestRevisitMeetsTheWindow(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	jitters := []func() float64{
		func() float64 { return 0.9 },
		func() float64 { return 1.1 },
		func() float64 { return 0.9 + 0.2*random.Float64() },
	}
	// From a second to about a year, evenly by magnitude.
	anyDuration := func() time.Duration {
		return time.Second + time.Duration(random.Int64N(int64(time.Second)<<random.IntN(26)))
	}
	for i := range 3000 {
		now := time.Date(2027, time.January, 1, 0, 0, 0, 0, time.UTC)
		start := now.Add(anyDuration())
		chance := window.Span{Start: start, End: start.Add(anyDuration())}
		visits := 0
		for ; now.Before(chance.Start) && visits < 20; visits++ {
			now = now.Add(time.Duration(float64(revisit(now, chance)) * jitters[i%len(jitters)]()))
		}
		if now.Before(chance.Start) || !now.Before(chance.End) {
			t.Fatalf("%v: visit %d is at %v", chance, visits, now)
		}
	}
}
