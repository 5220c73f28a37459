package expression

import (
	"maps"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
)

// Outline describes the expression for lint.
func (p *Program) Outline() inputcheck.Expression {
	checked, _ := p.compiler.check(p.source) // It has been compiled once already.
	tree := checked.NativeRep()
	o, root := outline(tree), tree.Expr()
	o.Literal, o.Type, o.UsesItem = literalOf(root), schemaType(tree.GetType(root.ID())), p.Uses(Item)
	return o.Expression
}

func outline(tree *ast.AST) *outliner {
	o := &outliner{tree: tree, paths: map[int64]fieldpath.Path{}}
	names := variables{}
	for _, name := range []string{Observed, Desired, Context, XR, Environment, Item} {
		names[name] = fieldpath.At(name)
	}
	if result := o.visit(tree.Expr(), names); !result.hasDefault {
		o.Field = result.path
	}
	return o
}

type outliner struct {
	inputcheck.Expression

	tree  *ast.AST
	paths map[int64]fieldpath.Path // The field that each node reads, if that is known.
}

// variables holds the field that each name stands for. It is nil for a name that stands for something else.
type variables map[string]fieldpath.Path

// An operand is what is known of a node's value.
type operand struct {
	path       fieldpath.Path // It is nil unless the value is a field.
	hasDefault bool           // The field is read with orValue.
	fallback   any            // The argument of orValue, if that is a literal.
}

func (o *outliner) visit(e ast.Expr, names variables) operand {
	switch e.Kind() {
	case ast.IdentKind:
		return operand{path: names[e.AsIdent()]}
	case ast.SelectKind:
		field := o.read(e, o.visit(e.AsSelect().Operand(), names), fieldpath.Segment{Key: e.AsSelect().FieldName()})
		if !e.AsSelect().IsTestOnly() {
			return field
		}
	case ast.CallKind:
		return o.visitCall(e, names)
	case ast.ComprehensionKind:
		o.visitMacro(e.AsComprehension(), names)
	default:
		for _, child := range ast.NavigateExpr(o.tree, e).Children() {
			o.visit(child, names)
		}
	}
	return operand{}
}

func (o *outliner) read(e ast.Expr, parent operand, segment fieldpath.Segment) operand {
	if parent.path == nil {
		return operand{}
	}
	path := parent.path.Below(segment)
	o.paths[e.ID()] = path
	o.Reads = append(o.Reads, inputcheck.Read{Path: path, Place: placeOf(o.tree, e.ID())})
	return operand{path: path}
}

// visitMacro also covers cel.bind, which keeps its value in the accumulator.
func (o *outliner) visitMacro(c ast.ComprehensionExpr, outer variables) {
	items, inner := o.visit(c.IterRange(), outer).path, maps.Clone(outer)
	inner[c.AccuVar()] = nil
	if bound := o.visit(c.AccuInit(), outer); !bound.hasDefault {
		inner[c.AccuVar()] = bound.path
	}
	o.visit(c.Result(), inner)
	inner[c.IterVar()], inner[c.IterVar2()] = nil, nil
	if items != nil && c.HasIterVar2() {
		inner[c.IterVar2()] = items.Field("*")
	} else if items != nil {
		inner[c.IterVar()] = items.Below(fieldpath.Segment{Wildcard: true})
	}
	o.visit(c.LoopStep(), inner)
}

func (o *outliner) visitCall(e ast.Expr, names variables) operand {
	call := e.AsCall()
	nodes := operandsOf(call)
	operands := make([]operand, len(nodes))
	for i, node := range nodes {
		operands[i] = o.visit(node, names)
	}
	switch call.FunctionName() {
	case operators.Index, operators.OptIndex, operators.OptSelect:
		if key, ok := nodes[1].AsLiteral().(types.String); ok {
			return o.read(e, operands[0], fieldpath.Segment{Key: string(key)})
		}
		return o.read(e, operands[0], fieldpath.Segment{Key: "*"})
	case "dyn", "value":
		return operands[0]
	case "orValue":
		return operand{path: operands[0].path, hasDefault: true, fallback: literalOf(nodes[1])}
	case operators.Equals, operators.NotEquals:
		o.compare(e, operands[0], literalOf(nodes[1]))
		o.compare(e, operands[1], literalOf(nodes[0]))
	case operators.In:
		for _, item := range nodes[1].AsList().Elements() {
			o.compare(e, operands[0], literalOf(item))
		}
	}
	return operand{}
}

func (o *outliner) compare(comparison ast.Expr, field operand, literal any) {
	mayEqualDefault := field.hasDefault && (field.fallback == nil || field.fallback == literal)
	if field.path != nil && literal != nil && !mayEqualDefault {
		read := inputcheck.Read{Path: field.path, Place: placeOf(o.tree, comparison.ID())}
		o.Comparisons = append(o.Comparisons, inputcheck.Comparison{Read: read, Literal: literal})
	}
}

// literalOf returns the JSON value of a string, number or boolean literal, and otherwise nil.
func literalOf(e ast.Expr) any {
	switch v := e.AsLiteral().(type) {
	case types.String, types.Bool, types.Double:
		return v.Value()
	case types.Int:
		return float64(v)
	}
	return nil
}

func schemaType(t *types.Type) string {
	return map[types.Kind]string{
		types.StringKind: "string", types.BoolKind: "boolean", types.IntKind: "integer", types.DoubleKind: "number",
		types.ListKind: "array", types.MapKind: "object",
	}[t.Kind()]
}
