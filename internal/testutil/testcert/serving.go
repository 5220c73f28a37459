package testcert

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// ForServing returns a folder with a certificate that the Identity has signed. Like a Function's in a cluster, it is of no
// use to a client.
func (id Identity) ForServing(tb testing.TB) string {
	tb.Helper()
	ca, caErr := x509.ParseCertificate(id.Certificate.Certificate[0])
	public, private, keyErr := ed25519.GenerateKey(rand.Reader)
	if err := errors.Join(caErr, keyErr); err != nil {
		tb.Fatal(err)
	}
	der, certErr := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject: pkix.Name{CommonName: "function"}, IPAddresses: ca.IPAddresses, NotBefore: ca.NotBefore, NotAfter: ca.NotAfter,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}, ca, public, id.Certificate.PrivateKey)
	key, keyErr := x509.MarshalPKCS8PrivateKey(private)
	dir, err := tb.TempDir(), errors.Join(certErr, keyErr)
	for name, block := range map[string]*pem.Block{
		"tls.crt": {Type: "CERTIFICATE", Bytes: der}, "ca.crt": {Type: "CERTIFICATE", Bytes: ca.Raw}, "tls.key": {Type: "PRIVATE KEY", Bytes: key},
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), pem.EncodeToMemory(block), 0o600))
	}
	if err != nil {
		tb.Fatal(err)
	}
	return dir
}
