package cluster

import (
	"context"
	"io"
	"net/http"
	"sync/atomic"
	"time"
)

const (
	connectTimeout = 10 * time.Second // For the first answer, which shows that the cluster is there.
	requestTimeout = time.Minute
)

// deadlines limits how long each request may take. client-go puts a kubeconfig's login plugin in front of it, so the time that
// someone needs to log in does not count.
type deadlines struct {
	next        http.RoundTripper
	hasAnswered atomic.Bool
}

func (d *deadlines) RoundTrip(req *http.Request) (*http.Response, error) {
	timeout := connectTimeout
	if d.hasAnswered.Load() {
		timeout = requestTimeout
	}
	ctx, cancel := context.WithTimeout(req.Context(), timeout)
	rsp, err := d.next.RoundTrip(req.WithContext(ctx))
	if err != nil {
		cancel()
		return nil, err
	}
	d.hasAnswered.Store(true)
	rsp.Body = body{rsp.Body, cancel}
	return rsp, nil
}

// WrappedRoundTripper lets client-go reach the connections.
func (d *deadlines) WrappedRoundTripper() http.RoundTripper { return d.next }

// A body keeps its request's deadline until it is closed.
type body struct {
	io.ReadCloser
	cancel context.CancelFunc
}

func (b body) Close() error {
	defer b.cancel()
	return b.ReadCloser.Close()
}
