//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// onCall has the kubeconfigs of two users who have just the roles in deploy/.
type onCall struct{ reader, operator string }

func TestOnCall(t *testing.T) {
	c := startCluster(t)
	users := c.installRoles(t)
	users.itIsAKubectlPlugin(t)
	for _, shape := range c.core.shapes {
		t.Run(shape.title, func(t *testing.T) {
			t.Parallel()
			users.abortABadEdit(newScenario(t, c, shape))
		})
	}
}

func (c *cluster) installRoles(t *testing.T) onCall {
	t.Helper()
	rbacManager := exec.Command(tool(c.core.program), "rbac", "start")
	rbacManager.Env = []string{"KUBECONFIG=" + c.kubeconfig, "HOME=" + t.TempDir()}
	start(t, rbacManager)

	operator := strings.ReplaceAll(string(read(t, filepath.Join(root, "deploy", "operator.yaml"))), "platform.example.org", "test.example.org")
	// For a real provider's kinds, Crossplane's RBAC manager makes this role.
	provider := `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: parts, labels: {rbac.crossplane.io/aggregate-to-view: "true"}}
rules: [{apiGroups: [test.example.org], resources: [parts, clusterparts], verbs: [get, list, watch]}]`
	apply := c.kubectl(t, "apply", "--validate=strict", "-f", filepath.Join(root, "deploy", "reader.yaml"), "-f", "-")
	apply.Stdin = strings.NewReader(operator + "---" + provider)
	run(t, 0, apply)
	run(t, 0, c.kubectl(t, "create", "clusterrolebinding", "reader", "--clusterrole=function-versioned:reader", "--user=reader",
		"--user=operator"))
	run(t, 0, c.kubectl(t, "create", "clusterrolebinding", "operator", "--clusterrole=function-versioned:operator", "--user=operator"))
	for _, shape := range c.core.shapes {
		eventually(t, "the roles to be aggregated", func() error {
			_, err := output(0, c.kubectl(t, "get", shape.composite+","+shape.composed, "--all-namespaces", "--as=reader"))
			return err
		})
	}

	kubeconfigOf := func(user string) string {
		path := filepath.Join(t.TempDir(), user)
		write(t, path, bytes.Replace(read(t, c.kubeconfig), []byte("user: {"), []byte("user: {as: "+user+", "), 1))
		return path
	}
	return onCall{reader: kubeconfigOf("reader"), operator: kubeconfigOf("operator")}
}

func (u onCall) itIsAKubectlPlugin(t *testing.T) {
	t.Helper()
	folder := t.TempDir()
	if err := os.Symlink(*functionPath, filepath.Join(folder, "kubectl-versioned")); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(tool("kubectl"), "versioned", "status", "--cluster")
	cmd.Env = []string{"KUBECONFIG=" + u.reader, "PATH=" + folder}
	if out := run(t, 0, cmd); !bytes.Contains(out, []byte("VERSION")) {
		t.Errorf("the plugin printed:\n%s", out)
	}
}

// as returns one of our commands, for the user of a kubeconfig.
func as(kubeconfig string, args ...string) *exec.Cmd {
	cmd := ours(args...)
	cmd.Env = []string{"KUBECONFIG=" + kubeconfig}
	return cmd
}

func (u onCall) abortABadEdit(s *scenario) {
	s.installOurs()
	s.startProvider()
	edit := func(mark string) { s.publish(s.builtInInput(mark) + s.gatedRollout(time.Hour)) }
	status := func(wantStatus int, args ...string) string {
		s.t.Helper()
		return string(run(s.t, wantStatus, as(u.reader, append([]string{"status", "--cluster", "--composition", s.name}, args...)...)))
	}
	edit("good")
	canary, theirs, prod := s.create("canary", isCanary), s.create("theirs", isCanary), s.create("prod")
	for _, a := range []*app{canary, theirs, prod} {
		a.reconcile()
	}
	status(0, "--wait", "3m", "--interval", "500ms")
	before := canary.protectParts()
	good := prod.editionOf()
	u.thePolicyAllowsOnlyOurWrites(prod)

	s.t.Log("A pause holds an edit, and status does not take that for the end of the rollout.")
	run(s.t, 1, as(u.reader, "pause", s.name))
	run(s.t, 0, as(u.operator, "pause", s.name))
	edit("bad")
	status(1, "--wait", "0s")
	canary.await("good", "Paused", "Healthy")
	prod.await("good", "Paused", "Healthy")
	untouched := prod.parts()
	run(s.t, 0, as(u.operator, "resume", s.name))
	for _, a := range []*app{canary, theirs} {
		a.await("bad", "RolledOut", "Unhealthy")
	}
	prod.await("good", "AwaitingHealth", "Healthy")
	if out := status(1, "--check"); !strings.Contains(out, "cannot update: bad mark") || !strings.Contains(out, "Gates") {
		s.t.Errorf("status printed:\n%s", out)
	}
	u.theClusterIsLikeItsDump(s)

	s.t.Log("An abort takes the canary back, and leaves a person's pin.")
	theirs.set("metadata.annotations["+pinKey+"]", canary.editionOf())
	theirs.await("bad", "Pinned", "Unhealthy")
	plan := parse(s.t, "%s", run(s.t, 1, as(u.operator, "abort", s.name, "--yes", "-o", "json")))
	canary.await("good", "Pinned", "Healthy")
	if len(plan.list("obstacles")) != 1 || theirs.shows("bad", "Pinned", "Unhealthy") != nil {
		s.t.Fatalf("abort printed %v", plan)
	}
	run(s.t, 0, s.kubectl(s.t, strings.Fields(plan.list("obstacles")[0].text("fix"))[1:]...))
	theirs.await("good", "Pinned", "Healthy")
	run(s.t, 0, as(u.operator, "abort", s.name, "--yes"))

	s.t.Log("The pin outlasts its owner's edits, which for a claim make Crossplane apply the XR again.")
	canary.set("metadata.annotations[example.org/note]", "edited")
	canary.reconcile()
	canary.await("good", "Pinned", "Healthy")

	s.t.Log("After a revert, resume removes our pin and no other.")
	edit("good")
	run(s.t, 0, as(u.operator, "resume", s.name))
	canary.await("good", "RolledOut", "Healthy")
	theirs.await("good", "Pinned", "Healthy")
	status(0, "--wait", "3m", "--interval", "500ms")
	canary.keeps(before, "db")
	if got, want := prod.parts()["db"], untouched["db"]; got.Generation != want.Generation || got.Generation != "1" || prod.editionOf() != good {
		s.t.Errorf("the part of prod was %+v, and is %+v", want, got)
	}
}

