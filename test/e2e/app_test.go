//go:build e2e

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// An app is an XR, with its claim if it has one.
type app struct {
	*scenario

	appName string
	held    string // The revision that a Manual policy keeps it on.

	protected map[string]part // The composed resources that must never be deleted.
}

// create makes an app, with any further fields by their paths.
func (s *scenario) create(name string, more ...map[string]any) *app {
	s.t.Helper()
	a := &app{scenario: s, appName: name}
	fields := map[string]any{
		"metadata.labels.scenario": s.name, "metadata.labels.app": name, "spec.size": 20, s.crossplaneFields + ".compositionRef.name": s.name,
	}
	for _, m := range more {
		maps.Copy(fields, m)
	}
	s.apply(s.t, a.with(fields))
	s.created = append(s.created, a)
	return a
}

func (a *app) with(fields map[string]any) object {
	a.t.Helper()
	o := parse(a.t, `{apiVersion: %s, kind: %s, metadata: {namespace: %s, name: %s}}`, testAPI, a.requested, a.name, a.appName)
	for path, value := range fields {
		if err := fieldpath.Pave(o).SetValue(path, value); err != nil {
			a.t.Fatal(err)
		}
	}
	return o
}

// set edits the app as its owner would: through its claim, if it has one.
func (a *app) set(path string, value any) {
	a.t.Helper()
	a.merge(a.t, a.with(map[string]any{path: value}))
}

// hold puts the app on a Manual policy, at the latest revision.
func (a *app) hold() {
	a.t.Helper()
	a.held = a.revision
	a.merge(a.t, a.with(map[string]any{
		a.crossplaneFields + ".compositionUpdatePolicy":     "Manual",
		a.crossplaneFields + ".compositionRevisionRef.name": a.held,
	}))
}

func (a *app) selector() string { return "scenario=" + a.name + ",app=" + a.appName }

func (a *app) xr() (xr object) {
	a.t.Helper()
	eventually(a.t, "the XR of "+a.appName, func() (err error) {
		xr, err = a.one(a.t, testAPI, a.composite, a.selector())
		return err
	})
	return xr
}

// reconcile makes Crossplane call the function again, and returns once it has applied the answer on the revision that the
// app should have. Call it before checking that something has not changed, or the check proves nothing.
func (a *app) reconcile() {
	a.t.Helper()
	reconcileAll([]*app{a})
}

// reconcileAll has the apps of one scenario reconciled side by side.
func reconcileAll(apps []*app) {
	s := apps[0].scenario
	s.t.Helper()
	s.pings++
	ping := strconv.Itoa(s.pings)
	for _, a := range apps {
		a.set("spec.ping", ping)
	}
	for _, a := range apps {
		eventually(s.t, a.appName+" to be reconciled", func() error {
			a.checkProtected()
			return a.hasAnswered(a.xr(), ping)
		})
	}
}

// hasAnswered returns an error unless the app's XR was reconciled after a ping, on the revision that it should have.
func (a *app) hasAnswered(xr object, ping string) error {
	revision := a.revision
	if a.held != "" {
		revision = a.held
	}
	if xr.text("status.ping") != ping || xr.text("status.revision") != revision {
		return fmt.Errorf("want ping %s on revision %s, got %v", ping, revision, xr.at("status"))
	}
	return errors.Join(xr.is("Synced"), xr.is("Ready"))
}

// A part holds the fields of a composed resource that the tests look at.
type part struct {
	UID         string
	Generation  string
	Deleting    bool
	Edition     string // From the first step's record.
	Record      string // Its logic version.
	Spec        object
	Labels      any
	Annotations map[string]any // Less ours, which change with the XR's health.
}

// parts returns the app's composed resources by role.
func (a *app) parts() map[string]part {
	a.t.Helper()
	var objects []object
	eventually(a.t, "a list of parts", func() (err error) {
		objects, err = a.list(a.t, testAPI, a.composed, a.selector())
		return err
	})
	parts := map[string]part{}
	for _, o := range objects {
		role := o.text("spec.role")
		if _, twice := parts[role]; twice {
			a.t.Fatalf("%s has two parts with the role %s", a.appName, role)
		}
		var record struct{ Edition string }
		_ = json.Unmarshal([]byte(o.text("metadata.annotations["+editionKey+"]")), &record) // Another function's part has none.
		version, _, _ := strings.Cut(record.Edition, "@")
		annotations, _ := o.at("metadata.annotations").(map[string]any)
		maps.DeleteFunc(annotations, func(key string, _ any) bool { return strings.HasPrefix(key, keyPrefix) })
		parts[role] = part{
			UID: o.text("metadata.uid"), Generation: o.text("metadata.generation"), Deleting: o.at("metadata.deletionTimestamp") != nil,
			Edition: record.Edition, Record: version, Spec: o.at("spec").(map[string]any), Labels: o.at("metadata.labels"), Annotations: annotations,
		}
	}
	return parts
}

