package exchange

import (
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"
)

// A Pipeline runs steps one after another, as Crossplane does. The commands run an XR's Composition with it, and the server
// runs an old revision's.
type Pipeline struct {
	// Meta and Observed are the same for every step.
	Meta     *fnv1.RequestMeta
	Observed *fnv1.State
	// Secret returns the data of a credential.
	Secret func(SecretRef) (map[string][]byte, error)
	// Fetch is as in a Loop.
	Fetch func(next *fnv1.RunFunctionRequest, required *fnv1.Requirements) error

	// These are what the steps so far have made. TTL is the shortest that is not zero.
	Desired    *fnv1.State
	Context    *structpb.Struct
	Conditions []*fnv1.Condition
	TTL        time.Duration
}

// Run calls a step until its requirements settle, and hands its answer on to the next step. It returns the step's results.
// After an error or a Fatal result, no further step may be run.
func (p *Pipeline) Run(step Step, call Call) ([]*fnv1.Result, error) {
	first := &fnv1.RunFunctionRequest{
		Meta: p.Meta, Observed: p.Observed, Desired: p.Desired, Context: p.Context, Input: step.Input,
		Credentials: make(map[string]*fnv1.Credentials, len(step.Credentials)),
	}
	for _, c := range step.Credentials {
		data, err := p.Secret(c.Secret)
		if err != nil {
			return nil, err
		}
		first.Credentials[c.Name] = &fnv1.Credentials{Source: &fnv1.Credentials_CredentialData{CredentialData: &fnv1.CredentialData{Data: data}}}
	}
	if err := p.Fetch(first, step.Required); err != nil {
		return nil, err
	}
	rsp, err := Loop{Call: call, Fetch: p.Fetch, Fetches: MaxFetches}.Run(first)
	if err != nil {
		return nil, err
	}
	p.Desired, p.Context, p.Conditions = rsp.GetDesired(), rsp.GetContext(), append(p.Conditions, rsp.GetConditions()...)
	if ttl := rsp.GetMeta().GetTtl().AsDuration(); ttl > 0 && (p.TTL == 0 || ttl < p.TTL) {
		p.TTL = ttl
	}
	return rsp.GetResults(), nil
}
