package server

import (
	"errors"
	"fmt"
	"math"

	function "github.com/crossplane/function-sdk-go"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/function-versioned/function-versioned/internal/server/peer"
)

const mebibyte = 1 << 20

// maxMessageMiB is the largest size that protobuf can encode.
const maxMessageMiB = math.MaxInt32 / mebibyte

// Options are the server's flags. function-patch-and-transform accepts --tls-certs-dir, but its help says
// --tls-server-certs-dir, so we accept both.
type Options struct {
	Network            string `default:"tcp" help:"Network to listen on for gRPC: tcp or unix."`
	Address            string `default:":9443" help:"Address to listen at for gRPC."`
	TLSServerCertsDir  string `aliases:"tls-certs-dir" env:"TLS_SERVER_CERTS_DIR" help:"Directory with the server's tls.crt and tls.key, and the ca.crt that signs clients' certificates." name:"tls-server-certs-dir" placeholder:"DIR"`
	TLSClientCertsDir  string `env:"TLS_CLIENT_CERTS_DIR" help:"Directory with the tls.crt, tls.key and ca.crt with which a step of kind Pipeline calls other Functions." name:"tls-client-certs-dir" placeholder:"DIR"`
	Insecure           bool   `help:"Serve and call without mTLS, ignoring the certificates. For development only."`
	MaxRecvMessageSize int    `default:"16" help:"Largest request to accept, in MiB."`
	MemoryLimit        int    `help:"Memory that the server may use, in MiB. The default is 512, or the container's limit if that is lower." placeholder:"MIB"`
	MetricsAddress     string `default:":8080" env:"METRICS_ADDRESS" help:"Address to serve Prometheus metrics at. Empty turns them off."`
}

func (o Options) maxRequestBytes() (int, error) {
	if o.MaxRecvMessageSize < 1 || o.MaxRecvMessageSize > maxMessageMiB {
		return 0, fmt.Errorf("--max-recv-message-size is in MiB and must be from 1 to %d, not %d", maxMessageMiB, o.MaxRecvMessageSize)
	}
	return o.MaxRecvMessageSize * mebibyte, nil
}

func (o Options) credentials() (credentials.TransportCredentials, error) {
	if o.Insecure {
		return insecure.NewCredentials(), nil
	}
	if o.TLSServerCertsDir == "" {
		return nil, errors.New("no certificates to serve with: set --tls-server-certs-dir, or --insecure for development")
	}
	var sdk function.ServeOptions
	if err := function.MTLSCertificates(o.TLSServerCertsDir)(&sdk); err != nil {
		return nil, fmt.Errorf("cannot load the certificates in %s: %w", o.TLSServerCertsDir, err)
	}
	return sdk.Credentials, nil
}

// clientCertificates returns nil if other Functions are called without TLS.
func (o Options) clientCertificates() *peer.Certificates {
	if o.Insecure {
		return nil
	}
	return &peer.Certificates{Dir: o.TLSClientCertsDir}
}
