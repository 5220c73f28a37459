package expression

import (
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
)

// A ReadinessRead is a place where an expression reads whether the XR or a composed resource is ready.
type ReadinessRead struct {
	Place string
	// UnlessExists names the resources whose mere existence makes the read irrelevant, as app does in
	// has(observed.resources.app) || observed.resources.db.ready == 'READY_TRUE'. A name that is computed is empty.
	UnlessExists []string
}

// ReadinessReads returns the reads of the field ready under observed and desired, and of a Ready condition.
func (p *Program) ReadinessReads() []ReadinessRead { return p.readinessReads }

func findReadinessReads(tree *ast.AST, fields []fieldpath.Path) []ReadinessRead {
	namesReady := false
	var candidates []ast.NavigableExpr
	for _, node := range ast.MatchDescendants(ast.NavigateAST(tree), ast.AllMatcher()) {
		namesReady = namesReady || node.AsLiteral() == types.String("Ready")
		if name := selectedName(node); name == "ready" || name == "conditions" {
			candidates = append(candidates, node)
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	paths := outline(tree).paths
	var reads []ReadinessRead
	for _, node := range candidates {
		path, isKnown := paths[node.ID()]
		reading := namesReady && len(path) > 2 && path[len(path)-2].Key == "status"
		if selectedName(node) == "ready" {
			// A resource that has passed through a list or a function cannot be followed.
			reading = isKnown && isWholeResource(path[:len(path)-1]) || !isKnown && slices.ContainsFunc(fields, hasWholeResources)
		}
		if reading {
			reads = append(reads, ReadinessRead{Place: placeOf(tree, node.ID()), UnlessExists: existenceTestsBeside(node)})
		}
	}
	return reads
}

// selectedName returns the constant key whose value a node selects, or "".
func selectedName(node ast.Expr) string {
	if node.Kind() == ast.SelectKind && !node.AsSelect().IsTestOnly() {
		return node.AsSelect().FieldName()
	}
	if call := node.AsCall(); slices.Contains([]string{operators.Index, operators.OptIndex, operators.OptSelect}, call.FunctionName()) {
		return segmentOf(call.Args()[1]).Key
	}
	return ""
}

func isState(p fieldpath.Path) bool { return p[0].Key == Observed || p[0].Key == Desired }

func isWholeResource(p fieldpath.Path) bool {
	return isState(p) && (len(p) == 2 && p[1].Key == "composite" || len(p) == 3 && p[1].Key == "resources")
}

func hasWholeResources(p fieldpath.Path) bool { return isState(p) && len(p) <= 2 || isWholeResource(p) }

// existenceTestsBeside returns the resources that are tested for by another operand of each || above a node.
func existenceTestsBeside(node ast.NavigableExpr) []string {
	var names []string
	for parent, ok := node.Parent(); ok; parent, ok = parent.Parent() {
		if parent.AsCall().FunctionName() == operators.LogicalOr {
			names = append(names, existenceTests(parent)...)
		}
	}
	return names
}

func existenceTests(node ast.Expr) []string {
	isResources := func(e ast.Expr) bool {
		return e.AsSelect().FieldName() == "resources" && e.AsSelect().Operand().AsIdent() == Observed
	}
	switch call := node.AsCall(); {
	case node.AsSelect().IsTestOnly() && isResources(node.AsSelect().Operand()):
		return []string{node.AsSelect().FieldName()}
	case call.FunctionName() == operators.In && isResources(call.Args()[1]):
		return []string{segmentOf(call.Args()[0]).Key}
	case call.FunctionName() == "hasValue" && len(call.Target().AsCall().Args()) == 2 && isResources(call.Target().AsCall().Args()[0]):
		return []string{selectedName(call.Target())}
	case call.FunctionName() == operators.LogicalOr:
		return append(existenceTests(call.Args()[0]), existenceTests(call.Args()[1])...)
	}
	return nil
}
