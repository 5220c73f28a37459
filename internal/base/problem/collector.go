package problem

import (
	"errors"
	"fmt"
	"strings"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
)

// A Collector gathers the problems found while an input is compiled, grouped
// by what each one leads to.
type Collector struct {
	Rejections      List // The input is invalid, so every call is Fatal.
	RuntimeFailures List // A call fails only if it reaches that part of the input.
	Warnings        List // The input runs, but probably not as its author meant.

	// Owner is copied to each problem that is added. See Problem.Owner.
	Owner string
	// FailOnlyWhenReached makes Rejectf act as FailWhenReachedf. Set it while
	// compiling a part of the input that a call may never run.
	FailOnlyWhenReached bool
}

// Rejectf rejects the input, unless FailOnlyWhenReached is set. In that case
// the caller keeps the returned error, and fails with it at run time.
func (c *Collector) Rejectf(at fieldpath.Path, format string, args ...any) error {
	if c.FailOnlyWhenReached {
		return c.FailWhenReachedf(at, format, args...)
	}
	return c.add(&c.Rejections, at, format, args)
}

// AlwaysRejectf rejects the input, even if FailOnlyWhenReached is set.
func (c *Collector) AlwaysRejectf(at fieldpath.Path, format string, args ...any) {
	_ = c.add(&c.Rejections, at, format, args)
}

// FailWhenReachedf records a mistake that does not make the whole input
// invalid. The caller keeps the returned error, and fails with it if a call
// reaches that part of the input.
func (c *Collector) FailWhenReachedf(at fieldpath.Path, format string, args ...any) error {
	return c.add(&c.RuntimeFailures, at, format, args)
}

// Warnf records something for lint to warn about. It changes no answer.
func (c *Collector) Warnf(at fieldpath.Path, format string, args ...any) {
	_ = c.add(&c.Warnings, at, format, args)
}

func (c *Collector) add(to *List, at fieldpath.Path, format string, args []any) error {
	message := fmt.Sprintf(format, args...)
	*to = append(*to, Problem{Path: at, Owner: c.Owner, Message: message})
	return errors.New(message)
}

// Unknown returns the message for a field whose value is missing, or is not
// one of the known values.
func Unknown(what, got string, known ...string) string {
	if got == "" {
		return fmt.Sprintf("%s is required: use one of %s", what, strings.Join(known, ", "))
	}
	return fmt.Sprintf("unknown %s %q%s", what, got, Hint(got, known))
}
