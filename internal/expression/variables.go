package expression

import "cel.dev/cel-go/common/ast"

// noteVariables finds the free identifiers. In list.map(item, item.id), item is
// not the loop's item.
func noteVariables(tree *ast.AST, into map[string]bool) {
	for _, ident := range ast.MatchDescendants(ast.NavigateAST(tree), ast.KindMatcher(ast.IdentKind)) {
		if !isBound(ident) {
			into[ident.AsIdent()] = true
		}
	}
}

func isBound(ident ast.NavigableExpr) bool {
	name := ident.AsIdent()
	for child := ident; ; {
		parent, ok := child.Parent()
		if !ok {
			return false
		}
		if parent.Kind() == ast.ComprehensionKind {
			c := parent.AsComprehension()
			outside := child.ID() == c.IterRange().ID() || child.ID() == c.AccuInit().ID()
			if !outside && (c.IterVar() == name || c.AccuVar() == name) {
				return true
			}
		}
		child = parent
	}
}
