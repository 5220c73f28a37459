//go:build unix

package cli_test

import (
	"bytes"
	"encoding/json"
	"errors"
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

// BenchmarkDiff times the whole program on one List, as kubectl prints it, and reports the process's CPU time and peak memory.
func BenchmarkDiff(b *testing.B) {
	for _, format := range []listFormat{yamlList(b), jsonList(b)} {
		for _, xrs := range []int{100, 1000} {
			b.Run(fmt.Sprintf("%s/%dXRs", format.name, xrs), func(b *testing.B) { benchmarkDiff(b, format, xrs) })
		}
	}
}

func benchmarkDiff(b *testing.B, format listFormat, xrs int) {
	b.Helper()
	path := filepath.Join(b.TempDir(), "fleet")
	size := writeFleet(b, path, format, xrs)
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
}

// A listFormat writes a List. Its items function takes objects in YAML.
type listFormat struct {
	name, start, separator, end string
	items                       func(objects ...string) string
}

func yamlList(b *testing.B) listFormat {
	b.Helper()
	return listFormat{name: "YAML", start: "apiVersion: v1\nitems:\n", end: "kind: List\n", items: func(objects ...string) string {
		text, err := yaml.JSONToYAML([]byte("[" + strings.Join(objects, ",") + "]"))
		if err != nil {
			b.Fatal(err)
		}
		return string(text)
	}}
}

func jsonList(b *testing.B) listFormat {
	b.Helper()
	const indent = "    "
	return listFormat{
		name: "JSON", start: `{"apiVersion": "v1", "items": [`, separator: ",", end: `], "kind": "List"}`,
		items: func(objects ...string) string {
			var indented bytes.Buffer
			text, err := yaml.YAMLToJSON([]byte("[" + strings.Join(objects, ",") + "]"))
			if err := errors.Join(err, json.Indent(&indented, text, indent, indent)); err != nil {
				b.Fatal(err)
			}
			return strings.Trim(indented.String(), "[]")
		},
	}
}

// writeFleet streams the file, since a child's peak memory starts at its parent's.
func writeFleet(b *testing.B, path string, format listFormat, xrs int) (size int) {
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
	write(format.start + format.items(benchRevision()))
	objects := []string{benchXR()}
	for i := range resourcesPerXR {
		objects = append(objects, benchResource(i))
	}
	xr := format.separator + format.items(objects...)
	for i := range xrs {
		write(strings.ReplaceAll(xr, "XRNAME", fmt.Sprintf("db-%d", i)))
	}
	write(format.end)
	return size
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
	return `{apiVersion: example.org/v1, kind: Database, metadata: {name: XRNAME, uid: uid-XRNAME}, spec: {size: 20, ` +
		times(9, "setting#: value-#") +
		`, crossplane: {compositionRevisionRef: {name: db-1}, resourceRefs: [` +
		times(resourcesPerXR, "{apiVersion: example.org/v1, kind: Part, name: XRNAME-#}") + "]}}}"
}

func benchResource(i int) string {
	return fmt.Sprintf(`{apiVersion: example.org/v1, kind: Part,
		metadata: {name: XRNAME-%d,
			ownerReferences: [{apiVersion: example.org/v1, kind: Database, name: XRNAME, uid: uid-XRNAME, controller: true}],
			annotations: {crossplane.io/composition-resource-name: part%[1]d, versioned.fn.crossplane.io/logic-version: v1}, managedFields: [%s]},
		spec: {forProvider: {%s}}, status: {atProvider: {%s}, conditions: [%s]}}`, i,
		times(3, `{manager: manager-#, operation: Apply, time: "2027-01-01T00:00:00Z", fieldsV1: {"f:spec": {"f:forProvider": {`+
			times(15, `"f:setting#": {}`)+"}}}}"),
		times(15, "setting#: value-#"), times(30, "attribute#: a-value-of-the-usual-length-#"),
		times(3, `{type: Condition#, status: "True", reason: Available, lastTransitionTime: "2027-01-01T00:00:00Z"}`))
}
