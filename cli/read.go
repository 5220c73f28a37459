package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/envconfig"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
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
	// What is not a file may be the name of a revision, which only the fleet can tell.
	namesRevision := mayNameRevision(t.edited)
	if t.edited != "" && !namesRevision {
		if s.edited, err = reader.Read(t.edited); err != nil {
			return err
		}
	}
	if t.snapshots != "" {
		reader.Exclude(t.snapshots)
	}
	editReader, err := s.readState(t, reader)
	if err != nil {
		return err
	}
	if t.keepFiles {
		reader.OnFile = func(f manifest.File) { s.files = append(s.files, f) }
	}
	documents, err := reader.Read(notExcluded(t.Files, reader)...)
	s.notePassedOver(reader)
	if err != nil {
		return err
	}
	if err := s.buildFleet(ctx, t, append(documents, functions...)); err != nil {
		return err
	}
	if t.edited != "" {
		if err := s.readRevisionAsEdit(t.edited, namesRevision); err != nil {
			return err
		}
	}
	if len(t.state) > 0 {
		s.notRendered = changedSources(slices.Concat(s.templatesOf(editReader), kustomizations(s.edited)),
			slices.Concat(s.templatesOf(reader), kustomizations(documents)))
		s.edited = append(s.edited, functions...)
	}
	return s.checkPassedOver(slices.Concat(reader.PassedOver, editReader.PassedOver))
}

func mayNameRevision(text string) bool {
	_, err := os.Stat(text)
	isLikeFile := slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(text))
	return errors.Is(err, fs.ErrNotExist) && !isLikeFile && len(validation.IsDNS1123Subdomain(text)) == 0
}

// readRevisionAsEdit lets --to-composition be a revision, by its name or in a file.
func (s *session) readRevisionAsEdit(text string, isName bool) (err error) {
	if isName {
		i := slices.IndexFunc(s.Fleet.Revisions, func(r *fleet.Composition) bool { return r.Name == text })
		if i < 0 {
			return fmt.Errorf("--to-composition: there is no file and no CompositionRevision of the name %s", text)
		}
		s.edited = []*manifest.Document{s.Fleet.Revisions[i].Document}
	}
	s.edited, err = s.Fleet.WithRevisionsAsEdits(s.edited)
	return err
}

func notExcluded(paths []string, reader *manifest.Reader) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path != "-" && reader.Excluded.Cover(path) })
}

// readState reads a whole new state of the files. It returns the reader that it used, since both states may have the same files.
func (s *session) readState(t task, today *manifest.Reader) (_ *manifest.Reader, err error) {
	reader := today.Clone()
	if len(t.state) == 0 {
		return reader, nil
	}
	// One state may lie in a folder of the other.
	for _, path := range t.Files {
		if !slices.Contains(t.state, path) {
			reader.Exclude(path)
		}
	}
	for _, path := range t.state {
		if !slices.Contains(t.Files, path) {
			today.Exclude(path)
		}
	}
	reader.Twins, today.Twins = t.Files, t.state
	s.edited, err = reader.Read(notExcluded(t.state, reader)...)
	return reader, err
}

// checkPassedOver returns the errors of the files that do not parse, and may hold an XR or a claim.
func (s *session) checkPassedOver(files []manifest.PassedOver) error {
	var errs []error
	for _, file := range files {
		if !file.IsInChart && slices.ContainsFunc(file.Kinds, s.Fleet.RunsKind) {
			errs = append(errs, file.Err)
		}
	}
	return errors.Join(errs...)
}

func (s *session) notePassedOver(reader *manifest.Reader) {
	var files []string
	for _, file := range reader.PassedOver {
		files = append(files, file.Name)
	}
	if len(files) > 0 {
		names := terminal.Few(files)
		if s.debug {
			names = strings.Join(files, ", ")
		}
		s.notes = append(s.notes, fmt.Sprintf("passed over %s that cannot be parsed, as for another tool: %s", terminal.Count(len(files), "file"), names))
	}
	for _, link := range reader.Links {
		s.notes = append(s.notes, "passed over the symbolic link "+link+", which leads to a folder above the one that is read")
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
			return errors.New("--function takes NAME=ADDRESS or NAME=PATH")
		}
		client, err := s.newClient(name, address)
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
