package manifest

import (
	"crypto/sha256"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A PassedOver is a file that does not parse, such as another tool's template.
type PassedOver struct {
	Name string
	Err  error
	// Kinds are those of the objects that its text seems to have.
	Kinds []string
	// IsInChart is set for a template of a Helm chart.
	IsInChart bool
	Digest    [sha256.Size]byte
}

var (
	// A field at the top of a YAML document, or anywhere in JSON.
	topField     = regexp.MustCompile(`(?m)(?:^(?:--- +|- +)?(?:\{ *)?['"]?|"|, *)(apiVersion|kind)['"]?[ \t\x{a0}]*:[ \t\x{a0}]*['"]?(\w*)`)
	templateMark = regexp.MustCompile(`\{\{|\{%|\$\{`)
	crossplanes  = regexp.MustCompile(`apiextensions\.crossplane\.io/v|compositeTypeRef`)
)

// passOver reports whether a file that does not parse can be left out. A Kubernetes object with a mistake in it cannot, and nor
// can anything that may be one of Crossplane's own, unless Helm is to render it.
func (r *Reader) passOver(name string, cause error) bool {
	content, err := os.ReadFile(name)
	if err != nil {
		return false
	}
	// This makes the ASCII in any encoding readable.
	text := strings.NewReplacer("\x00", "", "\xff\xfe", "", "\xfe\xff", "", "\ufeff", "", "\r", "\n").Replace(string(content))
	file, fields := PassedOver{Name: name, Err: cause, IsInChart: isHelmTemplate(name), Digest: sha256.Sum256(content)}, map[string]bool{}
	for _, match := range topField.FindAllStringSubmatch(text, -1) {
		if fields[match[1]] = true; match[1] == "kind" {
			file.Kinds = append(file.Kinds, match[2])
		}
	}
	isObject := fields["apiVersion"] && fields["kind"] && !templateMark.MatchString(text)
	if !file.IsInChart && (isObject || crossplanes.MatchString(text) || slices.Contains(file.Kinds, "List")) {
		return false
	}
	r.PassedOver = append(r.PassedOver, file)
	return true
}

// isHelmTemplate reports whether a file is somewhere below the templates folder of a Helm chart.
func isHelmTemplate(file string) bool {
	for folder := filepath.Dir(absolute(file)); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if filepath.Base(folder) != "templates" {
			continue
		}
		if _, err := os.Stat(filepath.Join(filepath.Dir(folder), "Chart.yaml")); err == nil {
			return true
		}
	}
	return false
}
