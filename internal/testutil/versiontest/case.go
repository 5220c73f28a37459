package versiontest

import (
	"maps"
	"slices"
	"strings"
	"testing"

	fncontext "github.com/crossplane/function-sdk-go/context"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"sigs.k8s.io/yaml"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
)

// A Case is a request in short form, and what to check in its answer. The XR and
// all resources get an apiVersion, a kind and a name unless they have them.
type Case struct {
	Name string `json:"name"`

	XR          map[string]any            `json:"xr"`
	Environment map[string]any            `json:"environment"`
	Observed    map[string]map[string]any `json:"observed"`
	Details     map[string]string         `json:"details"` // The connection details of every observed resource.
	Earlier     map[string]map[string]any `json:"earlier"` // What earlier steps composed, all ready. The key "xr" is the XR.
	Input       map[string]any            `json:"input"`

	// Want gives values by paths that start with a resource's key, "xr",
	// "environment", "ready" or "details". The value "(absent)" means that the field must not be set.
	Want  map[string]any `json:"want"`
	Keys  []string       `json:"keys"`  // If given, the keys of all desired resources.
	Fatal []string       `json:"fatal"` // Texts that the Fatal message must contain.
	Warns []string       `json:"warns"` // Texts that the warnings must contain. With none, there must be no warning.
	Hides []string       `json:"hides"` // Texts that no message may contain.
}

// Parse reads one Case.
func Parse(tb testing.TB, text string) Case {
	tb.Helper()
	var c Case
	if err := yaml.UnmarshalStrict([]byte(text), &c); err != nil {
		tb.Fatal(err)
	}
	return c
}

func typed(o object, kind, name string) object {
	whole := object{"apiVersion": "example.org/v1", "kind": kind}
	maps.Copy(whole, o)
	if name != "" {
		metadata, _ := o["metadata"].(object)
		named := object{"name": name}
		maps.Copy(named, metadata)
		whole["metadata"] = named
	}
	return whole
}

// Request returns the case's request.
func (c Case) Request() *fnv1.RunFunctionRequest {
	req := &fnv1.RunFunctionRequest{
		Observed: &fnv1.State{Composite: &fnv1.Resource{Resource: Struct(typed(c.XR, "XApp", "app"))}, Resources: map[string]*fnv1.Resource{}},
		Desired:  &fnv1.State{Resources: map[string]*fnv1.Resource{}},
		Input:    Struct(c.Input),
	}
	details := map[string][]byte{}
	for key, text := range c.Details {
		details[key] = []byte(text)
	}
	for key, o := range c.Observed {
		req.Observed.Resources[key] = &fnv1.Resource{Resource: Struct(typed(o, "Thing", key+"-1")), ConnectionDetails: details}
	}
	for key, o := range c.Earlier {
		if r := (&fnv1.Resource{Resource: Struct(typed(o, "Thing", "")), Ready: fnv1.Ready_READY_TRUE}); key == "xr" {
			req.Desired.Composite = r
		} else {
			req.Desired.Resources[key] = r
		}
	}
	if c.Environment != nil {
		req.Context = Struct(object{fncontext.KeyEnvironment: c.Environment})
	}
	return req
}

// Check compares an answer with what the case wants.
func (c Case) Check(tb testing.TB, rsp *fnv1.RunFunctionResponse) {
	tb.Helper()
	fatal, warnings := Fatal(rsp), Warnings(rsp)
	checkMessage(tb, "Fatal", fatal, c.Fatal)
	checkMessage(tb, "warning", warnings, c.Warns)
	for _, secret := range c.Hides {
		if strings.Contains(fatal+warnings, secret) {
			tb.Errorf("a message shows %q: %s%s", secret, fatal, warnings)
		}
	}
	if keys := slices.Sorted(maps.Keys(rsp.GetDesired().GetResources())); c.Keys != nil && !cmp.Equal(c.Keys, keys, cmpopts.EquateEmpty()) {
		tb.Errorf("the desired resources are %q, want %q", keys, c.Keys)
	}
	answer := flatten(rsp)
	for text, want := range c.Want {
		path, err := fieldpath.Parse(text)
		if err != nil {
			tb.Fatal(err)
		}
		got, err := fieldpath.Rules{}.Get(answer, path)
		if err != nil {
			got = "(absent)"
		}
		if diff := cmp.Diff(want, got); diff != "" {
			tb.Errorf("%s (-want +got):\n%s", text, diff)
		}
	}
}

func checkMessage(tb testing.TB, kind, message string, parts []string) {
	tb.Helper()
	if len(parts) == 0 && message != "" {
		tb.Errorf("unwanted %s: %s", kind, message)
	}
	for _, part := range parts {
		if !strings.Contains(message, part) {
			tb.Errorf("want a %s that has %q, got %q", kind, part, message)
		}
	}
}

func flatten(rsp *fnv1.RunFunctionResponse) object {
	xr := rsp.GetDesired().GetComposite()
	ready, details := object{"xr": xr.GetReady().String()}, object{}
	answer := object{
		"xr": xr.GetResource().AsMap(), "environment": rsp.GetContext().AsMap()[fncontext.KeyEnvironment], "ready": ready, "details": details,
	}
	for key, r := range rsp.GetDesired().GetResources() {
		answer[key], ready[key] = r.GetResource().AsMap(), r.GetReady().String()
	}
	for key, b := range xr.GetConnectionDetails() {
		details[key] = string(b)
	}
	return answer
}
