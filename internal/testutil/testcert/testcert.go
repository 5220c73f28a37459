// Package testcert makes throwaway certificates for tests of mTLS.
package testcert

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// An Identity is one self-signed certificate for 127.0.0.1 that serves as CA,
// server and client. To a Kubernetes API server it is an administrator.
type Identity struct {
	Dir         string // Holds tls.crt, tls.key and ca.crt.
	Certificate tls.Certificate
	Pool        *x509.CertPool
}

// New returns an Identity that trusts only itself.
func New(tb testing.TB) Identity {
	tb.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		tb.Fatal(err)
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "test", Organization: []string{"system:masters"}},
		IPAddresses:           []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore:             time.Now().Add(-time.Hour),
		NotAfter:              time.Now().Add(24 * time.Hour),
		IsCA:                  true,
		BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		tb.Fatal(err)
	}
	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})

	id := Identity{
		Dir:         tb.TempDir(),
		Certificate: tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key},
		Pool:        x509.NewCertPool(),
	}
	id.Pool.AppendCertsFromPEM(certPEM)
	for name, data := range map[string][]byte{"tls.crt": certPEM, "ca.crt": certPEM, "tls.key": keyPEM} {
		if err := os.WriteFile(filepath.Join(id.Dir, name), data, 0o600); err != nil {
			tb.Fatal(err)
		}
	}
	return id
}
