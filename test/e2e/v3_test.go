//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

func aMoveToV3KeepsItemsAndRenames(s *scenario) {
	s.installOurs()
	loop := strings.NewReplacer(
		"name: zone,", `name: zone, forEach: {expression: "['a', 'b']"},`,
		"patches: [", "patches: [{type: FromItemFieldPath, fromFieldPath: key, toFieldPath: spec.role},",
	).Replace(s.template("zone", "zone"))
	s.publish(ownInput + s.resources(s.template("db", "db"), loop) + "logicVersion: v2")
	early, late := s.create("early"), s.create("late")
	before := map[*app]map[string]part{}
	for _, a := range []*app{early, late} {
		a.expect("v2", "Input")
		before[a] = a.protectParts()
	}

	// Once the entry in moved is dropped, only the resource's annotation knows of the rename.
	renamed := ownInput + s.resources(s.template("primary", "db"), loop)
	for _, settings := range []string{"logicVersion: v2\nmoved: [{from: db, to: primary}]", "logicVersion: v2"} {
		s.publish(renamed + settings)
		early.expect("v2", "Input")
		late.expect("v2", "Input")
	}

	s.publish(renamed + fmt.Sprintf("logicVersion: v3\nrollout: {exclude: {names: [%s/late]}}", s.name))
	early.expect("v3", "RolledOut")
	late.expect("v2", "Excluded")

	// Server-side apply stores null for a block that it empties, and null is no rollout.
	s.publish(renamed + "logicVersion: v3\nrollout: {}")
	late.expect("v2", "Blocked")
	late.awaitCondition("LogicVersion", "Blocked", "rollout: {paused: false}")
	s.publish(renamed + "logicVersion: v3\nrollout: {paused: false}")
	for a, parts := range before {
		a.expect("v3", "RolledOut")
		a.keeps(parts, "db", "a", "b")
	}
}

func aChainIsCreatedInOrder(s *scenario) {
	s.installOurs()
	link := func(role, dependsOn string) string {
		return strings.Replace(s.template(role, role), "readinessChecks: [{type: None}]",
			"dependsOn: ["+dependsOn+"], readinessChecks: [{type: MatchString, fieldPath: metadata.labels.ready, matchString: 'true'}]", 1)
	}
	s.publish(ownInput + s.resources(link("app", "db"), link("db", "net"), link("net", "")) + "logicVersion: v3")
	a := s.create("shop")

	chain := []string{"net", "db", "app"}
	for i, role := range chain {
		a.hasOnlyWhileUnready(chain[:i+1])
		a.labelPart(role, "ready", "true")
	}
	a.expect("v3", "Input")

	before := a.protectParts()
	a.labelPart("net", "ready", "false")
	a.hasOnlyWhileUnready(chain)
	a.keeps(before, chain...)
}

// hasOnlyWhileUnready has the app reconciled twice, so that a part which is created too early has time to appear.
func (a *app) hasOnlyWhileUnready(roles []string) {
	a.t.Helper()
	for range 2 {
		a.pings++
		a.set("spec.ping", fmt.Sprint(a.pings))
		eventually(a.t, fmt.Sprintf("%s to have the parts %v, and not be Ready", a.appName, roles), func() error {
			xr, got := a.xr(), slices.Sorted(maps.Keys(a.parts()))
			if slices.ContainsFunc(got, func(role string) bool { return !slices.Contains(roles, role) }) {
				a.t.Fatalf("%s has the parts %v, but may have only %v", a.appName, got, roles)
			}
			if xr.text("status.ping") != fmt.Sprint(a.pings) || xr.condition("Ready").text("status") != "False" || len(got) < len(roles) {
				return fmt.Errorf("it has %v, and the status %v", got, xr.at("status"))
			}
			return nil
		})
	}
}

func aNamedStepGoesBeforeAnAnonymousOne(s *scenario) {
	s.installOurs()
	anonymous := ownInput + s.resources(s.template("", "db")) + "logicVersion: v3\n"
	s.publish(anonymous)
	a := s.create("shop")
	a.expect("v3", "Input")
	a.protectParts()

	s.publish(ownInput + s.named("cache") + "logicVersion: v3\nrecordName: first\n---\n" + anonymous)
	a.reconcile()
	if got := slices.Sorted(maps.Keys(a.parts())); !slices.Equal(got, []string{"cache", "db"}) {
		s.t.Errorf("the parts are %v", got)
	}
}
