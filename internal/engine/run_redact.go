package engine

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/flow"
	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/engine/expression"
	"github.com/function-versioned/function-versioned/internal/engine/transform"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// This file decides what a message may show. It runs only once something has gone wrong, so a call that succeeds pays nothing for it.
//
// The server sees one step at a time, and an earlier step may have put a secret anywhere. So a message shows only values from the
// input and from the XR outside its status, and only if they are not on their way to a Secret. The patches say that for this step.
// For the other steps, whichever function they call, the request says it: it has their Secrets, and what they have handed on.

// secrets returns the locations that hold secrets, as far as this step can tell.
func (c *call) secrets() *flow.Set {
	if c.knownSecrets == nil {
		c.knownSecrets = c.findSecretsWithinBudget()
	}
	return c.knownSecrets
}

func (c *call) findSecretsWithinBudget() *flow.Set {
	// For an input that would take too much memory to follow, everything counts as secret.
	const mostSegments, segmentBytes = 250_000, 200
	if segments := c.flowSegments(); segments > mostSegments || c.budget.Use(segmentBytes*segments) != nil {
		return (&flow.Graph{SecretData: []flow.Location{nil}}).Secrets()
	}
	return c.findSecrets()
}

// secretContents returns the secrets that the request holds.
func (c *call) secretContents() *flow.Contents {
	if c.requestSecrets == nil {
		c.requestSecrets = flow.SecretsIn(c.req)
	}
	return c.requestSecrets
}

// holdsSecret reports whether a name or a key has one of the request's secrets in it.
func (c *call) holdsSecret(text string) bool {
	holds, known := c.secretHolders[text]
	if !known {
		if c.secretHolders == nil {
			c.secretHolders = map[string]bool{}
		}
		holds = c.secretContents().AreIn(text) && (len(text) < shortestSecret || !c.isPublicWord(text))
		c.secretHolders[text] = holds
	}
	return holds
}

// mayBeSecretElsewhere reports whether a value of the XR has reached a Secret, or has been handed on to a step that may put it in one.
func (r *run) mayBeSecretElsewhere(text string) bool {
	if r.handedOn == nil {
		r.handedOn = &flow.Contents{}
		r.handedOn.Add(r.reader.Read(r.req.GetContext()).Decode())
		r.handedOn.Add(r.environment.object)
		r.handedOn.Add(r.reader.Read(r.req.GetDesired().GetComposite().GetResource()).At("status").Decode())
	}
	return r.secretContents().MayComeFrom(text) || r.handedOn.MayComeFrom(text) && !r.isPublicWord(text)
}

// isInXR reports whether a location is in the part of the XR that its owner writes. Patches write its status.
func isInXR(at flow.Location) bool {
	return len(at) > 1 && at[0] == flow.Composite()[0] && (at[1].Key == "spec" || at[1].Key == "metadata")
}

func isInXRSpec(at flow.Location) bool { return isInXR(at) && at[1].Key == "spec" }

// mayShow reports whether a message may show what is read from these locations.
func (c *call) mayShow(sources ...flow.Location) bool {
	isElsewhere := func(at flow.Location) bool { return !isInXR(at) }
	return !slices.ContainsFunc(sources, isElsewhere) && c.secrets().Touching(sources...) == flow.Nothing
}

// mayShowIn reports whether a message may show text that a patch has helped to make. A field of the XR's spec must appear in
// it unchanged. It may be a later step's secret, and the commands could not recognise what a transform made of it.
func (c *call) mayShowIn(text string, f flow.Flow) bool {
	isDisguised := func(at flow.Location) bool {
		v, _ := c.rules.Paths.Read(c.xr, at[1:])
		original, isScalar := value.Text(v)
		return at[1].Key == "spec" && (!isScalar || !strings.Contains(text, original))
	}
	return c.mayShow(f.From...) && (!f.Computed || !slices.ContainsFunc(f.From, isDisguised))
}

// mayShowTarget reports whether a message may show what a patch is about to write. A value for the environment or the XR's status is
// being handed on, and a later step may put it in a Secret.
func (c *call) mayShowTarget(target *patchTarget, p *patch) bool {
	return p.to == inSecretReference || p.to == inComposed && c.secrets().Touching(target.flowOf(p).To) == flow.Nothing
}

