package cache

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/function-versioned/function-versioned/internal/base/limit"
)

func TestLoadBuildsOnceForAllWhoWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// The value is too large to be kept, so the callers can only have it from the one who built it.
		c, finish, builds := New[string](10), make(chan error), 0
		results := make(chan string)
		load := func(ctx context.Context) {
			v, err := c.Load(ctx, []byte("key"), func() (string, int, error) {
				builds++
				return "value", 1000, <-finish
			})
			if err != nil {
				v = err.Error()
			}
			results <- v
		}
		expect := func(want string, wantBuilds int) {
			t.Helper()
			got := <-results
			if synctest.Wait(); got != want || builds != wantBuilds {
				t.Fatalf("got %q after %d builds, want %q after %d", got, builds, want, wantBuilds)
			}
		}
		for range 4 {
			go load(t.Context())
		}
		synctest.Wait()
		impatient, cancel := context.WithCancel(t.Context())
		go load(impatient)
		cancel()
		expect("context canceled", 1)

		finish <- errors.New("stopped")
		expect("stopped", 2)
		finish <- nil
		for range 3 {
			expect("value", 2)
		}
		if want := (Stats{MaxBytes: 10, Hits: 2, Misses: 1}); c.Stats() != want {
			t.Errorf("got %+v, want %+v", c.Stats(), want)
		}
	})
}

func TestResizeDropsWhatNoLongerFits(t *testing.T) {
	c := New[int](1 << 20)
	c.Add([]byte("a"), 1, 1000)
	c.Add([]byte("b"), 2, 1000)
	c.Resize(1500)
	_, hasA := c.Get([]byte("a"))
	if _, hasB := c.Get([]byte("b")); hasA || !hasB || c.Stats().Bytes > 1500 {
		t.Errorf("has a: %t, has b: %t, %+v", hasA, hasB, c.Stats())
	}
}

func TestAProgramAtTheLimitOfCodeIsKept(t *testing.T) {
	const restOfTheProgram = 24 << 20
	c := New[int](DefaultProgramBytes)
	c.Add([]byte("a"), 1, limit.CodeWeight+restOfTheProgram)
	if _, ok := c.Get([]byte("a")); !ok {
		t.Error("it would be compiled for every call")
	}
}