func (a *app) editionOf() string {
	edition, _, _ := strings.Cut(a.xr().condition("RolloutHealthy").text("message"), " ")
	return edition
}

// position matches where an object was read from, which is all that may differ between a dump and the cluster.
var position = regexp.MustCompile(`(?m)^ *"(file|line|column)": .*$`)

// theClusterIsLikeItsDump compares each command's output, under the role for reading, with that for an administrator's dump.
func (u onCall) theClusterIsLikeItsDump(s *scenario) {
	s.t.Helper()
	at := "--at=" + time.Now().UTC().Format(time.RFC3339)
	for _, args := range [][]string{{"render"}, {"status"}, {"status", "--forecast"}, {"diff", "--to", "v1"}, {"lint"}} {
		args = append(args, at, "-o", "json", "-l", "scenario="+s.name)
		eventually(s.t, fmt.Sprint(args, " to agree"), func() error {
			file := filepath.Join(s.t.TempDir(), "dump.json")
			write(s.t, file, run(s.t, 0, s.kubectl(s.t, "get", "composite,managed,xrd,crd,compositions,compositionrevisions,environmentconfigs",
				"--all-namespaces", "-o", "json")))
			dump := as(u.reader, append(args, file)...)
			want, _ := dump.Output()
			got, err := output(dump.ProcessState.ExitCode(), as(u.reader, append(args, "--cluster")...))
			diff := cmp.Diff(position.ReplaceAllString(string(want), ""), position.ReplaceAllString(string(got), ""))
			if err != nil || diff != "" || len(want) == 0 {
				return fmt.Errorf("-dump +cluster:\n%s (error: %w)", diff, err)
			}
			return nil
		})
	}
}

func (u onCall) thePolicyAllowsOnlyOurWrites(a *app) {
	a.t.Helper()
	xr := []string{a.composite, a.xr().text("metadata.name"), "-n", a.name}
	revision := []string{"compositionrevision", a.revision}
	patch := func(user string, target []string, body string) error {
		cmd := a.kubectl(a.t, append([]string{"patch", "--dry-run=server", "--type=merge", "-p", body, "--as=" + user}, target...)...)
		if user == "admin" {
			cmd.Args = append(cmd.Args, "--as-group=system:masters")
		}
		_, err := output(0, cmd)
		return err
	}
	label, pin := `{"metadata": {"labels": {"`+pauseLabel+`": "true"}}}`, `{"metadata": {"annotations": {"`+pinKey+`": "x"}}}`
	for _, tc := range []struct {
		target  []string
		body    string
		allowed bool
	}{
		{revision, `{"spec": {"revision": 99}}`, false},
		{revision, `{"metadata": {"labels": {"versioned.fn.crossplane.io/logic-version": "v1"}}}`, false},
		{revision, `{"metadata": {"labels": {"scenario": null}}}`, false},
		{revision, `{"metadata": {"ownerReferences": null}}`, false},
		{revision, pin, false},
		{revision, label, true},
		{xr, `{"spec": {"size": 1}}`, false},
		{xr, `{"metadata": {"finalizers": null}}`, false},
		{xr, `{"metadata": {"annotations": {"versioned.fn.crossplane.io/allow-deletions": "*"}}}`, false},
		{append([]string{"--subresource=status"}, xr...), `{"status": {"ping": "forged"}}`, false},
		{xr, label, false},
		{xr, pin, true},
	} {
		eventually(a.t, fmt.Sprint("the policy to judge ", tc.target, tc.body), func() error {
			// That an administrator may make the patch shows that only the policy refuses it.
			if err := patch("admin", tc.target, tc.body); err != nil {
				return err
			}
			err := patch("operator", tc.target, tc.body)
			isRefused := err != nil && strings.Contains(err.Error(), "denied request: the role")
			if tc.allowed && err == nil || !tc.allowed && isRefused {
				return nil
			}
			return fmt.Errorf("allowed should be %v, but the error is %w", tc.allowed, err)
		})
	}
}
