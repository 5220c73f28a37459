package admission

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/function-versioned/function-versioned/internal/base/cache"
	"github.com/function-versioned/function-versioned/internal/base/memory"
)

const tiny, huge = 1 << 10, 4 * mebibyte

func newTestGate() *Gate { return NewGate(Divide(512 * mebibyte)) }

func admit(t *testing.T, g *Gate, size int) *Ticket {
	t.Helper()
	ticket, err := g.Admit(t.Context(), size)
	if err != nil {
		t.Fatal(err)
	}
	return ticket
}

func checkAllIsFree(t *testing.T, g *Gate) {
	t.Helper()
	for i, q := range []*queue{g.small, g.large, g.growth, g.alone, g.calling, {Weighted: g.parked, size: g.budget.Waiting / 2}, {Weighted: g.waiting, size: g.budget.Waiting}} {
		if !q.TryAcquire(q.size) {
			t.Errorf("part of budget %d was never given back", i)
		}
	}
}

func TestTheBudgetsFitTheLimit(t *testing.T) {
	b := Divide(512 * mebibyte)
	if sum := b.Cache + b.Waiting + b.SmallCalls + b.LargeCalls + b.Growth + b.Calling; sum > b.Live || b.Cache != cache.DefaultProgramBytes {
		t.Errorf("%+v", b)
	}
}

func TestNoCallStarves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, admitted := newTestGate(), make(chan int, 3)
		first := admit(t, g, huge)
		// The second of these would fit now, but must not overtake the first.
		for _, size := range []int{huge, smallRequest + 1, tiny} {
			go func() {
				ticket := admit(t, g, size)
				admitted <- size
				ticket.Release()
			}()
			synctest.Wait()
		}
		if got := <-admitted; got != tiny || len(admitted) > 0 {
			t.Fatalf("a call of %d bytes and %d more were admitted, want only the small one", got, len(admitted))
		}
		first.Release()
		if synctest.Wait(); len(admitted) != 2 {
			t.Errorf("%d of 2 large calls were admitted", len(admitted))
		}
		checkAllIsFree(t, g)
	})
}

func TestWaitingIsBoundedAndEndsAtTheDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, errs := newTestGate(), make(chan error, 1000)
		first := admit(t, g, huge)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		for range cap(errs) {
			go func() {
				_, err := g.Admit(ctx, huge)
				errs <- err
			}()
		}
		synctest.Wait()
		admit(t, g, tiny).Release()
		count := map[error]int64{}
		for range cap(errs) {
			count[<-errs]++
		}
		room := g.budget.Waiting / (callBytes + UnreadBytes)
		if count[context.DeadlineExceeded] != room || count[ErrBusy] != int64(cap(errs))-room {
			t.Errorf("got %v, want %d to wait and the rest to be refused", count, room)
		}
		first.Release()
		checkAllIsFree(t, g)
	})
}

func TestACallThatOutgrowsItsAllowanceRunsAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newTestGate()
		first, second := admit(t, g, tiny), admit(t, g, tiny)
		var postponed []bool
		grow := func(ctx context.Context) {
			_ = memory.MeterOf(ctx).Use(100 * mebibyte)
			postponed = append(postponed, memory.IsPostponed(ctx))
		}
		errs := make(chan error, 2)
		errs <- first.Run(t.Context(), grow)
		go func() { errs <- second.Run(t.Context(), grow) }()
		synctest.Wait()
		first.Release()
		if err := errors.Join(<-errs, <-errs); err != nil || !slices.Equal(postponed, []bool{false, true, false}) {
			t.Errorf("postponed: %v, error: %v", postponed, err)
		}
		second.Release()
		checkAllIsFree(t, g)
	})
}

func TestOnlyRealMemoryGetsACallRefused(t *testing.T) {
	for name, tc := range map[string]struct {
		need func(memory.Meter, int) error
		want error
	}{
		"Estimate": {memory.Meter.Use, nil},
		"Certain":  {memory.Meter.Reserve, ErrTooLarge},
	} {
		g := newTestGate()
		ticket := admit(t, g, tiny)
		var told error
		err := ticket.Run(t.Context(), func(ctx context.Context) { told = tc.need(memory.MeterOf(ctx), 1<<30) })
		if !errors.Is(err, tc.want) || (told == nil) != (tc.want == nil) {
			t.Errorf("%s: got %v, and the call was told %v, want %v", name, err, told, tc.want)
		}
		ticket.Release()
		checkAllIsFree(t, g)
	}
}

// If calls could wait for each other in a circle, synctest would report a deadlock.
func TestMixedCallsAllFinish(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newTestGate()
		var calls sync.WaitGroup
		for seed := range uint64(300) {
			calls.Go(func() {
				random := rand.New(rand.NewPCG(seed, 0))
				ticket, steps, done := admit(t, g, huge>>random.IntN(14)), random.IntN(28), false
				defer ticket.Release()
				err := ticket.Run(t.Context(), func(ctx context.Context) {
					for step := range steps {
						if time.Sleep(time.Millisecond); memory.MeterOf(ctx).Use(1<<step) != nil {
							return
						}
					}
					done = true
				})
				if err != nil || !done {
					t.Errorf("seed %d: finished: %t, error: %v", seed, done, err)
				}
			})
		}
		calls.Wait()
		checkAllIsFree(t, g)
	})
}
