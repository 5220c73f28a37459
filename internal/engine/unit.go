package engine

import (
	"fmt"
	"strings"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A unit is what a list of patches runs for: a template, or one item of its
// loop. For the environment's patches and the Secret's, the template is nil.
type unit struct {
	*template

	item       *item // Nil outside a loop.
	name, key  string
	exists     bool
	observed   wire.Value
	doc        *document
	rehearsing bool
}

func (u *unit) bind(p fieldpath.Path) fieldpath.Path {
	if u.item == nil {
		return p
	}
	return p.Bind(u.item.key)
}

func (u *unit) bindText(text string) string {
	if u.item == nil {
		return text
	}
	return strings.ReplaceAll(text, fieldpath.KeyVariable, u.item.key)
}

// errorAt says where in the input, and for which item, something happened.
func (c *call) errorAt(u *unit, place fieldpath.Path, err error) error {
	switch {
	case u.template == nil:
		return fmt.Errorf("%s: %w", place, err)
	case u.item == nil:
		return fmt.Errorf("%s, %s: %w", u.owner, place, err)
	}
	return fmt.Errorf("%s, item %s, %s: %w", u.owner, c.itemLabel(u.template, u.item), place, c.withoutItemKey(u.template, u.item, err))
}

func (c *call) failure(u *unit, p *patch, err error) error {
	if p.setName != "" {
		err = fmt.Errorf("in %s: %w", setOwner(p.setName), err)
	}
	return c.errorAt(u, p.at, err)
}
