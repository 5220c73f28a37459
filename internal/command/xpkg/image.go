package xpkg

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"encoding/pem"
	"errors"
	"io"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	roots "golang.org/x/crypto/x509roots/fallback/bundle"

	"github.com/function-versioned/function-versioned/input/v1beta1"
)

// Paths in the image.
const (
	programPath  = "/function"
	versionsPath = "/versions"
	bundlePath   = "/bundle.json"
	rootsPath    = "/etc/ssl/certs/ca-certificates.crt"
	metadataPath = "/package.yaml"
)

// Crossplane pulls only the layer that has this annotation.
const layerAnnotation, metadataLayer = "io.crossplane.xpkg", "base"

// An image is a package that is being built.
type image struct {
	config v1.ConfigFile
	layers []mutate.Addendum
}

func newImage(arch string) *image {
	return &image{config: v1.ConfigFile{
		OS: "linux", Architecture: arch, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{
			Entrypoint:   []string{programPath},
			Env:          []string{"SSL_CERT_FILE=" + rootsPath},
			User:         "65532:65532", // Kubernetes can check runAsNonRoot only against a number.
			ExposedPorts: map[string]struct{}{"9443/tcp": {}, "8080/tcp": {}},
		},
	}}
}

// An entry is a file or a folder. It has no time and no owner.
type entry struct {
	header  tar.Header
	content []byte
}

func file(path string, mode int64, content []byte) entry {
	return entry{tar.Header{Typeflag: tar.TypeReg, Name: strings.TrimPrefix(path, "/"), Mode: mode, Size: int64(len(content))}, content}
}

func program(path string, content []byte) entry { return file(path, 0o755, content) }

func folder(path string, mode int64) entry {
	return entry{header: tar.Header{Typeflag: tar.TypeDir, Name: strings.TrimPrefix(path, "/") + "/", Mode: mode}}
}

// baseFiles are a folder for the versions' sockets, and Mozilla's CA roots for versions that call other services.
func baseFiles() []entry {
	var certificates []byte
	for root := range roots.Roots() {
		if root.Constraint == nil { // A file cannot say that a root is trusted only in part.
			certificates = append(certificates, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return []entry{
		folder("/etc", 0o755), folder("/etc/ssl", 0o755), folder("/etc/ssl/certs", 0o755), file(rootsPath, 0o644, certificates),
		folder("/tmp", 0o1777),
	}
}

// add adds a layer. Only its compressed form is kept.
func (i *image) add(entries ...entry) error {
	var compressed bytes.Buffer
	zipper := gzip.NewWriter(&compressed)
	archive := tar.NewWriter(zipper)
	for _, e := range entries {
		if err := archive.WriteHeader(&e.header); err != nil {
			return err
		}
		if _, err := archive.Write(e.content); err != nil {
			return err
		}
	}
	if err := errors.Join(archive.Close(), zipper.Close()); err != nil {
		return err
	}
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(compressed.Bytes())), nil })
	i.layers = append(i.layers, mutate.Addendum{Layer: layer})
	return err
}

// serveBundle makes the entrypoint serve a Bundle. A pod's args come after the entrypoint, so they do not undo that.
func (i *image) serveBundle(name string, spec v1beta1.BundleSpec) error {
	text, err := json.Marshal(map[string]any{
		"apiVersion": v1beta1.APIVersion, "kind": v1beta1.BundleKind, "metadata": map[string]string{"name": name}, "spec": spec,
	})
	if err != nil {
		return err
	}
	i.config.Config.Entrypoint = []string{programPath, "--bundle=" + bundlePath}
	return i.add(file(bundlePath, 0o644, text))
}

// finish adds the package's metadata.
func (i *image) finish(metadata string) (v1.Image, error) {
	if err := i.add(file(metadataPath, 0o644, []byte(metadata))); err != nil {
		return nil, err
	}
	last := &i.layers[len(i.layers)-1]
	digest, err := last.Layer.Digest()
	if err != nil {
		return nil, err
	}
	last.Annotations = map[string]string{layerAnnotation: metadataLayer}
	// A package in a file has no annotations. "crossplane xpkg push" restores them from this label.
	i.config.Config.Labels = map[string]string{layerAnnotation + ":" + digest.String(): metadataLayer}
	configured, err := mutate.ConfigFile(empty.Image, &i.config)
	if err != nil {
		return nil, err
	}
	return mutate.Append(configured, i.layers...)
}
