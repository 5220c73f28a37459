// Package exchange calls functions as Crossplane does. A Loop calls one function, fetches what it requires, and calls it
// again, until its requirements stop changing. A Pipeline does that for one step after another.
package exchange

import (
	"errors"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"

	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// MaxFetches is how often Crossplane fetches requirements for one step before it gives up.
const MaxFetches = 5

// ErrUnsettled means that a function's requirements were still changing after the last fetch.
var ErrUnsettled = errors.New("its requirements do not settle")

// A Call calls a function once.
type Call func(*fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error)

// A Loop calls one function until its response is final.
type Loop struct {
	Call Call
	// Fetch adds what is required to next, which shares its maps with the first request.
	Fetch func(next *fnv1.RunFunctionRequest, required *fnv1.Requirements) error
	// Fetches is the most times that Fetch is called.
	Fetches int
}

// Run returns the final response. If the loop fails, it returns the last response beside the error.
func (l Loop) Run(first *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	req, previous := first, (*fnv1.Requirements)(nil)
	for fetches := 0; ; fetches++ {
		rsp, err := l.Call(req)
		if err != nil || isFinal(rsp, previous) {
			return rsp, err
		}
		if fetches == l.Fetches {
			return rsp, ErrUnsettled
		}
		// Each call gets the context that the one before returned, but the desired state that the step started with.
		req, previous = wire.ShallowCopy(first), rsp.GetRequirements()
		req.Context = rsp.GetContext()
		if err := l.Fetch(req, previous); err != nil {
			return rsp, err
		}
	}
}

func isFinal(rsp *fnv1.RunFunctionResponse, previous *fnv1.Requirements) bool {
	wanted := rsp.GetRequirements()
	return response.IsFatal(rsp) || proto.Size(wanted)+proto.Size(previous) == 0 || proto.Equal(wanted, previous)
}
