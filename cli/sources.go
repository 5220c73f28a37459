package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A source is a file that Helm or Kustomize turns into objects, which the commands do not do.
type source struct{ file, content string }

// templatesOf returns the templates of Helm charts that may hold something that is run.
func (s *session) templatesOf(reader *manifest.Reader) []source {
	var sources []source
	for _, file := range reader.PassedOver {
		if slices.ContainsFunc(file.Kinds, s.Fleet.RunsKind) {
			sources = append(sources, source{file.Name, string(file.Digest[:])})
		}
	}
	return sources
}

// kustomizations returns those that do more than list files.
func kustomizations(documents []*manifest.Document) []source {
	var sources []source
	for _, d := range documents {
		if file := d.Locate(nil).File; strings.HasPrefix(filepath.Base(file), "kustomization.") {
			changes := wire.Read(wire.Without(d.Object, "apiVersion", "kind", "metadata", "resources", "bases"))
			if len(changes.DecodeObject()) > 0 {
				sources = append(sources, source{file, string(changes.AppendCanonical(nil))})
			}
		}
	}
	return sources
}

// changedSources returns the files whose content is in only one of two states.
func changedSources(after, before []source) []string {
	onlyIn := func(own, others []source) (files []string) {
		isShared := map[string]bool{}
		for _, other := range others {
			isShared[other.content] = true
		}
		for _, s := range own {
			if !isShared[s.content] {
				files = append(files, s.file)
			}
		}
		return files
	}
	if changed := onlyIn(after, before); len(changed) > 0 {
		return changed
	}
	return onlyIn(before, after)
}
