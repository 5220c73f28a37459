package main

import (
	"github.com/function-versioned/function-versioned/cli"
	"github.com/function-versioned/function-versioned/dispatch"
	v1 "github.com/function-versioned/function-versioned/versions/v1"
	v2 "github.com/function-versioned/function-versioned/versions/v2"
	v3 "github.com/function-versioned/function-versioned/versions/v3"
	v4 "github.com/function-versioned/function-versioned/versions/v4"
)

// newFunction puts this build's logic versions behind the dispatcher.
func newFunction(s cli.Settings) (*dispatch.Dispatcher, error) {
	versions := []dispatch.Version{v1.New(s.TTL), v2.New(s.TTL), v3.New(s.TTL), v4.New(s.TTL)}
	newest := versions[len(versions)-1].Name
	return dispatch.New(
		versions,
		dispatch.WithDefault(newest),
		dispatch.WithPassthrough("pt.fn.crossplane.io/v1beta1", newest),
		// An XR that has resources and no record comes from function-patch-and-transform, whose answers v1 gives.
		dispatch.WithOrigin("v1"),
		dispatch.WithLogger(s.Log),
		dispatch.WithTTL(s.TTL),
	)
}
