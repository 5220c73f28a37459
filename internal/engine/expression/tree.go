package expression

import "cel.dev/cel-go/common/ast"

// loosenKeys wraps computed map keys in dyn(), which hides their types from the type
// checker. Otherwise each .map(x, {x: x}) would double the size of the type to infer.
func loosenKeys(tree *ast.AST) {
	factory, next := ast.NewExprFactory(), ast.MaxID(tree)
	for _, m := range ast.MatchDescendants(ast.NavigateAST(tree), ast.KindMatcher(ast.MapKind)) {
		for _, entry := range m.AsMap().Entries() {
			if key := entry.AsMapEntry().Key(); key.Kind() != ast.LiteralKind {
				next++
				inner := factory.NewUnspecifiedExpr(next)
				inner.SetKindCase(key)
				key.SetKindCase(factory.NewCall(key.ID(), "dyn", inner))
			}
		}
	}
}

func nodesInLoops(tree *ast.AST) map[int64]bool {
	nodes := map[int64]bool{}
	for _, c := range ast.MatchDescendants(ast.NavigateAST(tree), ast.KindMatcher(ast.ComprehensionKind)) {
		ast.PreOrderVisit(c.AsComprehension().LoopStep(), ast.NewExprVisitor(func(e ast.Expr) { nodes[e.ID()] = true }))
	}
	return nodes
}

// freeVariables returns the variables that an expression reads, except those that a
// comprehension defines. In list.map(item, item.id), item is not the item of a forEach.
func freeVariables(tree *ast.AST) map[string]bool {
	names := map[string]bool{}
	for _, ident := range ast.MatchDescendants(ast.NavigateAST(tree), ast.KindMatcher(ast.IdentKind)) {
		if !isBound(ident) {
			names[ident.AsIdent()] = true
		}
	}
	return names
}

func isBound(ident ast.NavigableExpr) bool { return definitionOf(ident) != nil }

// definitionOf returns the comprehension that defines a variable, or nil if none does.
func definitionOf(ident ast.NavigableExpr) ast.NavigableExpr {
	name := ident.AsIdent()
	for child := ident; ; {
		parent, ok := child.Parent()
		if !ok {
			return nil
		}
		if parent.Kind() == ast.ComprehensionKind {
			c := parent.AsComprehension()
			outside := child.ID() == c.IterRange().ID() || child.ID() == c.AccuInit().ID()
			if !outside && (c.IterVar() == name || c.IterVar2() == name || c.AccuVar() == name) {
				return parent
			}
		}
		child = parent
	}
}
