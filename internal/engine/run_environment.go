package engine

import (
	fncontext "github.com/crossplane/function-sdk-go/context"
	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// environmentOf returns the environment from the pipeline's context. It adds an
// apiVersion and a kind if the environment has neither.
func environmentOf(pipelineContext wire.Value) *document {
	d := &document{received: pipelineContext.At(fncontext.KeyEnvironment)}
	gv, err := schema.ParseGroupVersion(d.received.At("apiVersion").Text())
	if err != nil || gv.WithKind(d.received.At("kind").Text()).Empty() {
		object := d.open()
		object["apiVersion"], object["kind"] = "internal.crossplane.io/v1alpha1", "Environment"
	}
	return d
}

func (r *run) patchEnvironment() error {
	target := &patchTarget{}
	for _, p := range r.environmentPatches {
		err := r.apply(target, p, unstated)
		if err != nil && (!isMissing(err) || p.sourcePolicy != optional) {
			return r.patchError(target, p, err)
		}
	}
	return nil
}

// readEnvironment reads a field of the environment. If it is not set, the value may come from a later template's write.
func (r *run) readEnvironment(target *patchTarget, p fieldpath.Path) (any, error) {
	v, err := r.environment.get(r.rules.Paths, p)
	if fieldpath.IsMissing(err) && r.isWrittenLater(target, p) {
		if later, laterErr := r.rules.Paths.Get(r.futureEnvironment, p); laterErr == nil {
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
