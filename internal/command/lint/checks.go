package lint

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/offline/schema"
	"github.com/function-versioned/function-versioned/internal/offline/windowcheck"
)

// A Check names a kind of finding. Users switch findings off by these names, so they never change.
type Check string

// The checks. docs/checks.md describes each.
const (
	invalidComposition Check = "invalid-composition"
	misplacedField     Check = "misplaced-field"
	oldMode            Check = "old-mode"
	wrongFunction      Check = "wrong-function"
	historyLimit       Check = "history-limit"

	invalidInput    Check = "invalid-input"
	unpinnedVersion Check = "unpinned-version"
	ignoredLabel    Check = "ignored-label"
	noEffect        Check = "no-effect"

	unknownField        Check = "unknown-field"
	unknownKind         Check = "unknown-kind"
	optionalSource      Check = "optional-source"
	unpublishedDetail   Check = "unpublished-detail"
	unknownAPIVersion   Check = "unknown-api-version"
	wrongType           Check = schema.WrongType
	wrongValue          Check = schema.WrongValue
	requiredField       Check = schema.MissingField
	invalidXR           Check = "invalid-xr"
	duplicateDefinition Check = "duplicate-definition"

	neverTrue       Check = "never-true"
	scalarOverList  Check = "scalar-over-list"
	duplicateObject Check = "duplicate-object"
	wildcardSkips   Check = "wildcard-skips"

	sharedRecord      Check = "shared-record"
	olderInput        Check = "older-input"
	severalRollouts   Check = "several-rollouts"
	notHeldBack       Check = "not-held-back"
	missingCredential Check = "missing-credential"
	holdsNothing      Check = "holds-nothing"
	unreachableWave   Check = "unreachable-wave"
	xrInNoWave        Check = "xr-in-no-wave"
	staleExpedite     Check = "stale-expedite"
	unknownEdition    Check = "unknown-edition"
	pastFreeze        Check = "past-freeze"
	bothDayFields     Check = windowcheck.BothDayFields
	unknownZone       Check = windowcheck.UnknownZone
)

// Checks returns the checks that do not depend on the build.
func Checks() []Check {
	return []Check{
		invalidComposition, misplacedField, oldMode, wrongFunction, historyLimit, invalidInput, unpinnedVersion, ignoredLabel, noEffect,
		unknownField, unknownAPIVersion, wrongType, wrongValue, requiredField, invalidXR, duplicateDefinition,
		unknownKind, optionalSource, unpublishedDetail, neverTrue, scalarOverList, duplicateObject, wildcardSkips,
		notHeldBack, missingCredential,
		sharedRecord, severalRollouts, olderInput, holdsNothing, unreachableWave, xrInNoWave, staleExpedite, unknownEdition, pastFreeze,
		bothDayFields, unknownZone,
	}
}

// ValidateNames returns an error for the first name that is no check's. Each change between versions is a check too, such as
// number-text, and finds the behaviour that the change replaces.
func ValidateNames(names []Check, versions []dispatch.Version) error {
	var known []string
	for _, check := range Checks() {
		known = append(known, string(check))
	}
	for _, version := range versions {
		for _, change := range version.Changes {
			known = append(known, change.Name)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, string(name)) {
			return fmt.Errorf("there is no check %q%s", name, problem.Hint(string(name), known))
		}
	}
	return nil
}

var ignoreComment = regexp.MustCompile(`(?m)^\s*#\s*lint:ignore\s+([\w-]+(?:,\s*[\w-]+)*)`)

// isIgnoredBy reports whether one of the comments is like "# lint:ignore wrong-type,wrong-value", and names the check.
func (c Check) isIgnoredBy(comments []string) bool {
	for _, match := range ignoreComment.FindAllStringSubmatch(strings.Join(comments, "\n"), -1) {
		if slices.Contains(strings.Fields(strings.ReplaceAll(match[1], ",", " ")), string(c)) {
			return true
		}
	}
	return false
}
