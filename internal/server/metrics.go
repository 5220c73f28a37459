package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"

	"github.com/crossplane/function-sdk-go/logging"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/function-versioned/function-versioned/internal/base/cache"
)

// newRegistry gathers the metrics of the server, the function and Prometheus's default registry. The last has those of the
// Go runtime and the process, and any that a bundled function registered because the SDK's Serve would export them.
func newRegistry(fn Function, ofServer ...prometheus.Collector) (prometheus.Gatherer, error) {
	own := prometheus.NewRegistry()
	own.MustRegister(ofServer...)
	own.MustRegister(cacheMetrics()...)
	if c, ok := fn.(prometheus.Collector); ok {
		if err := own.Register(c); err != nil {
			return nil, fmt.Errorf("cannot register the function's metrics: %w", err)
		}
	}
	return prometheus.Gatherers{own, prometheus.DefaultGatherer}, nil
}

func cacheMetrics() []prometheus.Collector {
	stats := cache.Programs.Stats
	return []prometheus.Collector{
		prometheus.NewCounterFunc(prometheus.CounterOpts{
			Name: "function_versioned_cache_hits_total", Help: "Times that an input was found already compiled.",
		}, func() float64 { return float64(stats().Hits) }),
		prometheus.NewCounterFunc(prometheus.CounterOpts{
			Name: "function_versioned_cache_misses_total", Help: "Times that an input was compiled.",
		}, func() float64 { return float64(stats().Misses) }),
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "function_versioned_cache_bytes", Help: "Estimated size of the compiled inputs in the cache.",
		}, func() float64 { return float64(stats().Bytes) }),
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "function_versioned_cache_limit_bytes", Help: "Size at which the cache drops the least recently used inputs.",
		}, func() float64 { return float64(stats().MaxBytes) }),
	}
}

// serveMetrics serves metrics until stop is called. A failure is only logged: XRs can be reconciled without metrics, and two
// functions on one host would compete for the default port.
func serveMetrics(ctx context.Context, address string, metrics prometheus.Gatherer, log logging.Logger) (stop func()) {
	if address == "" {
		return func() {}
	}
	lis, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		log.Info("Going on without metrics", "error", err.Error())
		return func() {}
	}
	log.Info("Serving metrics", "address", lis.Addr().String())
	srv := &http.Server{Handler: promhttp.HandlerFor(metrics, promhttp.HandlerOpts{}), ReadHeaderTimeout: handshakeTimeout}
	go func() {
		if err := srv.Serve(lis); !errors.Is(err, http.ErrServerClosed) {
			log.Info("Going on without metrics", "error", err.Error())
		}
	}()
	return func() { _ = srv.Close() }
}
