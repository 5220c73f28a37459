package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/envconfig"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
)

// read reads every file that the task names, and builds the fleet. The files that flags name come first, because the reader then
// passes over them in the fleet's folders.
func (s *session) read(ctx context.Context, t task, reader *manifest.Reader) (err error) {
	if reader.Excluded, err = manifest.NewGlobs(t.Exclude); err != nil {
		return fmt.Errorf("--exclude: %w", err)
	}
	if err := s.readEnvironment(t.Environment, reader); err != nil {
		return err
	}
	functions, err := s.readFunctions(t.Functions, reader)
	if err != nil {
		return err
	}
	if t.edited != "" {
		if s.edited, err = reader.Read(t.edited); err != nil {
			return err
		}
	}
	if t.snapshots != "" {
		reader.Exclude(t.snapshots)
	}
	if t.keepFiles {
		reader.OnFile = func(f manifest.File) { s.files = append(s.files, f) }
	}
	isExcluded := func(path string) bool { return path != "-" && reader.Excluded.Cover(path) }
	documents, err := reader.Read(slices.DeleteFunc(slices.Clone(t.Files), isExcluded)...)
	s.notePassedOver(reader)
	if err != nil {
		return err
	}
	return s.buildFleet(ctx, t, append(documents, functions...))
}

func (s *session) notePassedOver(reader *manifest.Reader) {
	if files := reader.Templates; len(files) > 0 {
		names := terminal.Few(files)
		if s.debug {
			names = strings.Join(files, ", ")
		}
		s.notes = append(s.notes, fmt.Sprintf("passed over %s that cannot be parsed before Helm renders the chart: %s",
			terminal.Count(len(files), "template"), names))
	}
	for _, pattern := range reader.Excluded.Unmatched() {
		s.notes = append(s.notes, fmt.Sprintf("--exclude %s matches nothing: it is relative to the working folder, and only ** crosses folders",
			pattern))
	}
}

func (s *session) readEnvironment(path string, reader *manifest.Reader) error {
	if path == "" {
		return nil
	}
	documents, err := reader.Read(path)
	if err == nil {
		s.Environment, err = envconfig.FromDocuments(documents)
	}
	return err
}

// readFunctions connects to the Development targets in a functions.yaml, and returns its documents. --function wins over them.
func (s *session) readFunctions(path string, reader *manifest.Reader) ([]*manifest.Document, error) {
	if path == "" {
		return nil, nil
	}
	documents, err := reader.Read(path)
	if err != nil {
		return nil, err
	}
	targets := pipeline.DevelopmentTargets(documents)
	if len(targets) == 0 {
		s.notes = append(s.notes, path+" has no Function with the annotation render.crossplane.io/runtime: Development")
	}
	s.clientsMu.Lock()
	defer s.clientsMu.Unlock()
	for name, address := range targets {
		if s.Clients[name] != nil {
			continue
		}
		client, err := pipeline.NewClient(address)
		if err != nil {
			return nil, fmt.Errorf("%s: Function %s: %w", path, name, err)
		}
		s.Fallbacks, s.Clients[name] = append(s.Fallbacks, name), client
	}
	return documents, nil
}

func (s *session) connect(addresses map[string]string) error {
	for name, address := range addresses {
		if name == "" || address == "" {
			return errors.New("--function takes NAME=ADDRESS")
		}
		client, err := pipeline.NewClient(address)
		if err != nil {
			return fmt.Errorf("--function %s: %w", name, err)
		}
		s.Remotes, s.Clients[name] = append(s.Remotes, name), client
	}
	return nil
}

func (s *session) disconnect() {
	s.clientsMu.Lock()
	defer s.clientsMu.Unlock()
	for _, client := range s.Clients {
		_ = client.Close() // Every call has been answered.
	}
}
