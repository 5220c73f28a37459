package engine

import (
	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/base/value"
)

// largeValue is the size from which one copy of a value can matter to the whole process.
const largeValue = 64 << 10

// spendOnCopy counts a copy of v, whose value.Size is given, before it is made.
func (c *call) spendOnCopy(v any, size int) error {
	if err := c.budget.Spend(size); err != nil {
		return err
	}
	return c.reserveCopy(v, size)
}

func (c *call) reserveCopy(v any, size int) error {
	if size < largeValue {
		return nil
	}
	return c.budget.Meter.Reserve(value.CopyBytes(v))
}

// spendOnItem counts the text that is made from an item's key: its name, and the longest path or name that holds $(key).
func (c *call) spendOnItem(t *template, key string) error {
	const unitBytes = 256
	bound := len(key) * c.mostKeyUses
	if bound > limit.Bytes {
		return limit.ErrBytes
	}
	return c.budget.Use(unitBytes + len(t.Name) + len(key) + bound)
}
