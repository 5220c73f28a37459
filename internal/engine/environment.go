package engine

import (
	fncontext "github.com/crossplane/function-sdk-go/context"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// environmentOf returns the environment in the context, and gives it a type if
// it has none.
func environmentOf(req *fnv1.RunFunctionRequest) *document {
	d := &document{received: wire.Read(req.GetContext()).At(fncontext.KeyEnvironment)}
	gv, err := schema.ParseGroupVersion(d.received.At("apiVersion").Text())
	if err != nil || gv.WithKind(d.received.At("kind").Text()).Empty() {
		object := d.open()
		object["apiVersion"], object["kind"] = "internal.crossplane.io/v1alpha1", "Environment"
	}
	return d
}

func (r *run) patchEnvironment() error {
	u := &unit{}
	for _, p := range r.environmentPatches {
		err := r.apply(u, p, unstated)
		if err != nil && (!isMissing(err) || p.need != optional) {
			return r.failure(u, p, err)
		}
	}
	return nil
}

// readEnvironment reads for u, which may be allowed to see later writes.
func (r *run) readEnvironment(u *unit, p fieldpath.Path) (any, error) {
	v, err := r.environment.get(r.rules.Paths, p)
	if fieldpath.IsMissing(err) && r.isWrittenLater(u, p) {
		if later, laterErr := r.rules.Paths.Get(r.foreseen, p); laterErr == nil {
			return later, nil
		}
	}
	return v, err
}

func (r *run) context() (*structpb.Struct, error) {
	received := r.req.GetContext()
	switch {
	case r.environment.object == nil:
		return received, nil
	case received == nil:
		return wire.Pack(map[string]any{fncontext.KeyEnvironment: r.environment.object})
	}
	return wire.With(received, r.environment.object, fncontext.KeyEnvironment)
}
