package bundle

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"github.com/google/go-containerregistry/pkg/v1/mutate"
)

// maxLinks is how many links Linux follows in one path.
const maxLinks = 40

// executable pulls the image's layers, and returns the content of its entrypoint.
//
// The image is never unpacked. Its paths and links are followed only in a list of its files, so they cannot lead to a file of
// this machine.
func (i *image) executable() ([]byte, error) {
	spool, err := os.CreateTemp("", "image-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()
	files, err := i.list(spool)
	if err != nil {
		return nil, fmt.Errorf("cannot pull %s: %w", i.reference, err)
	}
	program := i.findProgram(files)
	if program == nil {
		return nil, fmt.Errorf("the entrypoint of %s, %s, is not a file in that image", i.reference, i.program)
	}
	for _, arg := range i.ownArgs {
		_, value, _ := strings.Cut(arg, "=")
		if files.find(i.config.WorkingDir, arg) != nil || files.find(i.config.WorkingDir, value) != nil {
			return nil, fmt.Errorf("the entrypoint of %s is given another file of that image, %s: %w", i.reference, arg, ErrNeedsOtherFiles)
		}
	}
	content, err := io.ReadAll(io.NewSectionReader(spool, program.offset, program.Size))
	if err != nil {
		return nil, err
	}
	switch arch, err := Architecture(content); {
	case err != nil:
		return nil, fmt.Errorf("the entrypoint of %s %w", i.reference, err)
	case arch != i.arch:
		return nil, fmt.Errorf("the entrypoint in the linux/%s image of %s is for linux/%s", i.arch, i.reference, arch)
	}
	return content, nil
}

// findProgram looks where a container's runtime would.
func (i *image) findProgram(files fileList) *file {
	if strings.Contains(i.program, "/") {
		return files.find(i.config.WorkingDir, i.program)
	}
	for dir := range strings.SplitSeq(i.env["PATH"]+":/usr/local/bin:/usr/bin:/bin", ":") {
		if found := files.find(dir, i.program); found != nil {
			return found
		}
	}
	return nil
}

// A fileList has an image's files by their absolute paths.
type fileList map[string]*file

type file struct {
	*tar.Header

	offset int64 // Of its content in the spool.
}

// list writes the content of all files to the spool, since a link to the entrypoint may come after the file that it leads to.
func (i *image) list(spool io.Writer) (fileList, error) {
	flattened := mutate.Extract(i)
	defer flattened.Close()
	files, offset := fileList{}, int64(0)
	for archive := tar.NewReader(flattened); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			// A layer that is cut short, or has the wrong digest, is reported only after the end of the archive.
			_, err := io.Copy(io.Discard, flattened)
			return files, err
		}
		if err != nil {
			return nil, err
		}
		if name := path.Clean("/" + header.Name); files[name] == nil { // The upper layers come first.
			files[name] = &file{Header: header, offset: offset}
		}
		if _, err := io.CopyN(spool, archive, header.Size); err != nil {
			return nil, err
		}
		offset += header.Size
	}
}

// find returns the regular file that a path leads to from a folder, or nil.
func (l fileList) find(dir, name string) *file {
	if !path.IsAbs(name) {
		name = dir + "/" + name
	}
	at, rest := "/", strings.Split(name, "/")
	for links := 0; len(rest) > 0 && links <= maxLinks; {
		next := path.Join(at, rest[0])
		rest = rest[1:]
		f := l[next]
		if f == nil || (f.Typeflag != tar.TypeSymlink && f.Typeflag != tar.TypeLink) {
			at = next
			continue
		}
		if f.Typeflag == tar.TypeLink || path.IsAbs(f.Linkname) {
			at = "/"
		}
		rest, links = append(strings.Split(f.Linkname, "/"), rest...), links+1
	}
	if f := l[at]; f != nil && len(rest) == 0 && f.Typeflag == tar.TypeReg {
		return f
	}
	return nil
}
