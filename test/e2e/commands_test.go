//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"path"
	"slices"

	"github.com/google/go-cmp/cmp"
)

// inspect runs one of our commands on the scenario's objects, as kubectl prints them.
func (s *scenario) inspect(wantStatus int, args ...string) object {
	s.t.Helper()
	fleet := run(s.t, 0, s.kubectl(s.t, "get", "composite,managed,compositions,compositionrevisions,environmentconfigs",
		"--all-namespaces", "--selector", "scenario="+s.name, "--output", "yaml"))
	cmd := ours(append(args, "-", "-o", "json")...)
	cmd.Stdin = bytes.NewReader(fleet)
	return parse(s.t, "%s", run(s.t, wantStatus, cmd))
}

// statusAgrees compares the output of the status command with the conditions that the server set.
func statusAgrees(s *scenario, apps ...*app) {
	s.t.Helper()
	got := map[string][]string{}
	for _, row := range s.inspect(0, "status").list("xrs") {
		got[row.text("name")] = []string{row.text("version"), row.text("reason"), row.text("message")}
	}
	// Crossplane can put an XR's earlier conditions back for a moment.
	eventually(s.t, "status and the cluster to agree", func() error {
		want := map[string][]string{}
		for _, a := range apps {
			xr := a.xr()
			condition := xr.condition("LogicVersion")
			want[xr.text("metadata.name")] = []string{a.parts()["db"].Record, condition.text("reason"), condition.text("message")}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			return fmt.Errorf("-cluster +status:\n%s", diff)
		}
		return nil
	})
}

// diffPredictsTheMove checks that diff reports exactly the change that v2 would make, and only for the apps that are still on v1.
func diffPredictsTheMove(s *scenario, onV1 ...*app) {
	s.t.Helper()
	var names []string
	for _, a := range onV1 {
		xr := a.xr()
		names = append(names, path.Join(xr.text("metadata.namespace"), xr.text("metadata.name")))
	}
	slices.Sort(names)
	want := [][]string{{"db", "spec.disk", disk["v1"], disk["v2"], fmt.Sprint(names)}}

	var got [][]string
	for _, c := range s.inspect(3, "diff", "--to", "v2").list("changes") {
		got = append(got, []string{c.text("resource"), c.text("path"), c.text("before"), c.text("after"), c.text("xrs")})
	}
	if diff := cmp.Diff(want, got); diff != "" {
		s.t.Errorf("diff --to v2: -want +got:\n%s", diff)
	}
}
