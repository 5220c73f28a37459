package wire

import (
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
)

func FuzzDecodeResponse(f *testing.F) {
	whole := marshal(f, &fnv1.RunFunctionResponse{
		Meta: &fnv1.ResponseMeta{Tag: "t"}, Desired: wholeRequest(f).GetObserved(), Context: sample(f), Results: []*fnv1.Result{{Message: "m"}},
	})
	f.Add(whole)
	f.Add(append(whole[:len(whole):len(whole)], whole...))
	f.Add(whole[:len(whole)/2])
	f.Fuzz(func(t *testing.T, b []byte) {
		want, got := &fnv1.RunFunctionResponse{}, &fnv1.RunFunctionResponse{}
		wantErr, err := proto.Unmarshal(b, want), Decoder{Use: func(int) error { return nil }}.DecodeResponse(b, got)
		if (wantErr == nil) != (err == nil) {
			t.Fatalf("the standard decoder says %v, and ours %v", wantErr, err)
		}
		if err == nil && (UnpackResponse(got) != nil || !proto.Equal(want, got)) {
			t.Errorf("want %v, got %v", want, got)
		}
	})
}
