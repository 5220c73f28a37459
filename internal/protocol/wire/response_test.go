package wire

import (
	"math/rand/v2"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
)

func randomResource(t *testing.T, r *rand.Rand) *fnv1.Resource {
	t.Helper()
	object, err := Pack(randomObject(r, 2))
	if err != nil {
		t.Fatal(err)
	}
	resource := &fnv1.Resource{Resource: object, Ready: fnv1.Ready(r.IntN(4) - 1)}
	switch r.IntN(24) {
	case 0:
		return nil
	case 1:
		resource.Resource = sample(t)
	case 2, 4, 5:
		resource.ConnectionDetails = map[string][]byte{"k": {0xff}, "": nil, "long": make([]byte, 200)}
	case 3:
		resource.ProtoReflect().SetUnknown(field(99, []byte("unknown")))
	}
	return resource
}

func TestResponsesAreEncodedAsTheStandardEncoderDoes(t *testing.T) {
	r, plain := rand.New(rand.NewPCG(3, 4)), 0
	for range 1000 {
		rsp := &fnv1.RunFunctionResponse{
			Meta: &fnv1.ResponseMeta{Tag: "t"}, Results: []*fnv1.Result{{Message: "m"}}, Context: sample(t),
			Desired: &fnv1.State{Composite: randomResource(t, r), Resources: map[string]*fnv1.Resource{}},
		}
		rsp.ProtoReflect().SetUnknown(field(99, []byte("unknown")))
		if r.IntN(8) == 0 {
			rsp.GetDesired().ProtoReflect().SetUnknown(field(98, []byte("unknown")))
		}
		for range r.IntN(4) {
			rsp.Desired.Resources[strings.Repeat("k", r.IntN(3)*100)] = randomResource(t, r)
		}
		if _, isPlain := splitResponse(rsp); isPlain {
			plain++
		}
		want, got := &fnv1.RunFunctionResponse{}, &fnv1.RunFunctionResponse{}
		encoded, err := EncodeResponse(rsp)
		if err != nil || copyByEncoding(rsp, want) != nil || proto.Unmarshal(encoded, got) != nil || !proto.Equal(want, got) {
			t.Fatalf("encoded as %v (%v), want %v", got, err, want)
		}
		if size := proto.Size(rsp); len(encoded) != size || ResponseSize(rsp) != size {
			t.Fatalf("it takes %d bytes and is said to take %d, want %d", len(encoded), ResponseSize(rsp), size)
		}
	}
	if plain < 300 {
		t.Errorf("only %d responses took the short cut", plain)
	}
}

func TestAKeyThatIsNotUTF8IsNotEncoded(t *testing.T) {
	object := pack(entry("a", text("b")))
	for _, desired := range []*fnv1.State{
		{Resources: map[string]*fnv1.Resource{"\xff": {Resource: object}}},
		{Composite: &fnv1.Resource{Resource: object, ConnectionDetails: map[string][]byte{"\xff": nil}}},
	} {
		if _, err := EncodeResponse(&fnv1.RunFunctionResponse{Desired: desired}); err == nil {
			t.Errorf("%v was encoded", desired)
		}
	}
}
