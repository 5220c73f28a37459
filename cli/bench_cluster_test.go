//go:build unix

package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/testutil/fakeapi"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
	"github.com/function-versioned/function-versioned/internal/testutil/simulatedfleet"
)

// BenchmarkCluster times the whole program on 1,000 XRs with 5 resources each. All but 5 canaries wait at a gate, so each
// needs its old revision, the pause label and the canaries. The API server is a fake, whose time counts too.
func BenchmarkCluster(b *testing.B) {
	now := time.Date(2027, 1, 11, 12, 0, 0, 0, time.UTC)
	server := fakeapi.Start(gatedFleet(b, now))
	defer server.Close()
	kubeconfig := filepath.Join(b.TempDir(), "kubeconfig")
	if err := server.WriteKubeconfig(kubeconfig, "fake"); err != nil {
		b.Fatal(err)
	}
	for _, tc := range []struct{ name, flag, want string }{{"Status", "--check", "0/995"}, {"Forecast", "--forecast", "995 to move"}} {
		b.Run(tc.name, func(b *testing.B) {
			var cpu time.Duration
			for b.Loop() {
				cmd := exec.CommandContext(b.Context(), "function-versioned", "status", "--cluster", tc.flag,
					"--at", now.Add(time.Hour).Format(time.RFC3339))
				cmd.Env = append(os.Environ(), "KUBECONFIG="+kubeconfig)
				if out, err := cmd.CombinedOutput(); err != nil || !bytes.Contains(out, []byte(tc.want)) {
					b.Fatalf("%v\n%.2000s", err, out)
				}
				cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			}
			b.ReportMetric(cpu.Seconds()/float64(b.N), "cpu-s/op")
			b.ReportMetric(float64(len(server.Requests()))/float64(b.N), "requests/op")
		})
	}
}

// gatedFleet simulates one canary and one other XR, and copies them.
func gatedFleet(b *testing.B, now time.Time) (documents []*manifest.Document) {
	b.Helper()
	const rollout = `logicVersion: v2, rollout: {edits: true, waves: [
		{name: canary, include: {selector: {matchLabels: {stage: dev}}}}, {name: rest, after: {wave: canary, healthyFor: 24h}}]}`
	f := simulatedfleet.New(b, now)
	f.Add(&simulated.XR{Name: "CANARY", Namespace: "shop", Labels: simulated.Object{"stage": "dev"}})
	f.Add(&simulated.XR{Name: "OTHER", Namespace: "shop"})
	for _, size := range []string{"old", "new"} {
		f.Edit(rollout, size, "a", "b", "c", "d", "e")
		f.Wait(time.Minute)
	}
	add := func(text []byte) {
		parsed, err := manifest.Parse("fleet", text)
		if documents = append(documents, parsed...); err != nil {
			b.Fatal(err)
		}
	}
	add([]byte(`{apiVersion: apiextensions.crossplane.io/v1, kind: CompositeResourceDefinition, metadata: {name: xapps.example.org},
		spec: {group: example.org, scope: Namespaced, names: {kind: XApp}, versions: [{name: v1, referenceable: true}]}}`))
	var bulk struct{ Metadata, Status simulated.Object }
	if err := yaml.Unmarshal([]byte(benchResource(0)), &bulk); err != nil {
		b.Fatal(err)
	}
	for _, object := range f.Documents() {
		if metadata := object["metadata"].(simulated.Object); object["kind"] == "Part" {
			metadata["managedFields"], metadata["labels"] = bulk.Metadata["managedFields"], simulated.Object{"crossplane.io/composite": "x"}
			object["status"].(simulated.Object)["atProvider"] = bulk.Status["atProvider"]
		}
		text, _ := json.Marshal(object)
		if object["kind"] == "CompositionRevision" {
			add(text)
		}
		for i := range 1000 {
			if original := map[bool]string{true: "CANARY", false: "OTHER"}[i < 5]; bytes.Contains(text, []byte(original)) {
				add(bytes.ReplaceAll(text, []byte(original), fmt.Append(nil, "xr-", i)))
			}
		}
	}
	return documents
}
