package main

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// TestMain lets the tests run the program, as a child of their own binary.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_MAIN") != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

func runProgram(t *testing.T, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	var out, log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "RUN_MAIN=1"), &out, &log
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return out.String(), log.String(), cmd.ProcessState.ExitCode()
}

func pages(t *testing.T) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md", "example/*.md", "example/*/*.md"} {
		names, _ := filepath.Glob(pattern)
		for _, name := range names {
			text, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			texts[name] = string(text)
		}
	}
	return texts
}

var (
	fence      = regexp.MustCompile("(?ms)^ *```(\\w+)\n(.*?)^ *```$")
	ourCommand = regexp.MustCompile(`^\s*(?:go run \. |function-versioned )([^#>]*)`)
)

func TestCodeBlocks(t *testing.T) {
	for name, text := range pages(t) {
		for i, block := range fence.FindAllStringSubmatch(text, -1) {
			t.Run(fmt.Sprint(name, "#", i+1), func(t *testing.T) {
				switch block[1] {
				case "console":
					checkTranscript(t, block[2])
				case "sh":
					checkScript(t, block[2])
				case "yaml":
					for document := range strings.SplitSeq(block[2], "---\n") {
						checkYAML(t, document)
					}
				}
			})
		}
	}
}

// checkTranscript runs each command, and holds its output against the lines
// under it, where "..." stands for any lines.
func checkTranscript(t *testing.T, block string) {
	t.Helper()
	for _, exchange := range strings.Split("\n"+strings.TrimSuffix(block, "\n"), "\n$ ")[1:] {
		command, want, _ := strings.Cut(exchange+"\n", "\n")
		words := ourCommand.FindStringSubmatch(command)
		if words == nil {
			if !strings.HasPrefix(command, "go run ./example/") { // Those have tests of their own.
				t.Errorf("no test runs %q", command)
			}
			continue
		}
		if strings.Contains(want, "Awaiting") && !strings.Contains(command, " --at ") {
			t.Errorf("what %q prints depends on the time, so it needs --at", command)
		}
		got, log, _ := runProgram(t, strings.Fields(words[1])...)
		pattern := regexp.MustCompile(`(?m)^\\\.\\\.\\\.\n`).ReplaceAllLiteralString(regexp.QuoteMeta(want), `(.*\n)*`)
		if !regexp.MustCompile(`\A` + pattern + `\z`).MatchString(got) {
			t.Errorf("%s printed:\n%s%s\nbut the page says:\n%s", command, got, log, want)
		}
	}
}

// checkScript checks what it can of commands that need a cluster or a registry:
// that they use our flags, and files of ours that exist.
func checkScript(t *testing.T, block string) {
	t.Helper()
	for line := range strings.Lines(strings.ReplaceAll(block, "\\\n", " ")) {
		if words := ourCommand.FindStringSubmatch(line); words != nil {
			if _, log, status := runProgram(t, append(strings.Fields(words[1]), "--help")...); status != 0 {
				t.Errorf("%s: %s", line, log)
			}
		}
		for _, path := range regexp.MustCompile(`\b(example|hack|test|versions|internal)/[\w./-]*\w`).FindAllString(line, -1) {
			if _, err := os.Stat(path); err != nil {
				t.Errorf("%s: %v", line, err)
			}
		}
	}
}

// checkYAML parses a snippet and, if it is an input or part of one, finds no
// mistake in it.
func checkYAML(t *testing.T, text string) {
	t.Helper()
	type object = map[string]any
	var snippet object
	if err := yaml.UnmarshalStrict([]byte(text), &snippet); err != nil {
		t.Fatal(err)
	}
	if steps, ok := snippet["pipeline"].([]any); ok {
		snippet = steps[0].(object)["input"].(object)
	}
	if snippet["transforms"] != nil {
		snippet = object{"patches": []any{object{"fromFieldPath": "a", "transforms": snippet["transforms"]}}}
	}
	input := object{"resources": []any{object{"name": "a", "base": object{"kind": "A"}, "patches": snippet["patches"]}}}
	delete(snippet, "patches")
	if snippet["snapshotFormat"] != nil || len(snippet) > 0 && snippet["logicVersion"] == nil && snippet["resources"] == nil {
		return
	}
	maps.Copy(input, snippet)
	mistakes := directiveProblems(t, input)
	maps.DeleteFunc(input, func(key string, _ any) bool { return key == "logicVersion" || key == "recordName" || key == "rollout" })
	versions := function(t).Versions()
	report := versions[len(versions)-1].Function.(inputcheck.Checker).Check(input)
	if err := slices.Concat(mistakes, report.Errors, report.Warnings).Err(); err != nil {
		t.Error(err)
	}
}

func TestLinks(t *testing.T) {
	link, heading, unwanted := regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`), regexp.MustCompile(`(?m)^#+ (.*)`),
		regexp.MustCompile(`[^\w -]`)
	texts := pages(t)
	for name, text := range texts {
		for _, l := range link.FindAllStringSubmatch(fence.ReplaceAllString(text, ""), -1) {
			target := name
			if l[1] != "" {
				target = filepath.Join(filepath.Dir(name), l[1])
			}
			_, err := os.Stat(target)
			hasAnchor := slices.ContainsFunc(heading.FindAllStringSubmatch(texts[target], -1), func(h []string) bool {
				return l[2] == strings.ReplaceAll(unwanted.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-")
			})
			if err != nil || l[2] != "" && !hasAnchor {
				t.Errorf("%s: %s leads nowhere", name, l[0])
			}
		}
	}
}

// The pages that guide newcomers through the code must name only files and folders that exist. A row of one of their tours
// that starts with a function's name must name a function of that row's file.
func TestArchitectureNamesWhatExists(t *testing.T) {
	texts := pages(t)
	page := texts["docs/architecture.md"] + texts["CONTRIBUTING.md"]
	paths := regexp.MustCompile("`([\\w./-]+(?:\\.go|/)|(?:cli|dispatch|input|internal|versions)/[\\w./-]+)`").FindAllStringSubmatch(page, -1)
	functions := regexp.MustCompile("`(\\S+\\.go)` \\| `(\\w+)` ").FindAllStringSubmatch(page, -1)
	if len(paths) == 0 || len(functions) == 0 {
		t.Fatalf("found %d paths and %d functions in the page", len(paths), len(functions))
	}
	for _, path := range paths {
		isPlaceholder := strings.Contains(path[1], "/vN") || path[1] == "bin/"
		if _, err := os.Stat(path[1]); err != nil && !isPlaceholder {
			t.Error(err)
		}
	}
	for _, f := range functions {
		if code, _ := os.ReadFile(f[1]); !bytes.Contains(code, []byte(" "+f[2]+"(")) {
			t.Errorf("%s has no function %s", f[1], f[2])
		}
	}
}

func directiveProblems(t *testing.T, input map[string]any) problem.List {
	t.Helper()
	packed, err := wire.Pack(input)
	if err != nil {
		t.Fatal(err)
	}
	_, problems := function(t).Bundle().Read(packed, "")
	return problems
}
