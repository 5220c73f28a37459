package engine

import (
	"fmt"
	"strings"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A patchTarget is what a list of patches is applied to: a template's resource, or one
// item of its loop. For the environment's patches and the Secret's, template is nil.
type patchTarget struct {
	*template

	item      *item // Nil outside a loop.
	name, key string
	exists    bool
	observed  wire.Value
	doc       *document
	heldBack  bool
	inDryRun  bool
}

// bind replaces $(key) in a path with the key of the loop's item.
func (target *patchTarget) bind(p fieldpath.Path) fieldpath.Path {
	if target.item == nil {
		return p
	}
	return p.Bind(target.item.key)
}

func (target *patchTarget) bindText(text string) string {
	if target.item == nil {
		return text
	}
	return strings.ReplaceAll(text, fieldpath.KeyVariable, target.item.key)
}

// errorAt adds to an error the template, the loop's item and the place in the input.
func (c *call) errorAt(target *patchTarget, place fieldpath.Path, err error) error {
	switch {
	case target.template == nil:
		return fmt.Errorf("%s: %w", place, err)
	case target.item == nil:
		return fmt.Errorf("%s, %s: %w", target.owner, place, err)
	}
	t, i := target.template, target.item
	return fmt.Errorf("%s, item %s, %s: %w", t.owner, c.itemLabel(t, i), place, c.withoutItemKey(t, i, err))
}

func (c *call) patchError(target *patchTarget, p *patch, err error) error {
	if p.setName != "" {
		err = fmt.Errorf("in %s: %w", setOwner(p.setName), err)
	}
	return c.errorAt(target, p.at, err)
}
