package dispatch_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
)

// A tenant can edit an XR and its resources, and so its pin and its records.

func TestATenantCannotChooseWhatIsRun(t *testing.T) {
	const theirs = "payments-1"
	for name, forge := range map[string]func(f *pipelineFleet, own, foreign edition.Edition){
		"PinToAnotherCompositionsRevision": func(f *pipelineFleet, _, _ edition.Edition) { f.xr("a").Annotations = simulated.Object{pinKey: theirs} },
		"PinToItsEdition": func(f *pipelineFleet, _, foreign edition.Edition) {
			f.xr("a").Annotations = simulated.Object{pinKey: string(foreign.Name)}
		},
		"PinToAnAddress": func(f *pipelineFleet, _, _ edition.Edition) {
			f.xr("a").Annotations = simulated.Object{pinKey: "dns:///green:9443"}
		},
		"RecordOfItsRevision": func(f *pipelineFleet, own, _ edition.Edition) { f.forgeRecords(own.Revision, theirs) },
		"RecordOfItsEdition": func(f *pipelineFleet, own, foreign edition.Edition) {
			f.forgeRecords(own.Revision, theirs, string(own.Name), string(foreign.Name))
		},
		"PinToAForgedStay": func(f *pipelineFleet, _, foreign edition.Edition) {
			f.forgeRecords(`"format"`, fmt.Sprintf(`"earlier":[{"edition":%q,"revision":%q,"healthy":true}],"format"`, foreign.Name, theirs))
			f.xr("a").Annotations = simulated.Object{pinKey: string(foreign.Name)}
		},
		"RecordOfAnAddress": func(f *pipelineFleet, own, _ edition.Edition) {
			f.forgeRecords(own.Revision, "dns:///green:9443", `"format"`, `"endpoint":"green:9443","format"`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newPipelineFleet(t, soon).start("a", sized("1"))
			own := edition.OfPipeline(wire.Read(f.Revisions[f.Latest]))
			f.editTo(sized("2"))
			foreign := object(`{apiVersion: apiextensions.crossplane.io/v1, kind: CompositionRevision,
				metadata: {name: ` + theirs + `, labels: {crossplane.io/composition-name: payments}},
				spec: {pipeline: [` + other("main", "green", "keys: db disk, size: stolen") + `]}}`)
			f.Others = append(f.Others, foreign)
			forge(f, own, edition.OfPipeline(wire.Read(foreign)))
			f.touch("a")

			for _, call := range f.calls {
				if call.endpoint != "blue:9443" {
					t.Fatalf("%s was called", call.endpoint)
				}
			}
			x := f.xr("a")
			if size := text(x.Resources["db"], "spec", "size"); size != "1" || len(results(x.Answer, fatal))+len(results(x.Answer, warning)) == 0 {
				t.Errorf("the XR must keep its size and say what is wrong, but has %q and %v", size, x.Answer.GetResults())
			}
		})
	}
}

func TestAnOldStepGetsOnlyTheCredentialsThatItNames(t *testing.T) {
	steps := func(size string) []string {
		return []string{
			other("main", "blue", `keys: db, size: "`+size+`"`, "credentials: ["+credential("db", "reader")+"]"),
			other("audit", "green", "keys: log"),
		}
	}
	f := newPipelineFleet(t, soon)
	// The last step has the old step's name for another Secret.
	f.credentials = credential("db", "admin") + ", " + credential("other", "reader")
	f.start("a", steps("1")...).editTo(steps("2")...)
	f.want("a", "1 AwaitingWindow Healthy")

	got := map[string]map[string]string{}
	for _, call := range f.calls {
		sent := map[string]string{}
		maps.Copy(sent, got[call.endpoint])
		for name, c := range call.req.GetCredentials() {
			sent[name] = string(c.GetCredentialData().GetData()["password"])
		}
		got[call.endpoint] = sent
		if len(call.req.GetRequiredResources()) > 0 {
			t.Errorf("%s was sent what this step has fetched", call.endpoint)
		}
	}
	if diff := cmp.Diff(map[string]map[string]string{"blue:9443": {"db": "secret-of-reader"}, "green:9443": {}}, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}

	// This Function quotes its credential in its error.
	f.down["blue:9443"] = true
	f.touch("a")
	f.says("a", fatal, "it is down, and was sent (hidden)")
	if shown := fmt.Sprint(f.xr("a").Answer, f.xr("a").Conditions); strings.Contains(shown, "secret-of") {
		t.Errorf("a credential is shown: %s", shown)
	}
}
