package wire

import (
	"bytes"
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

func field(number protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(parts...))
}

func text(s string) []byte { return field(3, []byte(s)) }

func entry(key string, value ...[]byte) []byte {
	return field(1, field(1, []byte(key)), field(2, value...))
}

func nested(depth int) []byte {
	b := entry("a", text("bottom"))
	for range depth {
		b = entry("a", field(5, b))
	}
	return b
}

// wide returns an object that is large enough to be indexed, with repeated keys and a long list.
func wide() []byte {
	var object, list []byte
	for i := range 2 * longestScan {
		object = append(object, entry(strconv.Itoa(i%50), text(strconv.Itoa(i)))...)
		list = append(list, field(1, text(strconv.Itoa(i)))...)
	}
	return append(object, entry("list", field(6, list))...)
}

func sample(tb testing.TB) *structpb.Struct {
	tb.Helper()
	s, err := structpb.NewStruct(map[string]any{
		"metadata": map[string]any{
			"name": "é", "labels": map[string]any{"": "", "long": string(bytes.Repeat([]byte("x"), 200))}, "annotations": nil,
		},
		"spec": map[string]any{"list": []any{1.5, true, false, nil, []any{}, map[string]any{}}, "infinite": math.Inf(-1)},
	})
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

func marshal(tb testing.TB, m proto.Message) []byte {
	tb.Helper()
	b, err := proto.Marshal(m)
	if err != nil {
		tb.Fatal(err)
	}
	return b
}

func wholeRequest(tb testing.TB) *fnv1.RunFunctionRequest {
	tb.Helper()
	r := &fnv1.Resource{Resource: sample(tb), ConnectionDetails: map[string][]byte{"k": {0xff}}, Ready: fnv1.Ready_READY_TRUE}
	state := &fnv1.State{Composite: r, Resources: map[string]*fnv1.Resource{"a": r, "": {}}}
	required := map[string]*fnv1.Resources{"some": {Items: []*fnv1.Resource{r, r}}, "none": {}}
	return &fnv1.RunFunctionRequest{
		Meta:     &fnv1.RequestMeta{Tag: "t", Capabilities: []fnv1.Capability{1, 2}},
		Observed: state, Desired: state, Input: sample(tb), Context: &structpb.Struct{},
		RequiredResources: required, ExtraResources: required, RequiredSchemas: map[string]*fnv1.Schema{"s": {OpenapiV3: sample(tb)}},
	}
}

// FuzzDecodeRequest compares the codec with the standard decoder. Either both refuse the
// bytes, or both read the same values from them.
func FuzzDecodeRequest(f *testing.F) {
	whole := marshal(f, wholeRequest(f))
	f.Add(whole)
	f.Add(whole[:len(whole)/2])
	f.Add(slices.Concat(whole, whole))
	f.Add(slices.Concat(whole, field(99, []byte("unknown"))))
	f.Add(field(requestObserved, field(stateComposite,
		field(resourceObject, entry("a", text("1"))), field(resourceObject, entry("b", text("2"))))))
	f.Add(field(requestObserved, field(stateResources, field(2), field(1, []byte("reordered")))))
	for _, input := range [][]byte{
		slices.Concat(entry("a", text("first")), entry("b", text("between")), entry("a", field(5, entry("last", text(""))))),
		entry("merged", field(5, entry("a", text("1"))), field(5, entry("b", text("2")))),
		entry("two kinds", text("a"), []byte{tagBool, 1}),
		entry("no kind"),
		entry("wide", []byte{tagBool, 0x81, 0x00}),
		entry("odd null", []byte{tagNull, 7}),
		entry("long length", []byte{tagString, 0x81, 0x00, 'a'}),
		entry("short number", []byte{tagNumber, 1, 2}),
		entry("\xff", text("bad key")),
		entry("bad text", text("\xff")),
		entry("unknown", field(9)),
		field(1, field(2, text("value first")), field(1, []byte("a"))),
		field(1, field(2, text("no key"))),
		field(2, []byte("unknown")),
		wide(),
	} {
		f.Add(field(requestInput, input))
	}
	f.Fuzz(compareWithStock)
}

func TestDeepNesting(t *testing.T) {
	for _, depth := range []int{MaxDepth, MaxDepth + 1, 6000} {
		b := field(requestObserved, field(stateResources, field(1), field(2, field(resourceObject, nested(depth)))))
		stockErr, err := proto.Unmarshal(b, &fnv1.RunFunctionRequest{}), DecodeRequest(b, &fnv1.RunFunctionRequest{})
		if (err == nil) != (stockErr == nil) || (err == nil) != (depth < 6000) {
			t.Errorf("at depth %d the error is %v, and stock protobuf's is %v", depth, err, stockErr)
		}
	}
}

func compareWithStock(t *testing.T, b []byte) {
	t.Helper()
	want, got := &fnv1.RunFunctionRequest{}, &fnv1.RunFunctionRequest{}
	stockErr, err := proto.Unmarshal(b, want), DecodeRequest(b, got)
	if (err == nil) != (stockErr == nil) {
		t.Fatalf("the error is %v, and stock protobuf's is %v", err, stockErr)
	}
	if err != nil {
		return
	}
	unpacked := &fnv1.RunFunctionRequest{}
	if err := copyByEncoding(got, unpacked); err != nil || !proto.Equal(want, unpacked) {
		t.Fatalf("unpacked, the request is %v (%v), want %v", unpacked, err, want)
	}
	for _, pair := range [][2]*structpb.Struct{
		{want.GetInput(), got.GetInput()},
		{want.GetContext(), got.GetContext()},
		{want.GetObserved().GetComposite().GetResource(), got.GetObserved().GetComposite().GetResource()},
	} {
		if pair[0] != nil {
			compareViews(t, pair[0].AsMap(), Read(pair[1]))
			compareViews(t, pair[0].AsMap(), new(Reader).Read(pair[1]))
			compareEdits(t, pair[0], pair[1])
			comparePacking(t, pair[0].AsMap())
		}
	}
}

// comparePacking checks that the standard decoder reads what Pack writes.
func comparePacking(t *testing.T, want map[string]any) {
	t.Helper()
	packed, err := Pack(want)
	back := &structpb.Struct{}
	if err != nil || copyByEncoding(packed, back) != nil || !reflect.DeepEqual(want, back.AsMap()) {
		t.Fatalf("packed as %v (%v), want %v", back, err, want)
	}
}

func compareViews(t *testing.T, want any, got Value) {
	t.Helper()
	if !got.Exists() || !reflect.DeepEqual(want, got.Decode()) {
		t.Fatalf("decoded %v, want %v", got.Decode(), want)
	}
	switch want := want.(type) {
	case map[string]any:
		count := 0
		for key, v := range got.Fields() {
			count++
			if v.Kind() != got.At(key).Kind() {
				t.Fatalf("Fields and At disagree on %q", key)
			}
			compareViews(t, want[key], got.At(key))
			picked := make([]Value, 1)
			if got.Pick([]string{key}, picked); !reflect.DeepEqual(want[key], picked[0].Decode()) || v.Is(v.Text()) != (v.Kind() == String) {
				t.Fatalf("Pick or Is is wrong for %q", key)
			}
		}
		if count != len(want) {
			t.Fatalf("%d fields, want %d", count, len(want))
		}
	case []any:
		for i, item := range want {
			compareViews(t, item, got.Index(i))
		}
		if got.Index(len(want)).Exists() {
			t.Fatal("there is an item past the end")
		}
	}
}

func compareEdits(t *testing.T, ordinary, packed *structpb.Struct) {
	t.Helper()
	want, wantErr := With(Without(ordinary, "spec"), "v", "metadata", "annotations", "k")
	got, err := With(Without(packed, "spec"), "v", "metadata", "annotations", "k")
	if (err == nil) != (wantErr == nil) || !reflect.DeepEqual(Read(want).Decode(), Read(got).Decode()) {
		t.Fatalf("edited to %v (%v), want %v (%v)", Read(got).Decode(), err, want, wantErr)
	}
	// A key that decodes to the value cannot also be another value's.
	if v := Read(packed); v.message == nil {
		key := v.AppendCanonical(nil)
		back := &structpb.Struct{}
		if err := proto.Unmarshal(key[len(key)-len(v.content):], back); err != nil || !proto.Equal(ordinary, back) {
			t.Fatalf("the canonical form holds %v (%v), want %v", back, err, ordinary)
		}
	}
}

func received(tb testing.TB, b []byte) *fnv1.RunFunctionRequest {
	tb.Helper()
	req := &fnv1.RunFunctionRequest{}
	if err := DecodeRequest(b, req); err != nil || !IsPacked(req) {
		tb.Fatalf("the request is not packed: %v", err)
	}
	return req
}

func TestCanonicalIgnoresOrder(t *testing.T) {
	keys := map[string]bool{}
	for range 50 {
		keys[string(Read(received(t, marshal(t, wholeRequest(t))).GetInput()).AppendCanonical(nil))] = true
	}
	if len(keys) != 1 {
		t.Errorf("one input gave %d keys", len(keys))
	}
}

func TestSortedIsTheStandardDeterministicEncoding(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 1000 {
		object, left := randomObject(r, 3), randomKey(r, 3)
		packed, _ := Pack(object)
		delete(object, left)
		ordinary, _ := structpb.NewStruct(object)
		want, _ := proto.MarshalOptions{Deterministic: true}.Marshal(ordinary)
		if got := packedBytes(Sorted(packed, left)); string(got) != string(want) {
			t.Fatalf("%v is sorted as %x, want %x", object, got, want)
		}
	}
}

func TestPack(t *testing.T) {
	want := sample(t).AsMap()
	packed, err := Pack(want)
	if err != nil {
		t.Fatal(err)
	}
	back := &structpb.Struct{}
	if err := copyByEncoding(packed, back); err != nil || !reflect.DeepEqual(want, back.AsMap()) {
		t.Errorf("stock protobuf reads %v (%v), want %v", back, err, want)
	}
	for _, bad := range []any{"\xff", uint8(1), map[string]any{"\xff": 1.0}} {
		if _, err := Pack(map[string]any{"a": bad}); err == nil {
			t.Errorf("%#v was packed", bad)
		}
	}
}

type foreign func(*fnv1.RunFunctionRequest)

func (f foreign) RunFunction(_ context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	f(req)
	return &fnv1.RunFunctionResponse{}, nil
}

func TestOthersGetAnOrdinaryCopy(t *testing.T) {
	want := wholeRequest(t)
	req := received(t, marshal(t, want))
	for range 2 {
		if _, err := Call(t.Context(), foreign(func(got *fnv1.RunFunctionRequest) {
			if !proto.Equal(want, got) {
				t.Errorf("the version got %v, want %v", got, want)
			}
			clear(got.GetObserved().GetResources())
		}), req); err != nil {
			t.Fatal(err)
		}
	}
}

func TestShallowCopyKeepsEveryField(t *testing.T) {
	req := wholeRequest(t)
	req.Credentials = map[string]*fnv1.Credentials{"a": {}}
	req.ProtoReflect().SetUnknown(field(99, []byte("unknown")))
	rsp := &fnv1.RunFunctionResponse{
		Meta: &fnv1.ResponseMeta{Tag: "t"}, Desired: req.GetDesired(), Results: []*fnv1.Result{{}}, Context: sample(t),
		Requirements: &fnv1.Requirements{}, Conditions: []*fnv1.Condition{{}}, Output: sample(t),
	}
	for _, m := range []proto.Message{req, rsp, req.GetDesired(), req.GetDesired().GetComposite(), req.GetMeta()} {
		if got := ShallowCopy(m); got == m || !proto.Equal(got, m) {
			t.Errorf("the copy of %v is %v", m, got)
		}
	}
}
