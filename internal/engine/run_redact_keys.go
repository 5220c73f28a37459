package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/base/flow"
	"github.com/function-versioned/function-versioned/internal/engine/naming"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// This file decides whether a message may show the key of a loop's item, which is also a part of its resource's name and key.

const (
	sensitive = "(sensitive)"
	// A key that is shorter than this, such as a zone's letter, is shown wherever it came from, unless it is known to be a secret.
	shortestSecret = 4
)

// MaskKey returns the key of a composed resource as a message may show it. The request has the input that composes the resource.
// Call it only once something has gone wrong, because it searches the request for secrets.
func (f *Function) MaskKey(ctx context.Context, req *fnv1.RunFunctionRequest, key string) string {
	p, err := f.program(ctx, wire.Read(req.GetInput()))
	if err != nil || p.invalid != nil {
		p = &program{rules: &f.rules}
	}
	return p.newCall(ctx, req, nil).maskKey(key, key)
}

func (c *call) mayShowKey(t *template, key string) bool {
	sources := t.keySources()
	if len(key) < shortestSecret {
		return c.secrets().Touching(sources...) == flow.Nothing && !c.holdsSecret(key)
	}
	// The commands could not recognise what an expression made of a field that is a later step's secret.
	mayBeDisguised := t.loop.expression != nil && slices.ContainsFunc(sources, isInXRSpec)
	return c.mayShow(sources...) && (!mayBeDisguised || c.isInSpec(key)) && !c.holdsSecret(key)
}

// mayShowForeignKey is mayShowKey for a loop of another step or of an earlier input, whose source is not known.
func (c *call) mayShowForeignKey(key string) bool {
	return (len(key) < shortestSecret || c.isInSpec(key) || c.isPublicWord(key)) && !c.holdsSecret(key)
}

// maskKey masks what may be secret in text, which is one of the names of the resource with a key.
func (c *call) maskKey(text, key string) string {
	if c.isPublicWord(text) {
		return text
	}
	resource := c.resourceWithKey(key)
	var loop *template
	for _, t := range c.templates {
		if t.loop != nil && naming.IsItemName(t.Name, text) && (loop == nil || len(t.Name) > len(loop.Name)) {
			loop = t
		}
	}
	if marked := resource.Annotation(annotation.Loop); marked != "" && (loop == nil || loop.Name != marked) {
		return c.maskMarkedItem(text, key, marked)
	}
	switch {
	case loop != nil && !c.mayShowKey(loop, text[len(loop.Name)+1:]):
		return naming.ItemName(loop.Name, sensitive)
	case loop == nil && c.holdsSecret(text):
		return sensitive
	}
	return text
}

// maskMarkedItem is maskKey for a resource that says which loop it is an item of. It may have been renamed.
func (c *call) maskMarkedItem(text, key, loop string) string {
	name := c.resourceWithKey(key).Annotation(annotation.Template)
	if name == "" {
		name = key
	}
	itemKey := strings.TrimPrefix(name, naming.ItemName(loop, ""))
	mayShow := c.mayShowForeignKey(itemKey)
	if i := slices.IndexFunc(c.templates, func(t *template) bool { return t.loop != nil && t.Name == loop }); i >= 0 {
		mayShow = c.mayShowKey(c.templates[i], itemKey)
	}
	if prefix, hasKey := strings.CutSuffix(text, itemKey); hasKey && !mayShow {
		return prefix + sensitive
	}
	return text
}

func (c *call) resourceWithKey(key string) wire.Value {
	if r := c.req.GetObserved().GetResources()[key]; r != nil {
		return wire.Read(r.GetResource())
	}
	return wire.Read(c.req.GetDesired().GetResources()[key].GetResource())
}

// maskKeysIn masks the keys and names of the request's resources, wherever a Fatal result quotes them.
func (c *call) maskKeysIn(err error) error {
	message := err.Error()
	for _, state := range []*fnv1.State{c.req.GetObserved(), c.req.GetDesired()} {
		for _, key := range slices.Sorted(maps.Keys(state.GetResources())) {
			for _, text := range []string{key, c.resourceWithKey(key).Annotation(annotation.Template)} {
				if quoted := strconv.Quote(text); text != "" && strings.Contains(message, quoted) {
					message = strings.ReplaceAll(message, quoted, strconv.Quote(c.maskKey(text, key)))
				}
			}
		}
	}
	return errors.New(message)
}

func (c *call) isPublicItemKey(target *patchTarget, key string) bool {
	return target.item != nil && target.item.key == key && c.mayShowKey(target.template, key)
}

// itemLabel names a loop's item in a message.
func (c *call) itemLabel(t *template, i *item) string {
	if c.mayShowKey(t, i.key) {
		return strconv.Quote(i.key)
	}
	return "number " + strconv.Itoa(i.rank+1) + " by key"
}

// withoutItemKey withholds an error whose names or paths show a key that may be a secret.
func (c *call) withoutItemKey(t *template, i *item, err error) error {
	quoted := strconv.Quote(i.key)
	showsKey := strings.Contains(err.Error(), i.key) || strings.Contains(err.Error(), quoted[1:len(quoted)-1])
	if showsKey && !c.mayShowKey(t, i.key) {
		return withheldError{err}
	}
	return err
}
