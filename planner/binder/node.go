package binder

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
)

// nowhere is the location of what has no place in the text.
const nowhere int32 = -1

func leftmost(a, b int32) int32 {
	if a < 0 || b < 0 {
		return max(a, b)
	}
	return min(a, b)
}

// locate returns where an expression starts.
func locate(node *pg.Node) int32 {
	at := nowhere
	for node != nil {
		var own int32
		own, node = locateToken(node)
		at = leftmost(at, own)
	}
	return at
}

// locateToken returns the location of a node's own token, and the operand that may precede it.
func locateToken(node *pg.Node) (at int32, operand *pg.Node) {
	switch n := node.Node.(type) {
	case *pg.Node_AConst:
		return n.AConst.Location, nil
	case *pg.Node_ColumnRef:
		return n.ColumnRef.Location, nil
	case *pg.Node_ParamRef:
		return n.ParamRef.Location, nil
	case *pg.Node_AExpr:
		return n.AExpr.Location, n.AExpr.Lexpr
	case *pg.Node_BoolExpr:
		return n.BoolExpr.Location, n.BoolExpr.Args[0]
	case *pg.Node_NullTest:
		return n.NullTest.Location, n.NullTest.Arg
	case *pg.Node_BooleanTest:
		return n.BooleanTest.Location, n.BooleanTest.Arg
	case *pg.Node_TypeCast:
		return leftmost(n.TypeCast.Location, n.TypeCast.TypeName.Location), n.TypeCast.Arg
	case *pg.Node_CollateClause:
		return nowhere, n.CollateClause.Arg
	case *pg.Node_AIndirection:
		return nowhere, n.AIndirection.Arg
	case *pg.Node_SubLink:
		return n.SubLink.Location, n.SubLink.Testexpr
	case *pg.Node_FuncCall:
		return n.FuncCall.Location, nil
	case *pg.Node_GroupingFunc:
		return n.GroupingFunc.Location, nil
	case *pg.Node_CaseExpr:
		return n.CaseExpr.Location, nil
	case *pg.Node_CoalesceExpr:
		return n.CoalesceExpr.Location, nil
	case *pg.Node_MinMaxExpr:
		return n.MinMaxExpr.Location, nil
	case *pg.Node_AArrayExpr:
		return n.AArrayExpr.Location, nil
	case *pg.Node_RowExpr:
		return n.RowExpr.Location, nil
	case *pg.Node_SqlvalueFunction:
		return n.SqlvalueFunction.Location, nil
	case *pg.Node_SetToDefault:
		return n.SetToDefault.Location, nil
	}
	return nowhere, nil
}

// unsupportedNode refuses a kind of node that the binder does not know.
func unsupportedNode(node *pg.Node) error {
	kind := strings.TrimPrefix(fmt.Sprintf("%T", node.GetNode()), "*pg_query.Node_")
	switch {
	case kind == "RangeTableFunc" || strings.HasPrefix(kind, "Xml"):
		return pgerr.Unsupported("XML")
	case strings.HasPrefix(kind, "Json"):
		return pgerr.Unsupported("SQL/JSON")
	}
	return pgerr.Unsupported("%s", kind)
}

// identifiers returns the parts of a dotted name, or a list of names. A star is "*".
func identifiers(nodes []*pg.Node) []string {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		if names[i] = node.GetString_().GetSval(); node.GetAStar() != nil {
			names[i] = "*"
		}
	}
	return names
}

// bareName returns the name that an expression consists of, or "".
func bareName(node *pg.Node) string {
	if fields := node.GetColumnRef().GetFields(); len(fields) == 1 {
		return fields[0].GetString_().GetSval()
	}
	return ""
}

func isNull(e expr.Expr) bool {
	constant, ok := e.(*expr.Const)
	return ok && constant.Value.Null
}

// eachColumn visits the columns that an expression reads, in its subqueries too.
func eachColumn(e expr.Expr, visit func(*expr.Column)) {
	columnVisitor(visit).Exprs(e)
}

func columnVisitor(visit func(*expr.Column)) query.Visitor {
	return query.Visitor{VisitExpr: func(e expr.Expr) {
		if column, ok := e.(*expr.Column); ok {
			visit(column)
		}
	}}
}

// findColumn returns the first column of an expression whose origin matches, or nil.
func (b *binder) findColumn(e expr.Expr, match func(origin) bool) (found *expr.Column) {
	eachColumn(e, func(column *expr.Column) {
		if found == nil && match(b.origins[column.ID]) {
			found = column
		}
	})
	return found
}

// placeOf returns where a column was named.
func (b *binder) placeOf(column *expr.Column) int32 {
	if i := slices.IndexFunc(b.references, func(v value) bool { return v.Expr == column }); i >= 0 {
		return b.references[i].At
	}
	return nowhere
}

// allOf and anyOf join conditions, of which there is at least one.
func allOf(conditions ...expr.Expr) expr.Expr {
	if len(conditions) == 1 {
		return conditions[0]
	}
	return &expr.And{Args: conditions}
}

func anyOf(conditions ...expr.Expr) expr.Expr {
	if len(conditions) == 1 {
		return conditions[0]
	}
	return &expr.Or{Args: conditions}
}

// mapEach applies a function that may fail to each element of a list.
func mapEach[A, B any](list []A, f func(A) (B, error)) (results []B, err error) {
	if len(list) == 0 {
		return nil, nil
	}
	results = make([]B, len(list))
	for i, element := range list {
		if results[i], err = f(element); err != nil {
			return nil, err
		}
	}
	return results, nil
}