// quoteValue adds to a transform's error the value that the patch read, if that may be shown. It never quotes what an earlier
// transform made of the value, or a part of it, because the commands could not recognise that as a secret of a later step.
func (r *run) quoteValue(target *patchTarget, p *patch, read any, err error) error {
	const longestShown = 80
	failed, isTransform := errors.AsType[*transform.Error](err)
	text, isScalar := value.Text(read)
	switch {
	case !isTransform || limit.Exceeded(err) || !isScalar || len(text) > longestShown:
		return err
	case !r.mayShow(target.flowOf(p).From...) || !r.mayShowTarget(target, p) || r.mayBeSecretElsewhere(text):
		return err
	case failed.Index > 0:
		return fmt.Errorf("%w (the value before the first transform is %q)", err, text)
	}
	return fmt.Errorf("%w (the value is %q)", err, text)
}

// revealDetails gives an expression's error CEL's own words, if the values in them may be shown. The patch is the one whose value the
// expression gives. It is nil for a condition or a loop's source.
func (r *run) revealDetails(target *patchTarget, e *expression.Program, p *patch, err error) error {
	withheld, ok := errors.AsType[*expression.Details](err)
	if !ok || p != nil && !r.mayShowTarget(target, p) {
		return err
	}
	sources := target.expressionSources(e)
	isMissingKey := func(at flow.Location) bool {
		if !r.mayShow(at) {
			return false
		}
		v, _ := r.rules.Paths.Read(r.xr, at[1:])
		text, isScalar := value.Text(v)
		return isScalar && text == withheld.MissingKey
	}
	// The commands could not recognise what an expression made of a field that is a later step's secret.
	isDisguised := func(text string) bool {
		_, notAnIndex := strconv.ParseInt(text, 10, 8)
		return notAnIndex != nil && !r.isInSpec(text) && !r.isPublicWord(text) && slices.ContainsFunc(sources, isInXRSpec)
	}
	// In environment.zones[xr.spec.region], the key that is missing can be shown although the environment cannot.
	if r.mayShow(sources...) && !slices.ContainsFunc(withheld.Values(), isDisguised) ||
		withheld.MissingKey != "" && (slices.ContainsFunc(sources, isMissingKey) || r.isPublicItemKey(target, withheld.MissingKey)) {
		if !slices.ContainsFunc(withheld.Values(), r.mayBeSecretElsewhere) {
			withheld.Reveal()
		}
	}
	return err
}

// isInSpec reports whether text is a value or a key somewhere in the XR's spec.
func (c *call) isInSpec(text string) bool {
	var add func(v any)
	add = func(v any) {
		switch v := v.(type) {
		case []any:
			for _, item := range v {
				add(item)
			}
		case map[string]any:
			for key, item := range v {
				c.specTexts[key] = true
				add(item)
			}
		default:
			text, _ := value.Text(v)
			c.specTexts[text] = true
		}
	}
	if c.specTexts == nil {
		c.specTexts = map[string]bool{}
		add(c.xr.At("spec").Decode())
	}
	return c.specTexts[text]
}

// A withheldError hides the words of its cause.
type withheldError struct{ cause error }

func (withheldError) Error() string { return expression.Withheld }

func (e withheldError) Unwrap() error { return e.cause }

// redactPath returns a path that a patch has reached, fit for a message. Keys that are not in the patch's toFieldPath come from
// the object, where an expression may have made them from a secret. Those that are not known to be public are hidden.
func (c *call) redactPath(target *patchTarget, p *patch, path fieldpath.Path) fieldpath.Path {
	redacted := slices.Clone(path)
	for i, s := range path {
		isSpelt := i < len(p.toPath.Path) && !p.toPath.Path[i].Wildcard
		if isSpelt || s.IsIndex || s.Wildcard || c.isPublicItemKey(target, s.Key) {
			continue
		}
		if !c.isPublicWord(s.Key) {
			redacted[i].Key = sensitive
		}
	}
	return redacted
}

func (c *call) isPublicWord(word string) bool {
	if c.publicWords == nil {
		c.publicWords = flow.NewPublicWords(c.xr, wire.Read(c.req.GetInput()))
	}
	return c.publicWords.Contain(word)
}

// redactPathError applies redactPath to the path in an error from expanding or writing a patch's target.
func (c *call) redactPathError(target *patchTarget, p *patch, err error) error {
	if missing, ok := errors.AsType[*fieldpath.MissingError](err); ok {
		return &fieldpath.MissingError{Path: c.redactPath(target, p, missing.Path)}
	}
	if wrong, ok := errors.AsType[*fieldpath.TypeError](err); ok {
		return &fieldpath.TypeError{Path: c.redactPath(target, p, wrong.Path), Problem: wrong.Problem}
	}
	return err
}
