// Command own-logic bundles two releases of a team's own function.
package main

import (
	"github.com/function-versioned/function-versioned/cli"
	"github.com/function-versioned/function-versioned/dispatch"
	v1 "github.com/function-versioned/function-versioned/example/own-logic/v1"
	v2 "github.com/function-versioned/function-versioned/example/own-logic/v2"
)

func main() {
	cli.Main(func(s cli.Settings) (*dispatch.Dispatcher, error) {
		return dispatch.New([]dispatch.Version{
			{Name: "v1", Function: &v1.Function{}, Summary: "The first release."},
			{Name: "v2", Function: &v2.Function{}, Summary: "Runs the server as an unprivileged user."},
		}, dispatch.WithDefault("v1"), dispatch.WithLogger(s.Log), dispatch.WithTTL(s.TTL))
	}, cli.WithName("function-website"))
}
