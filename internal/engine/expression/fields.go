package expression

import (
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
)

// Fields returns the fields whose values the expression may read. Each path starts with a variable's name, and has a wildcard where a
// key is computed: environment.zones[xr.spec.region].id reads environment.zones[*].id and xr.spec.region. A nil Program reads none.
func (p *Program) Fields() []fieldpath.Path {
	if p == nil {
		return nil
	}
	return p.fields
}

func fieldsRead(tree *ast.AST) []fieldpath.Path {
	var fields []fieldpath.Path
	for _, ident := range ast.MatchDescendants(ast.NavigateAST(tree), ast.KindMatcher(ast.IdentKind)) {
		name := ident.AsIdent()
		if name[0] == '.' { // CEL's way to reach a variable that a comprehension has shadowed.
			name = name[1:]
		} else if isBound(ident) {
			continue
		}
		if path := fieldFrom(ident, fieldpath.At(name)); path != nil {
			fields = append(fields, slices.Clip(path))
		}
	}
	return fields
}

// fieldFrom follows the selections and indexes that are applied to node, whose own path is given. It returns nil if the expression
// only asks whether the field is there, or only lists the composed resources.
func fieldFrom(node ast.NavigableExpr, path fieldpath.Path) fieldpath.Path {
	parent, ok := node.Parent()
	if !ok {
		return path
	}
	isResources := len(path) == 2 && (path[0].Key == Observed || path[0].Key == Desired) && path[1].Key == "resources"
	switch parent.Kind() {
	case ast.SelectKind:
		if parent.AsSelect().IsTestOnly() {
			return nil
		}
		return fieldFrom(parent, append(path, fieldpath.Segment{Key: parent.AsSelect().FieldName()}))
	case ast.ComprehensionKind:
		if isResources && parent.AsComprehension().IterRange().ID() == node.ID() && !parent.AsComprehension().HasIterVar2() {
			return nil
		}
	case ast.CallKind:
		switch call := parent.AsCall(); call.FunctionName() {
		case operators.Index, operators.OptIndex, operators.OptSelect:
			if call.Args()[0].ID() == node.ID() {
				return fieldFrom(parent, append(path, segmentOf(call.Args()[1])))
			}
		case operators.In, overloads.Size:
			if isResources {
				return nil
			}
		}
	default:
	}
	return path
}

func segmentOf(index ast.Expr) fieldpath.Segment {
	if key, ok := index.AsLiteral().(types.String); ok {
		return fieldpath.Segment{Key: string(key)}
	}
	return fieldpath.Segment{Wildcard: true}
}
