//go:build unix

package cli_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"sigs.k8s.io/yaml"
)

const resourcesPerXR = 20

// BenchmarkDiff times the whole program on one List, as kubectl prints it, and
// reports the process's CPU time and peak memory.
func BenchmarkDiff(b *testing.B) {
	for _, xrs := range []int{100, 1000} {
		b.Run(fmt.Sprintf("%dXRs", xrs), func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "fleet.yaml")
			size := writeFleet(b, path, xrs)
			want := fmt.Sprintf("%d changed, 0 unchanged, 0 failing", xrs)
			var peak int64
			var cpu time.Duration
			for b.Loop() {
				cmd := exec.CommandContext(b.Context(), "function-versioned", "diff", path, "--to", "v2")
				if out, err := cmd.CombinedOutput(); !bytes.Contains(out, []byte(want)) {
					b.Fatalf("%v\n%.2000s", err, out)
				}
				cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
				peak = max(peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
			}
			if runtime.GOOS == "linux" { // Other systems count in other units.
				b.ReportMetric(float64(peak)/1024, "peak-MiB")
			}
			b.ReportMetric(cpu.Seconds()/float64(b.N), "cpu-s/op")
			b.ReportMetric(float64(size)/(1<<20), "file-MiB")
		})
	}
}

// writeFleet streams the file, since a child's peak memory starts at its parent's.
func writeFleet(b *testing.B, path string, xrs int) (size int) {
	b.Helper()
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	write := func(text string) {
		n, err := file.WriteString(text)
		if size += n; err != nil {
			b.Fatal(err)
		}
	}
	write("apiVersion: v1\nitems:\n" + asItems(b, benchRevision()))
	objects := []string{benchXR()}
	for i := range resourcesPerXR {
		objects = append(objects, benchResource(i))
	}
	xr := asItems(b, objects...)
	for i := range xrs {
		write(strings.ReplaceAll(xr, "XRNAME", fmt.Sprintf("db-%d", i)))
	}
	write("kind: List\n")
	return size
}

func asItems(b *testing.B, objects ...string) string {
	b.Helper()
	text, err := yaml.JSONToYAML([]byte("[" + strings.Join(objects, ",") + "]"))
	if err != nil {
		b.Fatal(err)
	}
	return string(text)
}

// times joins n copies of a pattern in which # stands for the copy's number.
func times(n int, pattern string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.ReplaceAll(pattern, "#", fmt.Sprint(i))
	}
	return strings.Join(parts, ", ")
}

func benchRevision() string {
	patches := times(9, "{fromFieldPath: spec.setting#, toFieldPath: spec.forProvider.setting#}") +
		`, {fromFieldPath: spec.size, toFieldPath: spec.forProvider.size, transforms: [{type: string, string: {type: Format, fmt: "%dGi"}}]}`
	return `{apiVersion: apiextensions.crossplane.io/v1, kind: CompositionRevision,
		metadata: {name: db-1, labels: {crossplane.io/composition-name: db, versioned.fn.crossplane.io/logic-version: v1}},
		spec: {compositeTypeRef: {apiVersion: example.org/v1, kind: Database}, pipeline: [{step: compose, functionRef: {name: fn},
		input: {apiVersion: versioned.fn.crossplane.io/v1beta1, kind: Resources, resources: [` +
		times(resourcesPerXR, "{name: part#, base: {apiVersion: example.org/v1, kind: Part}, patches: ["+patches+"]}") + "]}}]}}"
}

func benchXR() string {
	return `{apiVersion: example.org/v1, kind: Database, metadata: {name: XRNAME, uid: uid-XRNAME}, spec: {size: 20, ` + times(9, "setting#: value-#") +
		`, crossplane: {compositionRevisionRef: {name: db-1}, resourceRefs: [` + times(resourcesPerXR, "{apiVersion: example.org/v1, kind: Part, name: XRNAME-#}") + "]}}}"
}

func benchResource(i int) string {
	return fmt.Sprintf(`{apiVersion: example.org/v1, kind: Part,
		metadata: {name: XRNAME-%d, ownerReferences: [{apiVersion: example.org/v1, kind: Database, name: XRNAME, uid: uid-XRNAME, controller: true}],
			annotations: {crossplane.io/composition-resource-name: part%[1]d, versioned.fn.crossplane.io/logic-version: v1}, managedFields: [%s]},
		spec: {forProvider: {%s}}, status: {atProvider: {%s}, conditions: [%s]}}`, i,
		times(3, `{manager: manager-#, operation: Apply, time: "2027-01-01T00:00:00Z", fieldsV1: {"f:spec": {"f:forProvider": {`+times(15, `"f:setting#": {}`)+"}}}}"),
		times(15, "setting#: value-#"), times(30, "attribute#: a-value-of-the-usual-length-#"),
		times(3, `{type: Condition#, status: "True", reason: Available, lastTransitionTime: "2027-01-01T00:00:00Z"}`))
}
