package dispatch_test

import (
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/dispatch"
)

func pads(bytes int) edit {
	return func(_ *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) {
		compose(rsp, "padding", "example.org/v1", "Thing", strings.Repeat("x", bytes))
	}
}

func TestAnswerThatCrossplaneCannotReceive(t *testing.T) {
	const limit = 4 << 20
	versions := []dispatch.Version{fake("v1", pads(limit-4000)), fake("v2", pads(limit))}
	cases := map[string]struct {
		reason, input string
		want          outcome
	}{
		"Fits":     {"An answer just under the limit is sent.", "logicVersion: v1", ran("v1", "Input")},
		"TooLarge": {"Crossplane would report only a gRPC error.", "logicVersion: v2", outcome{Fatal: "4 MiB"}},
		"InATrial": {"The XR does not move to a version that it cannot run.", rolloutToV2(""), waits("v1", "Blocked").warns("4 MiB")},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			expect(t, tc.reason, tc.want, call(t, bundle(t, versions), request(tc.input, "", on("v1"))))
		})
	}

	req := request("logicVersion: v1", "", on("v1"))
	req.Context = &structpb.Struct{Fields: map[string]*structpb.Value{"large": structpb.NewStringValue(strings.Repeat("x", limit))}}
	if rsp := call(t, bundle(t, versions), req); len(results(rsp, fatal)) != 1 || proto.Size(rsp) > limit {
		t.Errorf("want a Fatal result that Crossplane can receive, got %v in %d bytes", rsp.GetResults(), proto.Size(rsp))
	}
}
