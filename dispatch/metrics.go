package dispatch

import (
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/function-versioned/function-versioned/internal/decision"
	"github.com/function-versioned/function-versioned/internal/protocol/response"
)

// metrics are labelled only with bundled versions and fixed reasons, so no
// request can add a series.
type metrics struct {
	calls    *prometheus.CounterVec
	fatals   *prometheus.CounterVec
	duration *prometheus.HistogramVec
}

func newMetrics() metrics {
	return metrics{
		calls: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "function_versioned_calls_total",
			Help: "Calls, by the logic version that answered and the reason for it.",
		}, []string{"version", "reason"}),
		fatals: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "function_versioned_fatal_results_total",
			Help: "Calls that ended in a Fatal result, by the logic version that answered.",
		}, []string{"version"}),
		duration: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "function_versioned_call_duration_seconds",
			Help:    "Time to answer a call, a trial included, by the logic version that answered.",
			Buckets: prometheus.ExponentialBuckets(0.00025, 4, 9),
		}, []string{"version"}),
	}
}

func (m metrics) observe(d decision.Report, rsp *fnv1.RunFunctionResponse, took time.Duration) {
	m.calls.WithLabelValues(d.Version, d.Reason).Inc()
	m.duration.WithLabelValues(d.Version).Observe(took.Seconds())
	// The series exists from the first call, so that the first Fatal shows as a rise.
	if fatals := m.fatals.WithLabelValues(d.Version); response.IsFatal(rsp) {
		fatals.Inc()
	}
}

// Describe implements [prometheus.Collector].
func (d *Dispatcher) Describe(ch chan<- *prometheus.Desc) {
	d.metrics.calls.Describe(ch)
	d.metrics.fatals.Describe(ch)
	d.metrics.duration.Describe(ch)
}

// Collect implements [prometheus.Collector], with calls, Fatal results and
// duration by version. The cli package serves them. Under the SDK's Serve, pass
// the Dispatcher to [prometheus.MustRegister] first.
func (d *Dispatcher) Collect(ch chan<- prometheus.Metric) {
	d.metrics.calls.Collect(ch)
	d.metrics.fatals.Collect(ch)
	d.metrics.duration.Collect(ch)
}
