package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// fakeGH lists the comments in $COMMENTS, and keeps the request and the body of a write.
const fakeGH = `#!/bin/sh
[ "$2" = --paginate ] && exec echo "$COMMENTS"
echo "$4 $5" >"$RUNNER_TEMP/request" && cp "${7#body=@}" "$RUNNER_TEMP/posted"`

// othersComments are those of another workflow, and of someone who quotes ours.
const (
	mark           = "<!-- function-versioned acme/apis/.github/workflows/preview.yml . -->"
	othersComments = `[{"id": 1, "user": {"login": "github-actions[bot]"}, "body": "Coverage"},
		{"id": 2, "user": {"login": "a"}, "body": "` + mark + `"}]`
)

// A repository is a git repository that holds example/quickstart, with the program and a stand-in for gh on its PATH.
type repository struct {
	t         *testing.T
	dir, temp string
}

func newRepository(t *testing.T) repository {
	t.Helper()
	for _, program := range []string{"git", "bash", "jq"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
	r := repository{t: t, dir: t.TempDir(), temp: t.TempDir()}
	if err := os.CopyFS(filepath.Join(r.dir, "apis"), os.DirFS("example/quickstart")); err != nil {
		t.Fatal(err)
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	r.mustRun(`mkdir "$RUNNER_TEMP/bin" && ln -s "$SELF" "$RUNNER_TEMP/bin/function-versioned"
		echo "$GH" >"$RUNNER_TEMP/bin/gh" && chmod +x "$RUNNER_TEMP/bin/gh"
		git init -q && git add . && git commit -qm base`, "SELF="+self, "GH="+fakeGH)
	return r
}

// run runs a script as GitHub Actions does.
func (r repository) run(script string, env ...string) (string, error) {
	cmd := exec.CommandContext(r.t.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script)
	cmd.Dir = r.dir
	cmd.Env = append([]string{
		"RUN_MAIN=1", "PATH=" + filepath.Join(r.temp, "bin") + string(os.PathListSeparator) + os.Getenv("PATH"),
		"GITHUB_WORKSPACE=" + r.dir, "RUNNER_TEMP=" + r.temp, "GITHUB_STEP_SUMMARY=" + filepath.Join(r.temp, "summary"),
		"GIT_AUTHOR_NAME=test", "GIT_COMMITTER_NAME=test", "EMAIL=test@example.org", "GIT_CONFIG_NOSYSTEM=1",
	}, env...)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (r repository) mustRun(script string, env ...string) {
	r.t.Helper()
	if out, err := r.run(script, env...); err != nil {
		r.t.Fatalf("%v\n%s", err, out)
	}
}

// merge commits an edit of the files on a branch, and checks out its merge as GitHub does for a pull request.
func (r repository) merge(from, to string) {
	r.t.Helper()
	r.mustRun(`git checkout -qb edit && for file in apis/*.yaml; do text=$(<"$file") && echo "${text/"$FROM"/$TO}" >"$file"; done
		git commit -qam edit && git checkout -q - && git merge -q --no-ff -m merge edit`, "FROM="+from, "TO="+to)
}

func readYAML(t *testing.T, path string, into any) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err == nil {
		err = yaml.Unmarshal(text, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// runWorkflow runs the example workflow on a pull request that has some comments. It returns the log, and the steps that failed.
func (r repository) runWorkflow(comments string) (log string, failed []string) {
	var workflow struct {
		Env  map[string]string
		Jobs map[string]struct{ Steps []struct{ Name, Run string } }
	}
	readYAML(r.t, "example/pull-request/preview.yml", &workflow)
	for _, step := range workflow.Jobs["preview"].Steps {
		if step.Run == "" || step.Name == "Install" {
			continue
		}
		out, err := r.run(step.Run, "MANIFESTS="+workflow.Env["MANIFESTS"], "NUMBER=7", "COMMENTS="+comments,
			"GITHUB_REPOSITORY=acme/apis", "GITHUB_WORKFLOW_REF=acme/apis/.github/workflows/preview.yml@refs/pull/7/merge")
		if log += out; err != nil {
			failed = append(failed, step.Name)
		}
	}
	return log, failed
}

func TestExampleWorkflow(t *testing.T) {
	for name, tc := range map[string]struct {
		from, to     string
		comment, log string // Patterns.
		failedSteps  []string
		hasCommented bool
	}{
		"NoDifference": {from: "# Upgrading", to: "# An upgrade of", comment: `0 changed, 2 unchanged`},
		"Difference":   {from: "engine: postgres", to: "engine: mysql", comment: `(?s)2 changed.*\+ +"mysql"`, hasCommented: true},
		"EditedXR":     {from: "name: orders", to: "name: sales", comment: `(?s)Deletions.*orders.*Additions.*sales`},
		"FailedTest": {
			from: "large: db.r7g.xlarge", to: "large: db.r7g.large", comment: `1 changed`, log: `(?m)^::error file=apis/tests.yaml,line=\d+.*r7g.large`,
			failedSteps: []string{"Test"},
		},
		"Mistake": {
			from: "type: map,", to: "type: mapp,", comment: `2 failing`, log: `(?m)^::error file=apis/composition.yaml,line=\d+,col=\d+::.*mapp`,
			failedSteps: []string{"Compare with the base branch", "Lint", "Test"},
		},
		"BrokenYAML": {
			from: "mode: Pipeline", to: "mode: [", comment: `could not be made`, log: `(?m)^::error file=apis/composition.yaml,line=\d+`,
			failedSteps: []string{"Compare with the base branch", "Lint", "Test"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t)
			r.merge(tc.from, tc.to)
			comments, request := othersComments, "POST repos/acme/apis/issues/7/comments\n"
			if tc.hasCommented {
				comments += `[{"id": 3, "user": {"login": "github-actions[bot]"}, "body": "` + mark + `\nOld"}]`
				request = "PATCH repos/acme/apis/issues/comments/3\n"
			}
			log, failed := r.runWorkflow(comments)
			if !slices.Equal(failed, tc.failedSteps) || !regexp.MustCompile(tc.log).MatchString(log) {
				t.Errorf("the steps %q failed, want %q and a log that matches %s:\n%s", failed, tc.failedSteps, tc.log, log)
			}
			if got, _ := os.ReadFile(filepath.Join(r.temp, "request")); string(got) != request {
				t.Errorf("got the request %q, want %q", got, request)
			}
			for _, file := range []string{"posted", "summary"} {
				if text, _ := os.ReadFile(filepath.Join(r.temp, file)); !regexp.MustCompile(tc.comment).Match(text) {
					t.Errorf("the file %s does not match %s:\n%s", file, tc.comment, text)
				}
			}
		})
	}
}

func TestPreCommitHook(t *testing.T) {
	var hooks []struct {
		Entry string
		Args  []string
	}
	readYAML(t, ".pre-commit-hooks.yaml", &hooks)
	command := fmt.Sprint(hooks[0].Entry, " ", strings.Join(hooks[0].Args, " "))

	r := newRepository(t)
	r.mustRun(command)
	r.merge("type: map,", "type: mapp,")
	if out, err := r.run(command); err == nil || !strings.Contains(out, "mapp") {
		t.Errorf("%s did not fail on a misspelt transform (error: %v):\n%s", command, err, out)
	}
}
