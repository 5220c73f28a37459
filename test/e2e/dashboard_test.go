//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
)

// TestDashboardAndAlerts has a real Prometheus scrape the function while everything goes wrong. Every query of the
// dashboard, and the expression of every alert, must then find something.
func TestDashboardAndAlerts(t *testing.T) {
	r, prometheus, config := startReplica(t), newAddress(), filepath.Join(t.TempDir(), "prometheus.yaml")
	write(t, config, fmt.Appendf(nil, `scrape_configs: [{job_name: test, scrape_interval: 500ms, static_configs: [{targets: [%q]}]}]`,
		r.metrics))
	start(t, exec.Command(tool("prometheus"), "--config.file", config, "--storage.tsdb.path", t.TempDir(), "--web.listen-address", prometheus))

	requests := troubledRequests(t, r)
	for _, query := range shippedQueries(t) {
		eventually(t, "a result of "+query, func() error {
			for _, req := range requests {
				_, _ = r.RunFunction(t.Context(), req) // One of them is meant to fail.
			}
			return hasResult(prometheus, query)
		})
	}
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

func troubledRequests(t *testing.T, r replica) []*fnv1.RunFunctionRequest {
	t.Helper()
	request := func(rest string) *fnv1.RunFunctionRequest {
		spec := map[string]any{"size": 20, "crossplane": map[string]any{"compositionRef": map[string]any{"name": "app"}}}
		return newRequest(t, diskInput(t, "", rest), "shop", spec)
	}
	// This XR has its record, but no Ready condition.
	unhealthy := request("logicVersion: v1\nrollout: {waves: [{name: canary}]}")
	rsp, err := r.RunFunction(t.Context(), unhealthy)
	if err != nil {
		t.Fatal(err)
	}
	unhealthy.Observed.Resources = rsp.GetDesired().GetResources()
	blocked := request("logicVersion: v2\nrollout: {from: v1, waves: [{name: canary}]}")
	blocked.Observed.Composite.Resource.Fields["metadata"] = toStruct(t, parse(t, "m: {name: shop, annotations: {%s: v9}}", pinKey)).Fields["m"]
	return []*fnv1.RunFunctionRequest{
		unhealthy, blocked,
		request("logicVersion: v2\nrollout: {from: v1, paused: true}"),
		request("logicVersion: v2\nrollout: {from: v1, waves: [{name: rest, percent: 0}]}"),
		request("logicVersion: v2\nmistake: true"),
		request("logicVersion: v2\ntooLarge: " + strings.Repeat("x", 5<<20)),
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
