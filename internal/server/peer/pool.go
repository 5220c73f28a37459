// Package peer calls the other Functions of a cluster, for an XR that runs an old revision's pipeline.
package peer

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"k8s.io/utils/lru"

	"github.com/function-versioned/function-versioned/internal/protocol/client"
	"github.com/function-versioned/function-versioned/internal/server/admission"
)

const (
	maxConnections = 64
	// maxAnswerBytes is what Crossplane accepts.
	maxAnswerBytes = 4 << 20
	// callTimeout bounds one call, if the caller's own deadline allows that much.
	callTimeout = 30 * time.Second
)

// A Pool keeps a connection to each of the Functions that were called last. It implements [client.Peers].
type Pool struct {
	gate *admission.Gate
	tls  *Certificates // It is nil if calls have no TLS.

	mu    sync.Mutex
	known *lru.Cache // From an endpoint to its *function.
}

// A function is what a Pool keeps for one endpoint.
type function struct {
	budget admission.Peer
	conn   *connection // It is nil until the next call makes one.
}

// A connection is closed once neither the Pool nor a call holds it.
type connection struct {
	*client.Client

	holders int
}

func (c *connection) release() {
	if c == nil {
		return
	}
	if c.holders--; c.holders == 0 {
		_ = c.Close() // It fails only if it is closed already.
	}
}

// NewPool returns a Pool that calls with these certificates, or without TLS if they are nil.
func NewPool(gate *admission.Gate, tls *Certificates) *Pool {
	return &Pool{gate: gate, tls: tls, known: lru.NewWithEvictionFunc(maxConnections, func(_ lru.Key, evicted any) {
		if f, ok := evicted.(*function); ok {
			f.conn.release()
			f.conn = nil
		}
	})}
}

// Close ends each connection once its calls have ended.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.known.Clear()
}

// Check implements [client.Peers].
func (p *Pool) Check() error {
	if p.tls == nil {
		return nil
	}
	return p.tls.check()
}

// Call implements [client.Peers].
func (p *Pool) Call(ctx context.Context, name, endpoint string, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	p.mu.Lock()
	budget := p.find(endpoint).budget
	p.mu.Unlock()
	done, err := budget.CallOut(ctx, name)
	if err != nil {
		return nil, err
	}
	defer done()
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	rsp, err := p.callOnce(ctx, endpoint, req)
	if status.Code(err) == codes.Unavailable {
		// The Function may have moved to another pod. A new connection looks it up at once, where the old one would back off.
		rsp, err = p.callOnce(ctx, endpoint, req)
	}
	switch s := status.Convert(err); s.Code() {
	case codes.OK:
		return rsp, nil
	case codes.DeadlineExceeded:
		return nil, errors.New("it did not answer in time")
	default:
		return nil, fmt.Errorf("%s: %.2000s", s.Code(), s.Message())
	}
}

func (p *Pool) callOnce(ctx context.Context, endpoint string, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	conn, err := p.hold(endpoint)
	if err != nil {
		return nil, err
	}
	rsp, err := conn.RunWith(ctx, req, grpc.ForceCodecV2(newCodec(ctx)), grpc.MaxCallRecvMsgSize(maxAnswerBytes))
	p.mu.Lock()
	defer p.mu.Unlock()
	conn.release()
	// After a timeout too, as a pod that has vanished does not end its connections.
	if code, f := status.Code(err), p.find(endpoint); (code == codes.Unavailable || code == codes.DeadlineExceeded) && f.conn == conn {
		f.conn = nil
		conn.release()
	}
	return rsp, err
}

func (p *Pool) hold(endpoint string) (*connection, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	f := p.find(endpoint)
	if f.conn == nil {
		// Like Crossplane, spread the calls over the Function's pods. Nothing but the endpoint may say where they go.
		options := []grpc.DialOption{
			grpc.WithDefaultServiceConfig(`{"loadBalancingConfig": [{"round_robin": {}}]}`), grpc.WithDisableServiceConfig(), grpc.WithNoProxy(),
		}
		if p.tls != nil {
			options = append(options, grpc.WithTransportCredentials(p.tls.credentials()))
		}
		c, err := client.New(endpoint, options...)
		if err != nil {
			return nil, err
		}
		f.conn = &connection{Client: c, holders: 1}
	}
	f.conn.holders++
	return f.conn, nil
}

// find needs the lock.
func (p *Pool) find(endpoint string) *function {
	found, _ := p.known.Get(endpoint)
	f, ok := found.(*function)
	if !ok {
		f = &function{budget: p.gate.NewPeer()}
		p.known.Add(endpoint, f)
	}
	return f
}
