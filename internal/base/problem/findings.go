package problem

import (
	"errors"
	"fmt"
	"strings"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
)

// Findings collects what compiling an input turns up, by consequence.
type Findings struct {
	Refused List // The input cannot run.
	Latent  List // A call fails if it gets that far.
	Advice  List // It runs, but hardly as its author meant.

	// Owner goes on every problem, until it is changed.
	Owner string
	// Lenient turns refusals into latent mistakes, until it is unset.
	Lenient bool
}

// Refusef records a mistake that keeps the input from running. It returns the
// error to fail with at run time, should the findings be lenient.
func (f *Findings) Refusef(at fieldpath.Path, format string, args ...any) error {
	if f.Lenient {
		return f.Deferf(at, format, args...)
	}
	return f.add(&f.Refused, at, format, args)
}

// Deferf records a latent mistake, and returns the error to fail with.
func (f *Findings) Deferf(at fieldpath.Path, format string, args ...any) error {
	return f.add(&f.Latent, at, format, args)
}

// Forbidf records a mistake that no leniency covers.
func (f *Findings) Forbidf(at fieldpath.Path, format string, args ...any) {
	_ = f.add(&f.Refused, at, format, args)
}

// Advisef records something to warn of.
func (f *Findings) Advisef(at fieldpath.Path, format string, args ...any) {
	_ = f.add(&f.Advice, at, format, args)
}

func (f *Findings) add(to *List, at fieldpath.Path, format string, args []any) error {
	message := fmt.Sprintf(format, args...)
	*to = append(*to, Problem{Path: at, Owner: f.Owner, Message: message})
	return errors.New(message)
}

// Unknown words the mistake of a value that is none of the known ones.
func Unknown(what, got string, known ...string) string {
	if got == "" {
		return fmt.Sprintf("%s is required: use one of %s", what, strings.Join(known, ", "))
	}
	return fmt.Sprintf("unknown %s %q; the nearest known one is %q", what, got, Nearest(got, known))
}
