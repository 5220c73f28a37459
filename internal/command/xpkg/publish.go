package xpkg

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/bundle"
)

// A Destination says where packages go. Either field may be unset.
type Destination struct {
	File      string
	Reference name.Reference
	// Progress is told how many bytes have been pushed.
	Progress func(done, total int64)
}

// A Report says what was published.
type Report struct {
	Packages []Published `json:"packages"`
	// Pushed is the reference of the index, with its digest.
	Pushed string `json:"pushed,omitempty"`
	// Lock is the lock's file, if it was changed.
	Lock string `json:"lock,omitempty"`
}

// Published is the package for one platform.
type Published struct {
	Platform string `json:"platform"`
	Digest   string `json:"digest"`
	File     string `json:"file,omitempty"`
}

// Publish writes and pushes the packages, and updates the lock. The files are prepared before the push, and take their places only
// after it. So a failure leaves no file changed, and a push is not left without its lock for want of space or permission.
func (s *Set) Publish(ctx context.Context, to Destination) (*Report, error) {
	var files stagedFiles
	defer files.discard()
	report := &Report{}
	if s.lock != nil && s.lock.Changed {
		if err := files.add(s.lock.File, s.writeLock); err != nil {
			return nil, err
		}
		report.Lock = s.lock.File
	}
	for i, p := range s.Packages {
		digest, err := p.Digest()
		if err != nil {
			return nil, err
		}
		published := Published{Platform: "linux/" + p.Arch, Digest: digest.String(), File: to.File}
		if to.File != "" {
			if extension := filepath.Ext(to.File); i > 0 { // A package's file holds one platform.
				published.File = strings.TrimSuffix(to.File, extension) + "-" + p.Arch + extension
			}
			if err := s.stage(&files, published.File, p); err != nil {
				return nil, err
			}
		}
		report.Packages = append(report.Packages, published)
	}
	if to.Reference != nil {
		digest, err := s.push(ctx, to)
		if err != nil {
			return nil, fmt.Errorf("cannot push %s: %w", to.Reference, err)
		}
		report.Pushed = to.Reference.String() + "@" + digest.String()
	}
	return report, files.commit()
}

func (s *Set) writeLock(w io.Writer) error {
	content, err := s.lock.Content()
	if err == nil {
		_, err = w.Write(content)
	}
	return err
}

func (s *Set) stage(files *stagedFiles, file string, p Package) error {
	if existing, err := os.Stat(file); err == nil {
		for _, input := range s.inputs {
			if info, err := os.Stat(input); err == nil && os.SameFile(existing, info) {
				return fmt.Errorf("cannot write %s: the package is built from that file", file)
			}
		}
	}
	return files.add(file, func(w io.Writer) error { return tarball.Write(nil, p.Image, w) })
}

// push sends the packages as one index. The tag is set last, so it never names a part of them.
func (s *Set) push(ctx context.Context, to Destination) (v1.Hash, error) {
	var index v1.ImageIndex = empty.Index
	for _, p := range s.Packages {
		platform := &v1.Platform{OS: "linux", Architecture: p.Arch}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: p.Image, Descriptor: v1.Descriptor{Platform: platform}})
	}
	// A Pusher never closes the channel. remote.WriteIndex would, even while an upload that has failed still writes to it.
	updates, ended := make(chan v1.Update), make(chan error)
	pusher, err := remote.NewPusher(append(bundle.RegistryOptions(ctx), remote.WithProgress(updates))...)
	if err != nil {
		return v1.Hash{}, err
	}
	go func() { ended <- pusher.Push(ctx, to.Reference, index) }()
	for {
		select {
		case update := <-updates:
			to.Progress(update.Complete, update.Total)
		case err := <-ended:
			if err != nil {
				return v1.Hash{}, err
			}
			return index.Digest()
		}
	}
}

// Print writes the report as text.
func (r *Report) Print(p *terminal.Printer) {
	var platforms []string
	for _, published := range r.Packages {
		if platforms = append(platforms, published.Platform); published.File != "" {
			p.Linef("Wrote %s for %s", published.File, published.Platform)
		}
	}
	if r.Pushed != "" {
		p.Linef("Pushed %s for %s", r.Pushed, strings.Join(platforms, " and "))
	}
	if r.Lock != "" {
		p.Linef("Updated %s: commit it", r.Lock)
	}
}
