package v1_test

import (
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/function-versioned/function-versioned/internal/testutil/realfunction"
	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
	v1 "github.com/function-versioned/function-versioned/versions/v1"
)

// TestAgainstIncumbent compares v1 with the function-patch-and-transform binary
// that INCUMBENT names, on the cases in incumbent.yaml and on INCUMBENT_REQUESTS
// seeded requests.
func TestAgainstIncumbent(t *testing.T) {
	binary := os.Getenv("INCUMBENT")
	if binary == "" {
		t.Skip("set INCUMBENT to the path of function-patch-and-transform v0.11.3")
	}
	requests := uint64(20_000)
	if text := os.Getenv("INCUMBENT_REQUESTS"); text != "" {
		var err error
		if requests, err = strconv.ParseUint(text, 10, 64); err != nil {
			t.Fatalf("INCUMBENT_REQUESTS: %v", err)
		}
	}
	ours, theirs := v1.New(time.Minute), realfunction.Start(t, binary)
	for _, c := range versiontest.Cases(t) {
		if !strings.HasPrefix(c.Name, "incumbent/") {
			continue
		}
		want, err := theirs(c.Request())
		if err != nil {
			t.Fatalf("%s: %v", c.Name, err)
		}
		if diff := difference(c.Request(), want, versiontest.Run(t, ours, c.Request())); diff != "" {
			t.Errorf("%s (-incumbent +v1):\n%s", c.Name, diff)
		}
	}
	var answered, refused, crashed, differences uint64
	for seed := range requests {
		req := versiontest.Random(seed)
		got := versiontest.Run(t, ours, req)
		want, err := theirs(req)
		switch {
		case err != nil:
			crashed++
			theirs = realfunction.Start(t, binary)
			want = &fnv1.RunFunctionResponse{Results: []*fnv1.Result{{Severity: fnv1.Severity_SEVERITY_FATAL, Message: "crashed"}}}
		case versiontest.Fatal(want) != "":
			refused++
		default:
			answered++
		}
		if diff := difference(req, want, got); diff != "" {
			t.Errorf("seed %d (-incumbent +v1):\n%s\nrequest: %s", seed, diff, protojson.MarshalOptions{}.Format(req))
			if differences++; differences == 5 {
				t.FailNow()
			}
		}
	}
	t.Logf("the incumbent answered %d, was Fatal for %d and crashed on %d", answered, refused, crashed)
	if answered < requests/2 {
		t.Errorf("only %d of %d requests got an answer to compare", answered, requests)
	}
}

func difference(req *fnv1.RunFunctionRequest, want, got *fnv1.RunFunctionResponse) string {
	if refusal := versiontest.Fatal(want); refusal != "" {
		// Only a native spelling, which is an empty type here, may turn a refusal into an answer.
		native := strings.Contains(strings.ReplaceAll(protojson.MarshalOptions{}.Format(req.GetInput()), " ", ""), `"type":""`)
		if versiontest.Fatal(got) == "" && !native {
			return "- Fatal: " + refusal
		}
		return ""
	}
	if failure := versiontest.Fatal(got); failure != "" {
		return "+ Fatal: " + failure
	}
	if want, got = versiontest.Frozen(want), versiontest.Frozen(got); proto.Equal(want, got) {
		return ""
	}
	return cmp.Diff(want, got, protocmp.Transform())
}
