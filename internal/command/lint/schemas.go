package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/schema"
)

// An objectType is a kind of object, with what the files say about it.
type objectType struct {
	kind   string
	schema *schema.Schema // It is nil, which allows anything, if the files lack the schema.
	// isGuessed is true if the files define the kind in several ways. What its schema refuses is then only a warning.
	isGuessed bool
}

// at returns the schema of a field, or nil. Even with no definition, the metadata is known.
func (t objectType) at(path fieldpath.Path) *schema.Schema {
	if t.schema == nil && t.kind != "" {
		return schema.AnyObject().At(path)
	}
	return t.schema.At(path)
}

func (t objectType) severity() Severity {
	if t.isGuessed {
		return Warning
	}
	return Error
}

func (l *linter) typeOf(object map[string]any) objectType {
	apiVersion, _ := object["apiVersion"].(string)
	kind, _ := object["kind"].(string)
	return l.lookUp(apiVersion, kind, nil)
}

// lookUp finds a type's schema. If the kind is defined without that version and at is not nil, it reports that there.
func (l *linter) lookUp(apiVersion, kind string, at fieldpath.Path) objectType {
	definition := l.definitionOf(apiVersion, kind)
	t := objectType{kind: kind, isGuessed: l.definitions.clashes[groupKind{manifest.Group(apiVersion), kind}]}
	if definition == nil {
		l.checkNearlyDefined(apiVersion, kind, at)
		return t
	}
	var hasVersion bool
	if t.schema, hasVersion = definition.Schema(apiVersion); !hasVersion && at != nil {
		l.add(l.composition.Document, t.severity(), unknownAPIVersion, at, fmt.Sprintf("%s has no version %s: its %s has %s",
			kind, apiVersion, definition.Document.Kind, strings.Join(definition.APIVersions(), ", ")))
	}
	return t
}

// checkNearlyDefined warns of a kind that has no definition, if it is a slip of the pen away from one that has.
func (l *linter) checkNearlyDefined(apiVersion, kind string, at fieldpath.Path) {
	if at == nil || schema.BuiltInScope(apiVersion, kind) != "" {
		return
	}
	group := manifest.Group(apiVersion)
	for _, defined := range l.definitions.kinds {
		definedKind, definedGroup, _ := strings.Cut(defined, ".")
		if definedKind == kind && definedGroup == group {
			return // It is a claim.
		}
	}
	for _, defined := range l.definitions.kinds {
		definedKind, definedGroup, _ := strings.Cut(defined, ".")
		if (definedGroup == group && isSlip(kind, definedKind)) || (definedKind == kind && isSlipInDomain(group, definedGroup)) {
			l.warnf(unknownKind, at, "no XRD or CRD given defines %s of %s (did you mean %s of %s?)", kind, group, definedKind, definedGroup)
			return
		}
	}
}

// isSlip reports whether two names differ only in case, by one character, or by two if they are long.
func isSlip(a, b string) bool {
	const long = 6
	a, b = strings.ToLower(a), strings.ToLower(b)
	allowed := 1
	if min(len(a), len(b)) >= long {
		allowed = 2
	}
	return max(len(a)-len(b), len(b)-len(a)) <= allowed && levenshtein.ComputeDistance(a, b) <= allowed
}

// isSlipInDomain reports whether two API groups differ by one character after their first part. A provider's groups differ by
// as little in that part, as ecs and eks do.
func isSlipInDomain(a, b string) bool {
	serviceA, domainA, _ := strings.Cut(a, ".")
	serviceB, domainB, _ := strings.Cut(b, ".")
	return serviceA == serviceB && levenshtein.ComputeDistance(domainA, domainB) == 1
}

// checkFieldsExist compares an input's field paths and bases with the XRDs and CRDs that are given.
func (l *linter) checkFieldsExist(in *input) {
	report := func(t objectType, at fieldpath.Path, owner, message string) {
		l.report(t.severity(), unknownField, in.at, problem.List{{Path: at, Owner: owner, Message: "in " + t.kind + ", " + message}})
	}
	for _, use := range in.report.Fields {
		t := l.xr
		if use.Of != patchtrace.Composite {
			t = l.lookUp(use.APIVersion, use.Kind, nil)
		}
		if err := t.schema.CheckPath(use.Path); err != nil {
			report(t, use.At, use.Owner, err.Error())
		}
	}
	for _, base := range in.report.Bases {
		apiVersion, _ := base.Object["apiVersion"].(string)
		kind, _ := base.Object["kind"].(string)
		t := l.lookUp(apiVersion, kind, slices.Concat(in.at, base.At.Field("apiVersion")))
		for _, p := range t.schema.CheckObject(base.Object) {
			report(t, slices.Concat(base.At, p.Path), base.Owner, p.Message)
		}
	}
}
