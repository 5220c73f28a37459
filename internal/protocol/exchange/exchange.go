// Package exchange is Crossplane's requirements loop: call a function, fetch what it requires, and call it again, until
// its requirements stop changing. The commands run it in Crossplane's place, and a trial runs it for each of two versions.
package exchange

import (
	"errors"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// MaxFetches is how often Crossplane fetches requirements for one step before it gives up.
const MaxFetches = 5

// ErrUnsettled means that a function's requirements were still changing after the last fetch.
var ErrUnsettled = errors.New("its requirements do not settle")

// A Loop calls one function until its response is final.
type Loop struct {
	// Call calls the function once.
	Call func(*fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error)
	// IsFinal reports whether a response ends the loop. It is given the requirements of the response before.
	IsFinal func(rsp *fnv1.RunFunctionResponse, previous *fnv1.Requirements) bool
	// Fetch adds what is required to next, which is a shallow copy of the first request.
	Fetch func(next *fnv1.RunFunctionRequest, required *fnv1.Requirements) error
	// Fetches is the most times that Fetch is called.
	Fetches int
}

// Run returns the final response. If the loop fails, it returns the last response beside the error.
func (l Loop) Run(first *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	req, previous := first, (*fnv1.Requirements)(nil)
	for fetches := 0; ; fetches++ {
		rsp, err := l.Call(req)
		if err != nil || l.IsFinal(rsp, previous) {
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
