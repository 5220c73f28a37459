//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
)

// stalledLabel keeps the provider from reporting on a part while it is "true".
const stalledLabel = "stalled"

// isRejected reports whether the provider rejects a part: any whose mark starts with "bad", and those of the apps whose
// names start with "prod" if it is "harms-prod".
func isRejected(part object) bool {
	mark := part.text("spec.mark")
	return strings.HasPrefix(mark, "bad") || mark == "harms-prod" && strings.HasPrefix(part.text("metadata.labels.app"), "prod")
}

// startProvider reports on the scenario's parts until the test ends. It rejects a change as providers do: the part is no
// longer Synced, but nothing else shows it.
func (s *scenario) startProvider() {
	ctx, stop := context.WithCancel(context.Background())
	done := make(chan struct{})
	s.t.Cleanup(func() { stop(); <-done })
	go func() {
		defer close(done)
		for ; ctx.Err() == nil; time.Sleep(300 * time.Millisecond) {
			provide(ctx, s.resource(testAPI, s.composed), "scenario="+s.name+","+stalledLabel+"!=true")
		}
	}()
}

// provide returns when anything fails. The next watch starts with every part, so that is tried again.
func provide(ctx context.Context, parts dynamic.NamespaceableResourceInterface, selector string) {
	w, err := parts.Watch(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return
	}
	defer w.Stop()
	for event := range w.ResultChan() {
		changed, ok := event.Object.(*unstructured.Unstructured)
		if !ok {
			return
		}
		part := object(changed.Object)
		if event.Type == watch.Deleted || part.condition("Synced").text("observedGeneration") == part.text("metadata.generation") {
			continue
		}
		synced := `"status": "True"`
		if isRejected(part) {
			synced = `"status": "False", "message": "cannot update: bad mark"`
		}
		patch := fmt.Appendf(nil, `{"status": {"conditions": [{"type": "Synced", %s, "observedGeneration": %d}]}}`, synced, changed.GetGeneration())
		_, err := parts.Namespace(changed.GetNamespace()).Patch(ctx, changed.GetName(), types.MergePatchType, patch, metav1.PatchOptions{}, "status")
		if err != nil {
			return
		}
	}
}
