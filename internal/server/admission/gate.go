// Package admission bounds the memory of the calls in flight, by making calls wait for their share of a budget.
//
// A call is admitted by the size of its request, before the request is read. Small and large requests have separate
// queues, and each is served in order of arrival. So a small call never waits behind a large one, and a large one is never
// overtaken for ever.
//
// A call that turns out to need more takes it from a third budget. One that needs a large part of that runs as the only
// such call, and may use whatever heap is free. If what a call needs is not free at once, the call is stopped, waits while
// holding only its request, and starts again. Calls therefore never wait for each other in a circle.
//
// A call that waits for another Function moves to a budget of its own: see calling.go.
package admission

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/semaphore"
)

const (
	// UnreadBytes is how much of its request a caller can send before it is admitted. The server must set its HTTP/2 stream
	// window to this.
	UnreadBytes = 64 << 10

	// callBytes is about what gRPC and a goroutine's stack take for any call.
	callBytes = 16 << 10
	// smallRequest is the size of the largest request that counts as small. It has about 30 composed resources.
	smallRequest = 256 << 10
	// A call's first allowance is baseAllowance, plus allowancePerByte for each byte of its request. Most need no more.
	baseAllowance, allowancePerByte = 256 << 10, 8
)

// ErrBusy means that there is no room for one more call to wait.
var ErrBusy = errors.New("too many calls are waiting for memory: add replicas")

// A Gate admits calls. It is a prometheus.Collector.
type Gate struct {
	budget  Budget
	waiting *semaphore.Weighted
	parked  *semaphore.Weighted // The part of waiting that calls to other Functions may have.

	small, large, growth, alone, calling *queue

	waits  *prometheus.HistogramVec
	queued *prometheus.GaugeVec
}

// A queue hands out a budget in order of arrival.
type queue struct {
	*semaphore.Weighted

	size   int64
	waits  prometheus.Observer
	queued prometheus.Gauge
}

// NewGate returns a Gate that keeps to a budget.
func NewGate(b Budget) *Gate {
	g := &Gate{
		budget:  b,
		waiting: semaphore.NewWeighted(b.Waiting),
		parked:  semaphore.NewWeighted(b.Waiting / 2),
		waits: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "function_versioned_admission_wait_seconds",
			Help:    "How long calls waited for memory, by queue. A call that did not wait is not counted.",
			Buckets: prometheus.ExponentialBuckets(0.001, 4, 9),
		}, []string{"queue"}),
		queued: prometheus.NewGaugeVec(prometheus.GaugeOpts{
			Name: "function_versioned_admission_waiting_calls",
			Help: "Calls that are waiting for memory now, by queue.",
		}, []string{"queue"}),
	}
	newQueue := func(name string, size int64) *queue {
		return &queue{semaphore.NewWeighted(size), size, g.waits.WithLabelValues(name), g.queued.WithLabelValues(name)}
	}
	g.small, g.large = newQueue("small", b.SmallCalls), newQueue("large", b.LargeCalls)
	g.growth, g.alone, g.calling = newQueue("growth", b.Growth), newQueue("alone", 1), newQueue("calling", b.Calling)
	return g
}

// Admit waits until there is memory for a request of this size. It fails with ErrBusy, or when ctx ends.
func (g *Gate) Admit(ctx context.Context, requestBytes int) (*Ticket, error) {
	size, q := int64(requestBytes), g.small
	if size > smallRequest {
		q = g.large
	}
	// A request that would cost more than its queue has takes all of it.
	cost := min(baseAllowance+allowancePerByte*size, q.size)
	if !q.TryAcquire(cost) {
		// A call that waits counts too, since part of its request has arrived.
		unread := callBytes + min(size, UnreadBytes)
		if !g.waiting.TryAcquire(unread) {
			return nil, ErrBusy
		}
		defer g.waiting.Release(unread)
		if err := q.wait(ctx, cost); err != nil {
			return nil, err
		}
	}
	// The request's buffer may be twice its size.
	return &Ticket{gate: g, idleBytes: 2*size + callBytes, admitted: share{q, cost}}, nil
}

func (q *queue) wait(ctx context.Context, amount int64) error {
	q.queued.Inc()
	start := time.Now()
	err := q.Acquire(ctx, amount)
	q.queued.Dec()
	q.waits.Observe(time.Since(start).Seconds())
	return err
}

// Describe implements prometheus.Collector.
func (g *Gate) Describe(ch chan<- *prometheus.Desc) {
	g.waits.Describe(ch)
	g.queued.Describe(ch)
}

// Collect implements prometheus.Collector.
func (g *Gate) Collect(ch chan<- prometheus.Metric) {
	g.waits.Collect(ch)
	g.queued.Collect(ch)
}
