package engine

import (
	"cmp"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
)

// detailType returns the stated type, or the one that mode: Resources assumed.
func detailType(in *v1beta1.ConnectionDetail) string {
	switch {
	case in.Type != "":
		return in.Type
	case in.Value != nil:
		return fromValue
	case in.FromConnectionSecretKey == nil && in.FromFieldPath != nil:
		return fromFieldPath
	}
	return fromSecretKey
}

func (c *compiler) compileDetail(in *v1beta1.ConnectionDetail, at fieldpath.Path) detail {
	d := detail{at: at, name: in.Name, kind: detailType(in)}
	need := func(text *string, name string) string {
		if text == nil {
			c.AlwaysRejectf(at, "%s is required for this type", name)
		}
		return textOf(text)
	}
	switch d.kind {
	case fromValue:
		d.value = need(in.Value, "value")
	case fromSecretKey:
		d.secretKey = need(in.FromConnectionSecretKey, "fromConnectionSecretKey")
		d.name = cmp.Or(d.name, d.secretKey)
	case fromFieldPath:
		d.path = c.path(need(in.FromFieldPath, "fromFieldPath"), at, "fromFieldPath", fieldpath.Parse)
	default:
		c.AlwaysRejectf(at.Field("type"), "%s", problem.Unknown("connection detail type", d.kind, fromSecretKey, fromFieldPath, fromValue))
	}
	c.noteKeyUses(d.name)
	c.noteKeyUses(d.secretKey)
	if d.name == "" {
		c.AlwaysRejectf(at, "name is required")
	}
	if len(in.Transforms) > 0 && c.requireFeature(DetailTransforms, at.Field("transforms"), "a connection detail with transforms") {
		d.transforms = c.transforms.Compile(in.Transforms, at.Field("transforms"))
	}
	return d
}
