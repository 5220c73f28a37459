package main

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"cel.dev/cel-go/cel"
	"sigs.k8s.io/yaml"

	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
	"github.com/function-versioned/function-versioned/internal/testutil/simulatedfleet"
)

// fluxRecipe compiles the manual's expression as Flux does, with the object's top-level fields as variables.
func fluxRecipe(t *testing.T) cel.Program {
	t.Helper()
	var recipe struct {
		Spec struct{ HealthCheckExprs []struct{ Current string } }
	}
	block := regexp.MustCompile("(?s)### Flux\n.*?```yaml\n(.*?)```").FindStringSubmatch(pages(t)["docs/runbook.md"])
	if err := yaml.Unmarshal([]byte(block[1]), &recipe); err != nil {
		t.Fatal(err)
	}
	env, err := cel.NewEnv(cel.Variable("metadata", cel.DynType), cel.Variable("status", cel.DynType))
	if err != nil {
		t.Fatal(err)
	}
	ast, issues := env.Compile(recipe.Spec.HealthCheckExprs[0].Current)
	if issues.Err() != nil {
		t.Fatal(issues.Err())
	}
	program, err := env.Program(ast)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func TestTheFluxRecipePassesOnlyOnTheEdit(t *testing.T) {
	const rollout, paused = "logicVersion: v2, rollout: {}", "logicVersion: v2, rollout: {paused: true}"
	program, f := fluxRecipe(t), simulatedfleet.New(t, time.Date(2027, 1, 11, 12, 0, 0, 0, time.UTC))
	canary := f.Add(&simulated.XR{Name: "canary", Namespace: "dev"})
	var committed string
	commit := func(fields, size string) {
		f.Edit(fields, size, "db")
		runner := f.Runner()
		revisions := runner.Fleet.History(simulated.Composition)
		newest := revisions[len(revisions)-1]
		committed = string(runner.Choice(newest, newest.Steps[0]).Edition())
	}
	// lag is how many generations of the XR Crossplane has yet to reconcile.
	check := func(when string, lag int, want bool) {
		t.Helper()
		var conditions []any
		for conditionType, c := range canary.Conditions {
			conditions = append(conditions, map[string]any{
				"type": conditionType, "status": c.Status, "reason": c.Reason, "message": c.Message, "observedGeneration": 7,
			})
		}
		got, _, err := program.Eval(map[string]any{
			"metadata": map[string]any{"generation": 7 + lag, "annotations": map[string]any{"example.org/edition": committed}},
			"status":   map[string]any{"conditions": conditions},
		})
		if err != nil || got.Value() != want {
			t.Errorf("%s: got %v (%v), want %v", when, got, err, want)
		}
	}

	commit(rollout, "1")
	check("before the first reconcile", 0, false)
	f.Wait(time.Minute)
	check("at rest", 0, true)
	check("before Crossplane has reconciled a change of the XR", 1, false)

	commit(paused, "2")
	if !strings.HasSuffix(canary.Conditions["RolloutHealthy"].Message, " is healthy") {
		t.Fatal("the canary should still be healthy on the edition before")
	}
	check("before Crossplane has seen the edit", 0, false)
	f.Wait(time.Minute)
	check("while the canary waits for the edit", 0, false)

	commit(rollout, "2")
	f.Wait(0)
	check("in the reconcile that moves it", 0, false)
	f.Wait(time.Minute)
	check("once it is healthy on the edit", 0, true)

	commit(rollout, "bad")
	f.Wait(time.Minute)
	check("on an edit that hurts", 0, false)
}
