package lookup

import (
	"fmt"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

const revisionPrefix = keyPrefix + "revision/"

// CompositionNameLabel is the label in which Crossplane names a revision's Composition.
const CompositionNameLabel = "crossplane.io/composition-name"

// Revision returns the query for the CompositionRevision of this name.
func Revision(name string) Query {
	return Query{Key: revisionPrefix + name, Selector: &fnv1.ResourceSelector{
		ApiVersion: revisionAPIVersion, Kind: revisionKind, Match: &fnv1.ResourceSelector_MatchName{MatchName: name},
	}}
}

const revisionAPIVersion, revisionKind = "apiextensions.crossplane.io/v1", "CompositionRevision"

func byLabels(apiVersion, kind string, labels map[string]string) *fnv1.ResourceSelector {
	return &fnv1.ResourceSelector{
		ApiVersion: apiVersion, Kind: kind, Match: &fnv1.ResourceSelector_MatchLabels{MatchLabels: &fnv1.MatchLabels{Labels: labels}},
	}
}

// Revision returns the CompositionRevision of this name. The value is missing if there is none, or if it is not fetched yet.
func (l *Log) Revision(name string) (revision wire.Value, isFetched bool) {
	// Crossplane would fail the reconcile on a name that no object can have.
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return wire.Value{}, true
	}
	found, ok := l.Find(Revision(name))
	if len(found) == 0 {
		return wire.Value{}, ok
	}
	return found[0], true
}

// CurrentRevision returns the CompositionRevision that the XR is on. The value is missing if the query is pending, or if
// the XR names no revision and none can be found for it.
func (l *Log) CurrentRevision(xr composite.XR) (wire.Value, error) {
	name := xr.Revision()
	if name == "" {
		return l.latestRevision(xr.Composition()), nil
	}
	revision, isFetched := l.Revision(name)
	if isFetched && !revision.Exists() {
		return revision, fmt.Errorf("CompositionRevision %q, which the XR names, was not found", name)
	}
	return revision, nil
}

// latestRevision returns the revision that Crossplane would give a new XR. "crossplane render" names no revision in the
// XR, but it makes one from the Composition file, which can be found by its label.
func (l *Log) latestRevision(composition string) wire.Value {
	q := Query{
		Key:      revisionPrefix + "of/" + composition,
		Selector: byLabels(revisionAPIVersion, revisionKind, map[string]string{CompositionNameLabel: composition}),
	}
	if composition == "" {
		return wire.Value{}
	}
	revisions, _ := l.Find(q)
	var latest wire.Value
	var highest float64
	for _, revision := range revisions {
		if number := revision.At("spec", "revision").Number(); !latest.Exists() || number > highest {
			latest, highest = revision, number
		}
	}
	return latest
}

// revisionNamed looks under the key of every query for a revision, as an earlier query may have found the same one.
func revisionNamed(fetched map[string]*fnv1.Resources, name string) wire.Value {
	for key, answer := range fetched {
		if !strings.HasPrefix(key, revisionPrefix) {
			continue
		}
		for _, item := range answer.GetItems() {
			if revision := wire.Read(item.GetResource()); revision.At("metadata", "name").Text() == name {
				return revision
			}
		}
	}
	return wire.Value{}
}
