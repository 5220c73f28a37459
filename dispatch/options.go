package dispatch

import (
	"time"

	"github.com/crossplane/function-sdk-go/logging"
)

// An Option configures a [Dispatcher].
type Option func(*Dispatcher)

// WithDefault names the version for XRs whose input and revision choose none.
// Without it they get a Fatal result. A later build may name a newer version: an
// XR takes that by itself only if it changes nothing live.
func WithDefault(version string) Option {
	return func(d *Dispatcher) { d.bundle.Default = version }
}

// WithPassthrough lets the bundle replace an older function. An input of
// this apiVersion that has neither logicVersion nor rollout has version as its
// default, and the revision is not fetched.
func WithPassthrough(apiVersion, version string) Option {
	return func(d *Dispatcher) { d.bundle.Passthrough[apiVersion] = version }
}

// WithOrigin names the version that an XR is taken to run if it has resources
// but no record, because it comes from the function that the bundle replaces.
// It counts under a rollout that has no from, and where no version is chosen.
func WithOrigin(version string) Option {
	return func(d *Dispatcher) { d.bundle.Origin = version }
}

// WithClock sets the clock that waves and windows use. The default is [time.Now].
func WithClock(now func() time.Time) Option {
	return func(d *Dispatcher) { d.now = now }
}

// WithLogger sets the logger for panics and, at debug level, for moves. By default nothing is logged.
func WithLogger(log logging.Logger) Option {
	return func(d *Dispatcher) { d.log = log }
}

// WithTTL sets the TTL of the answers that the dispatcher gives itself, such as
// a Fatal result for an unknown version. The default is one minute. A version's answer has its own TTL,
// which only a rollout shortens.
func WithTTL(ttl time.Duration) Option {
	return func(d *Dispatcher) { d.ttl = ttl }
}
