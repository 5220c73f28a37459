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
)

// newRegistry gathers the metrics of the server, the function and Prometheus's default registry. The last has those of the
// Go runtime and the process, and any that a bundled function registered because the SDK's Serve would export them.
func newRegistry(fn Function, calls prometheus.Collector) (prometheus.Gatherer, error) {
	own := prometheus.NewRegistry()
	own.MustRegister(calls)
	if c, ok := fn.(prometheus.Collector); ok {
		if err := own.Register(c); err != nil {
			return nil, fmt.Errorf("cannot register the function's metrics: %w", err)
		}
	}
	return prometheus.Gatherers{own, prometheus.DefaultGatherer}, nil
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
