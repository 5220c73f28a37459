package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/offline/schema"
)

// checkSchemas holds an input's paths and bases against the XRDs and CRDs given.
func (l *linter) checkSchemas(inputAt fieldpath.Path, report inputcheck.Report) {
	var problems problem.List
	for _, use := range report.Fields {
		apiVersion, kind := use.APIVersion, use.Kind
		if use.Of == patchtrace.Composite {
			apiVersion, kind = l.composition.XRAPIVersion, l.composition.XRKind
		}
		if err := l.schemaOf(apiVersion, kind, nil).CheckPath(use.Path); err != nil {
			problems = append(problems, problem.Problem{Path: use.At, Owner: use.Owner, Message: fmt.Sprintf("in %s, %v", kind, err)})
		}
	}
	for _, base := range report.Bases {
		apiVersion, _ := base.Object["apiVersion"].(string)
		kind, _ := base.Object["kind"].(string)
		for _, p := range l.schemaOf(apiVersion, kind, slices.Concat(inputAt, base.At.Field("apiVersion"))).CheckObject(base.Object) {
			problems = append(problems, problem.Problem{Path: slices.Concat(base.At, p.Path), Owner: base.Owner, Message: fmt.Sprintf("in %s, %s", kind, p.Message)})
		}
	}
	l.report(Error, inputAt, problems)
}

// schemaOf returns nil, which allows anything, if the files lack the schema. A
// kind that is defined without that version is reported, if there is a place for it.
func (l *linter) schemaOf(apiVersion, kind string, at fieldpath.Path) *schema.Schema {
	definition := l.Fleet.Definition(apiVersion, kind)
	if definition == nil {
		return nil
	}
	s, ok := definition.Schema(apiVersion)
	if !ok && at != nil {
		l.reportf(Error, at, "%s has no version %s: its %s has %s", kind, apiVersion, definition.Document.Kind, strings.Join(definition.APIVersions(), ", "))
	}
	return s
}
