package dispatch

import (
	"sync"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/function-versioned/function-versioned/internal/decision"
	"github.com/function-versioned/function-versioned/internal/protocol/response"
)

// metrics are labelled with bundled versions and fixed reasons, so no request can add a series. The exception is rollouts.
type metrics struct {
	rollouts *rolloutCalls

	calls    *prometheus.CounterVec
	fatals   *prometheus.CounterVec
	duration *prometheus.HistogramVec
}

func newMetrics() metrics {
	return metrics{
		rollouts: newRolloutCalls(),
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
	m.rollouts.observe(d)
	version := d.Ran.Version()
	m.calls.WithLabelValues(version, d.Reason).Inc()
	m.duration.WithLabelValues(version).Observe(took.Seconds())
	// The series exists from the first call, so that the first Fatal shows as a rise.
	if fatals := m.fatals.WithLabelValues(version); response.IsFatal(rsp) {
		fatals.Inc()
	}
}

// rolloutCalls counts the final answers of steps that have a rollout.
type rolloutCalls struct {
	counter, regressed *prometheus.CounterVec

	mu    sync.Mutex
	waves map[[2]string]bool // The Compositions and waves that have series.
}

// Requests name the Composition and the wave, so the number and the length of those labels need bounds.
const (
	maxWaves      = 1000
	maxLabelBytes = 253
	otherLabel    = "(other)"
)

func newRolloutCalls() *rolloutCalls {
	return &rolloutCalls{waves: map[[2]string]bool{}, counter: prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "function_versioned_rollout_calls_total",
		Help: "Calls to steps that have a rollout, by Composition, wave, the LogicVersion condition's reason and RolloutHealthy's reason.",
	}, []string{"composition", "wave", "reason", "health"}), regressed: prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "function_versioned_regressed_calls_total",
		Help: "Calls for XRs that have regressed after a move and have not recovered, by Composition and wave.",
	}, []string{"composition", "wave"})}
}

func (r *rolloutCalls) observe(report decision.Report) {
	if report.Plan == nil || report.Reason == reasonAsked {
		return
	}
	wave := r.admit([2]string{report.Composition, report.Wave})
	r.counter.WithLabelValues(wave[0], wave[1], report.Reason, string(report.Health.Reason)).Inc()
	// The series exists from the first call, so that the first regression shows as a rise.
	if regressed := r.regressed.WithLabelValues(wave[0], wave[1]); len(report.Record.Regressions()) > 0 {
		regressed.Inc()
	}
}

func (r *rolloutCalls) admit(wave [2]string) [2]string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.waves[wave] && (len(r.waves) >= maxWaves || max(len(wave[0]), len(wave[1])) > maxLabelBytes) {
		return [2]string{otherLabel, otherLabel}
	}
	r.waves[wave] = true
	return wave
}

// Describe implements [prometheus.Collector].
func (d *Dispatcher) Describe(ch chan<- *prometheus.Desc) {
	d.metrics.calls.Describe(ch)
	d.metrics.rollouts.counter.Describe(ch)
	d.metrics.rollouts.regressed.Describe(ch)
	d.metrics.fatals.Describe(ch)
	d.metrics.duration.Describe(ch)
}

// Collect implements [prometheus.Collector], with calls, Fatal results and
// duration by version. The cli package serves them. Under the SDK's Serve, pass
// the Dispatcher to [prometheus.MustRegister] first.
func (d *Dispatcher) Collect(ch chan<- prometheus.Metric) {
	d.metrics.calls.Collect(ch)
	d.metrics.rollouts.counter.Collect(ch)
	d.metrics.rollouts.regressed.Collect(ch)
	d.metrics.fatals.Collect(ch)
	d.metrics.duration.Collect(ch)
}
