package cli_test

import (
	"context"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/response"

	"github.com/function-versioned/function-versioned/cli"
	"github.com/function-versioned/function-versioned/dispatch"
)

// This is the whole of a program that serves two releases of a function, and has
// every command. A real one leaves out WithArgs.
func ExampleMain() {
	bundle := func(s cli.Settings) (*dispatch.Dispatcher, error) {
		// Each release would be a package of its own, with any RunFunction.
		release := dispatch.FunctionFunc(func(_ context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
			return response.To(req, s.TTL), nil
		})
		return dispatch.New([]dispatch.Version{
			{Name: "2026.10", Function: release, Summary: "The first release."},
			{Name: "2026.11", Function: release, Summary: "Safer defaults.", Changes: []dispatch.Change{
				{Name: "backups", Before: "Kept for a day.", After: "Kept for a week."},
			}},
		}, dispatch.WithDefault("2026.10"), dispatch.WithLogger(s.Log))
	}
	cli.Main(bundle, cli.WithName("function-databases"), cli.WithArgs("versions"))
	// Output:
	// 2026.10 (default): The first release.
	// 2026.11: Safer defaults.
	//   backups
	//     before: Kept for a day.
	//     after:  Kept for a week.
}
