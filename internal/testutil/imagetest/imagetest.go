// Package imagetest makes executables, images and registries for tests.
package imagetest

import (
	"archive/tar"
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"log"
	"net/http"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// Executable returns a file that has the headers of a Linux program, and ends with some text. It cannot be run.
func Executable(arch string, isDynamic bool, text string) []byte {
	const headerSize, segmentSize = 64, 56
	machines := map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64, "riscv64": elf.EM_RISCV}
	header := elf.Header64{
		Ident: [elf.EI_NIDENT]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)},
		Type:  uint16(elf.ET_EXEC), Machine: uint16(machines[arch]), Version: uint32(elf.EV_CURRENT),
		Phoff: headerSize, Ehsize: headerSize, Phentsize: segmentSize, Phnum: 1,
	}
	segment := elf.Prog64{Type: uint32(elf.PT_LOAD), Off: headerSize + segmentSize, Filesz: uint64(len(text))}
	if isDynamic {
		segment.Type = uint32(elf.PT_INTERP)
	}
	content, _ := binary.Append(nil, binary.LittleEndian, struct { // Its fields have fixed sizes.
		elf.Header64
		Segment elf.Prog64
	}{header, segment})
	return append(content, text...)
}

// A File is a regular file, or a symbolic link if it has a Target.
type File struct {
	Name, Target string
	IsHardLink   bool
	Content      []byte
}

// Image returns an image with a layer for each list of files, the lowest first.
func Image(arch string, config v1.Config, layers ...[]File) (v1.Image, error) {
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: arch, Config: config})
	for _, files := range layers {
		var archive bytes.Buffer
		w := tar.NewWriter(&archive)
		for _, f := range files {
			header := &tar.Header{Name: f.Name, Linkname: f.Target, Mode: 0o755, Size: int64(len(f.Content)), Typeflag: tar.TypeReg}
			if f.IsHardLink {
				header.Typeflag = tar.TypeLink
			} else if f.Target != "" {
				header.Typeflag = tar.TypeSymlink
			}
			headerErr := w.WriteHeader(header)
			_, contentErr := w.Write(f.Content)
			err = errors.Join(err, headerErr, contentErr)
		}
		if err := errors.Join(err, w.Close()); err != nil {
			return nil, err
		}
		var layer v1.Layer
		if layer, err = tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil }); err == nil {
			image, err = mutate.AppendLayers(image, layer)
		}
	}
	return image, err
}

// Registry returns a registry that keeps everything in memory.
func Registry() http.Handler { return registry.New(registry.Logger(log.New(io.Discard, "", 0))) }

// Push pushes one image as it is, and several as an index.
func Push(reference string, images ...v1.Image) error {
	ref, err := name.ParseReference(reference)
	if err != nil {
		return err
	}
	if len(images) == 1 {
		return remote.Write(ref, images[0])
	}
	var index v1.ImageIndex = empty.Index
	for _, image := range images {
		config, err := image.ConfigFile()
		if err != nil {
			return err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: config.Platform()}})
	}
	return remote.WriteIndex(ref, index)
}

// Pull returns the image for linux/arch.
func Pull(reference, arch string) (v1.Image, error) {
	ref, err := name.ParseReference(reference)
	if err != nil {
		return nil, err
	}
	return remote.Image(ref, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: arch}))
}

// Files returns the regular files of an image, by their names.
func Files(image v1.Image) (map[string][]byte, error) {
	flattened := mutate.Extract(image)
	defer flattened.Close()
	files := map[string][]byte{}
	for archive := tar.NewReader(flattened); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err == nil && header.Typeflag == tar.TypeReg {
			files[header.Name], err = io.ReadAll(archive)
		}
		if err != nil {
			return nil, err
		}
	}
}