// protectParts returns the app's parts. From now on, reconcile fails as soon as it sees that one of them was deleted.
func (a *app) protectParts() map[string]part {
	a.t.Helper()
	a.protected = a.parts()
	return a.protected
}

func (a *app) checkProtected() {
	a.t.Helper()
	if len(a.protected) == 0 {
		return
	}
	now := a.parts()
	for role, before := range a.protected {
		if now[role].UID != before.UID || now[role].Deleting {
			a.t.Fatalf("the %s of %s was deleted, and the XR has the conditions %v", role, a.appName, a.xr().at("status.conditions"))
		}
	}
}

// runs returns an error unless the app's parts, and the condition that its owner sees, show the given version and reason.
func (a *app) runs(version, reason string) error {
	seen, err := a.one(a.t, testAPI, a.requested, a.selector())
	if err != nil {
		return err
	}
	if c := seen.condition("LogicVersion"); c.text("reason") != reason || !strings.HasPrefix(c.text("message"), version) {
		return fmt.Errorf("its condition is %v", c)
	}
	parts := a.parts()
	if len(parts) == 0 {
		return errors.New("it has no parts")
	}
	for role, p := range parts {
		if p.Spec.text("disk") != disk[version] || p.Record != version {
			return fmt.Errorf("its %s is %+v", role, p)
		}
	}
	return nil
}

// expect has the app reconciled, and waits until it shows the version and reason.
func (a *app) expect(version, reason string) {
	a.t.Helper()
	a.reconcile()
	eventually(a.t, fmt.Sprintf("%s to run %s, %s", a.appName, version, reason), func() error { return a.runs(version, reason) })
}

// awaitCondition waits until the XR has a condition with this reason, and with this text in its message.
func (a *app) awaitCondition(conditionType, reason, text string) {
	a.t.Helper()
	eventually(a.t, fmt.Sprintf("%s to be %s", a.appName, reason), func() error {
		if c := a.xr().condition(conditionType); c.text("reason") != reason || !strings.Contains(c.text("message"), text) {
			return fmt.Errorf("want %q in its %s, got %v", text, conditionType, c)
		}
		return nil
	})
}

// unchanged fails if the parts have changed since before was taken.
func (a *app) unchanged(before map[string]part, options ...cmp.Option) {
	a.t.Helper()
	if diff := cmp.Diff(before, a.parts(), options...); diff != "" {
		a.t.Fatalf("the parts of %s changed: -before +after:\n%s", a.appName, diff)
	}
}

// keepsSpecs is like unchanged, but the parts may have gained or lost a record.
func (a *app) keepsSpecs(before map[string]part) {
	a.t.Helper()
	a.unchanged(before, cmpopts.IgnoreFields(part{}, "Edition", "Record"))
}

func (a *app) labelPart(role, key, value string) {
	a.t.Helper()
	objects, err := a.list(a.t, testAPI, a.composed, a.selector())
	i := slices.IndexFunc(objects, func(o object) bool { return o.text("spec.role") == role })
	if i < 0 {
		a.t.Fatalf("there is no %s (error: %v)", role, err)
	}
	a.merge(a.t, parse(a.t, `{apiVersion: %s, kind: %s, metadata: {namespace: %q, name: %s, labels: {%s: %q}}}`,
		testAPI, a.composed, objects[i].text("metadata.namespace"), objects[i].text("metadata.name"), key, value))
}

// keeps waits until only the given roles are left, and fails unless each is
// still the object that it was.
func (a *app) keeps(before map[string]part, roles ...string) {
	a.t.Helper()
	slices.Sort(roles)
	var now map[string]part
	eventually(a.t, fmt.Sprintf("%s to have the parts %v", a.appName, roles), func() error {
		now = a.parts()
		if got := slices.Sorted(maps.Keys(now)); !slices.Equal(got, roles) {
			return fmt.Errorf("it has %v", got)
		}
		return nil
	})
	for role, p := range now {
		if p.UID != before[role].UID || p.Deleting {
			a.t.Fatalf("the %s of %s was replaced: it was %+v, and is %+v", role, a.appName, before[role], p)
		}
	}
}
