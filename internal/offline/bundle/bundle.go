// Package bundle reads a Bundle, which lists the releases of a function, and gets their executables from files and registries.
package bundle

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/decode"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

// A Bundle is one that has been read from a file, and has no mistakes.
type Bundle struct {
	v1beta1.Bundle

	File string
}

// versionName also keeps a name fit to be that of a file.
var versionName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._+-]{0,62}$`)

// Read returns the Bundle in a file. Its error joins a *manifest.Error for each mistake.
func Read(file string) (*Bundle, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read the Bundle: %w", err)
	}
	documents, err := manifest.Parse(file, content)
	if err != nil {
		return nil, err
	}
	if len(documents) != 1 || documents[0].APIVersion != v1beta1.APIVersion || documents[0].Kind != v1beta1.BundleKind {
		message := fmt.Sprintf("the file must hold one document, with apiVersion %s and kind %s", v1beta1.APIVersion, v1beta1.BundleKind)
		return nil, &manifest.Error{Position: manifest.Position{File: file}, Message: message}
	}
	b := &Bundle{File: file}
	problems := decode.Strict(documents[0].Map(), &b.Bundle, nil)
	if len(problems) == 0 {
		problems = b.check()
	}
	var errs []error
	for _, p := range problems {
		errs = append(errs, &manifest.Error{Position: documents[0].Locate(p.Path), Message: p.String()})
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	return b, nil
}

func (b *Bundle) check() (problems problem.List) {
	if len(validation.IsDNS1123Subdomain(b.Name)) > 0 {
		problems.Addf(fieldpath.At("metadata", "name"), "must be the name of the Function: lower-case letters, digits, dashes and dots")
	}
	versions := fieldpath.At("spec", "versions")
	if len(b.Spec.Versions) == 0 {
		problems.Addf(versions, "must list at least one version")
	}
	var names []string
	for i, v := range b.Spec.Versions {
		if slices.Contains(names, v.Name) {
			problems.Addf(versions.Index(i).Field("name"), "%q is given twice", v.Name)
		}
		names, problems = append(names, v.Name), append(problems, checkVersion(v, versions.Index(i))...)
	}
	if name := b.Spec.DefaultVersion; name != "" && !slices.Contains(names, name) {
		problems.Addf(fieldpath.At("spec", "defaultVersion"), "there is no version %q%s", name, problem.Hint(name, names))
	}
	return problems
}

func checkVersion(v v1beta1.BundleVersion, at fieldpath.Path) (problems problem.List) {
	if !versionName.MatchString(v.Name) {
		problems.Addf(at.Field("name"), "must have up to 63 letters, digits and the characters . _ + -, and start with a letter or digit")
	}
	if sources := slices.DeleteFunc([]bool{v.Image != "", v.File != "", len(v.Files) > 0}, func(isSet bool) bool { return !isSet }); len(sources) != 1 {
		problems.Addf(at, "must have exactly one of image, file and files")
	}
	if _, err := ParseReference(v.Image); err != nil && v.Image != "" {
		problems.Addf(at.Field("image"), "%v", err)
	}
	for name := range v.Env {
		if name == "" || strings.Contains(name, "=") {
			problems.Addf(at.Field("env"), "%q cannot be the name of an environment variable", name)
		}
	}
	return problems
}

// FilesOf returns the paths of a version's executables. It returns none for an image.
func (b *Bundle) FilesOf(v v1beta1.BundleVersion) []string {
	files := slices.Clone(v.Files)
	if v.File != "" {
		files = append(files, v.File)
	}
	for i, file := range files {
		if !filepath.IsAbs(file) {
			files[i] = filepath.Join(filepath.Dir(b.File), file)
		}
	}
	return files
}
