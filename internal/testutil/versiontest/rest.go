package versiontest

import (
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// BringToRest gives req's observed resources the annotations that the function writes on them, as a few reconciles would.
func BringToRest(req *fnv1.RunFunctionRequest, call func(*fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error)) error {
	const reconciles = 3
	for range reconciles {
		rsp, err := call(req)
		if err != nil {
			return err
		}
		for key, r := range req.GetObserved().GetResources() {
			written := wire.Read(rsp.GetDesired().GetResources()[key].GetResource()).At("metadata", "annotations")
			for name, text := range written.Fields() {
				if !strings.HasPrefix(name, annotation.Prefix) {
					continue
				}
				if r.Resource, err = wire.With(r.GetResource(), text.Text(), "metadata", "annotations", name); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
