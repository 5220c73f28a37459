//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
)

// TestDashboardAndAlerts has a real Prometheus scrape the function while everything goes wrong. Every query of the
// dashboard, and the expression of every alert, must then find something.
func TestDashboardAndAlerts(t *testing.T) {
	r, prometheus, config := startReplica(t), newAddress(), filepath.Join(t.TempDir(), "prometheus.yaml")
	write(t, config, fmt.Appendf(nil, `scrape_configs: [{job_name: test, scrape_interval: 500ms, static_configs: [{targets: [%q]}]}]`,
		r.metrics))
	start(t, exec.Command(tool("prometheus"), "--config.file", config, "--storage.tsdb.path", t.TempDir(), "--web.listen-address", prometheus))

	queries := shippedQueries(t)
	down := queries[slices.IndexFunc(queries, func(query string) bool { return strings.HasPrefix(query, "absent(") })]
	eventually(t, "the alert for a function that gets no calls", func() error { return hasResult(prometheus, down) })

	requests, halted := troubledRequests(t), haltedCluster(t, r)
	for _, query := range slices.DeleteFunc(queries, func(query string) bool { return query == down }) {
		eventually(t, "a result of "+query, func() error {
			for _, req := range requests {
				_, _ = new(simulated.Core).Run(t.Context(), halted.Function, req, nil) // One of them is meant to fail.
			}
			for _, x := range halted.XRs {
				if err := halted.Reconcile(t.Context(), x); err != nil {
					return err
				}
			}
			return hasResult(prometheus, query)
		})
	}
	if hasResult(prometheus, down) == nil {
		t.Error("the function counts as down while it answers")
	}
}

// haltedCluster has one XR that has regressed, one that is Halted by that, and one that is Blocked by its pin.
func haltedCluster(t *testing.T, r replica) *simulated.Cluster {
	t.Helper()
	c := simulated.NewCluster(time.Now())
	c.Function = dispatch.FunctionFunc(func(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
		return r.RunFunction(ctx, req)
	})
	c.Rejects = func(resource wire.Value) bool { return resource.At("spec", "mark").Is("bad") }
	for _, name := range []string{"first", "second", "pinned"} {
		c.Add(&simulated.XR{Name: name, Namespace: "shop", Spec: simulated.Object{"size": 20}})
	}
	c.XRs[2].Annotations = simulated.Object{pinKey: "v9"}
	for _, edit := range [][2]string{{"good", "none"}, {"bad", "second"}, {"bad", "none"}} {
		rollout := "{waves: [{name: all}], exclude: {names: [" + edit[1] + "]}}"
		c.Apply(simulated.Step{Name: "compose", Input: toStruct(t, diskInput(t, edit[0], "logicVersion: v2\nrollout: "+rollout))})
		if err := c.RunUntil(t.Context(), c.Now.Add(time.Minute)); err != nil {
			t.Fatal(err)
		}
	}
	return c
}

func shippedQueries(t *testing.T) (queries []string) {
	t.Helper()
	dashboard := parse(t, "%s", read(t, filepath.Join(root, "deploy", "dashboard.json")))
	variables := strings.NewReplacer("$composition", "app", "$__rate_interval", "1m")
	for _, panel := range dashboard.list("panels") {
		for _, target := range panel.list("targets") {
			query := variables.Replace(target.text("expr"))
			queries = append(queries, query)
			// The legend's labels must be there too. vector(0) has none, so it matches the series that lack one.
			for _, label := range found(`{{(\w+)}}`, target.text("legendFormat")) {
				queries = append(queries, fmt.Sprintf(`count by (%s) (%s) unless on (%[1]s) vector(0)`, label, query))
			}
		}
	}
	choices := dashboard.text("templating.list[1].query")
	queries = append(queries, strings.NewReplacer("label_values(", "", ", ", "{", ")", `="app"}`).Replace(choices))
	for _, rule := range parse(t, "%s", read(t, filepath.Join(root, "deploy", "alerts.yaml"))).list("groups[0].rules") {
		queries = append(queries, rule.text("expr"))
	}
	return queries
}

func troubledRequests(t *testing.T) []*fnv1.RunFunctionRequest {
	t.Helper()
	requestOf := func(composition, rest string) *fnv1.RunFunctionRequest {
		spec := map[string]any{"size": 20, "crossplane": map[string]any{"compositionRef": map[string]any{"name": composition}}}
		return newRequest(t, diskInput(t, "", rest), "shop", spec)
	}
	request := func(rest string) *fnv1.RunFunctionRequest { return requestOf(simulated.Composition, rest) }
	return []*fnv1.RunFunctionRequest{
		requestOf("paused", "logicVersion: v2\nrollout: {from: v1, paused: true}"),
		request("logicVersion: v2\nmistake: true"),
		request("logicVersion: v2\ntooLarge: " + strings.Repeat("x", 17<<20)),
	}
}

func hasResult(prometheus, query string) error {
	rsp, err := http.PostForm("http://"+prometheus+"/api/v1/query", url.Values{"query": {query}})
	if err != nil {
		return err
	}
	defer rsp.Body.Close()
	var answer object
	if err := json.NewDecoder(rsp.Body).Decode(&answer); err != nil {
		return err
	}
	if value := answer.text("data.result[0].value[1]"); value == "" || value == "NaN" {
		return fmt.Errorf("the answer is %v", answer)
	}
	return nil
}
