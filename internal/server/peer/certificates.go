package peer

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"

	"google.golang.org/grpc/credentials"
)

// Certificates are the files with which the server calls Functions. They are read for each new connection, so that
// rotating them needs no restart.
type Certificates struct {
	// Dir has tls.crt, tls.key, and the ca.crt that signs Functions' certificates. It is empty if none was given.
	Dir string

	wereRead atomic.Bool
}

// check reads the files only until it has succeeded once, as every call to a step of kind Pipeline asks.
func (c *Certificates) check() error {
	if c.Dir == "" {
		return errors.New("this function has no client certificate: mount Crossplane's, and set --tls-client-certs-dir")
	}
	if c.wereRead.Load() {
		return nil
	}
	_, err := c.read()
	c.wereRead.Store(err == nil)
	return err
}

func (c *Certificates) read() (credentials.TransportCredentials, error) {
	pair, pairErr := tls.LoadX509KeyPair(filepath.Join(c.Dir, "tls.crt"), filepath.Join(c.Dir, "tls.key"))
	ca, err := os.ReadFile(filepath.Join(c.Dir, "ca.crt"))
	roots := x509.NewCertPool()
	switch {
	case pairErr != nil:
		err = pairErr
	case err == nil && !roots.AppendCertsFromPEM(ca):
		err = errors.New("ca.crt has no certificate")
	}
	if err != nil {
		return nil, fmt.Errorf("this function has no client certificate in --tls-client-certs-dir: %w", err)
	}
	return credentials.NewTLS(&tls.Config{MinVersion: tls.VersionTLS12, Certificates: []tls.Certificate{pair}, RootCAs: roots}), nil
}

func (c *Certificates) credentials() credentials.TransportCredentials {
	return rereading{credentials.NewTLS(&tls.Config{MinVersion: tls.VersionTLS12}), c}
}

// rereading are credentials that read the files at each handshake.
type rereading struct {
	credentials.TransportCredentials

	files *Certificates
}

func (r rereading) ClientHandshake(ctx context.Context, authority string, conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	current, err := r.files.read()
	if err != nil {
		return nil, nil, err
	}
	return current.ClientHandshake(ctx, authority, conn)
}

func (r rereading) Clone() credentials.TransportCredentials { return r }
