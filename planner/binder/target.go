package binder

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

const unnamedColumn = "?column?"

// selection is a query that is being bound. Its targets may still be of type unknown.
type selection struct {
	*query.Select
	places []int32 // where each target starts
	// keyTargets has the target, or -1, that each key of GROUP BY stands for. It is nil without grouping sets.
	keyTargets map[expr.ColumnID]int
}

func newSelection() *selection { return &selection{Select: &query.Select{}} }

// target returns a target as a value.
func (sel *selection) target(i int) value { return value{Expr: sel.Targets[i].Expr, At: sel.places[i]} }

func (b *binder) newTarget(name string, e expr.Expr) query.Target {
	from := origin{collation: b.readCollation(e).ofColumn()}
	if column, ok := e.(*expr.Column); ok {
		from.source = b.origins[column.ID].source
	}
	if e.Type() == types.Record {
		from.record = b.maker(e)
	}
	return query.Target{ID: b.newColumn(expr.TypeOf(e), name, "", from).ID, Name: name, Expr: e}
}

func errTooManyTargets() error {
	return pgerr.New(pgerr.TooManyColumns, "target lists can have at most %d entries", maxTargets)
}

func (b *binder) addTarget(sel *selection, name string, v value) error {
	if len(sel.Targets) == maxTargets {
		return errTooManyTargets()
	}
	sel.Targets, sel.places = append(sel.Targets, b.newTarget(name, v.Expr)), append(sel.places, v.At)
	return nil
}

func (b *binder) addColumns(sel *selection, columns []rangeColumn, at int32) error {
	for _, column := range columns {
		if err := b.addTarget(sel, column.name, value{Expr: column.value, At: at}); err != nil {
			return err
		}
	}
	return nil
}

// retarget gives a target another expression, which may be of another type.
func (b *binder) retarget(sel *selection, i int, e expr.Expr) {
	sel.Targets[i].Expr = e
	b.columns[sel.Targets[i].ID].Typed = expr.TypeOf(e)
	b.origins[sel.Targets[i].ID].collation = b.readCollation(e).ofColumn()
}

// settleTarget makes a target text if it has no type yet.
func (b *binder) settleTarget(sel *selection, i int) error {
	e, err := b.coerce.Known(sel.target(i))
	if err == nil {
		b.retarget(sel, i, e)
	}
	return err
}

func (b *binder) settleTargets(sel *selection) error {
	for i := range sel.Targets {
		if err := b.settleTarget(sel, i); err != nil {
			return err
		}
	}
	return nil
}

// targetList binds a select list or RETURNING.
func (b *binder) targetList(sel *selection, c clause, nodes []*pg.Node) error {
	defer swap(&b.scope.clause, c)()
	for _, node := range nodes {
		if err := b.targetItem(sel, node.GetResTarget()); err != nil {
			return err
		}
	}
	return nil
}

func (b *binder) targetItem(sel *selection, item *pg.ResTarget) error {
	if expands(item.Val) {
		columns, err := b.expand(item.Val)
		if err != nil {
			return err
		}
		return b.addColumns(sel, columns, locate(item.Val))
	}
	v, err := b.expr(item.Val)
	if err != nil {
		return err
	}
	name := item.Name
	if name == "" {
		name, _ = b.suggestName(item.Val)
	}
	return b.addTarget(sel, name, v)
}

// suggestName names the column of a bound expression. A firm name survives a cast or an ELSE around it.
func (b *binder) suggestName(node *pg.Node) (name string, firm bool) {
	switch n := node.GetNode().(type) {
	case *pg.Node_ColumnRef:
		return lastName(n.ColumnRef.Fields), true
	case *pg.Node_FuncCall:
		return lastName(n.FuncCall.Funcname), true
	case *pg.Node_GroupingFunc:
		return "grouping", true
	case *pg.Node_SqlvalueFunction:
		return valueKeyword(n.SqlvalueFunction), true
	case *pg.Node_AIndirection:
		if name = lastName(n.AIndirection.Indirection); name != "" {
			return name, true
		}
		return b.suggestName(n.AIndirection.Arg)
	case *pg.Node_RowExpr:
		return "row", true
	case *pg.Node_CollateClause:
		return b.suggestName(n.CollateClause.Arg)
	case *pg.Node_TypeCast:
		return b.firmNameOr(n.TypeCast.Arg, lastName(n.TypeCast.TypeName.Names))
	case *pg.Node_CaseExpr:
		return b.firmNameOr(n.CaseExpr.Defresult, "case")
	case *pg.Node_AArrayExpr:
		return "array", true
	case *pg.Node_CoalesceExpr:
		return "coalesce", true
	case *pg.Node_MinMaxExpr:
		if n.MinMaxExpr.Op == pg.MinMaxOp_IS_GREATEST {
			return "greatest", true
		}
		return "least", true
	case *pg.Node_AExpr:
		if n.AExpr.Kind == pg.A_Expr_Kind_AEXPR_NULLIF {
			return "nullif", true
		}
	case *pg.Node_SubLink:
		switch n.SubLink.SubLinkType {
		case pg.SubLinkType_EXISTS_SUBLINK:
			return "exists", true
		case pg.SubLinkType_ARRAY_SUBLINK:
			return "array", true
		case pg.SubLinkType_EXPR_SUBLINK:
			return b.subqueryNames[n.SubLink], true
		}
	}
	return unnamedColumn, false
}

func (b *binder) firmNameOr(node *pg.Node, fallback string) (name string, firm bool) {
	if name, firm = b.suggestName(node); firm {
		return name, true
	}
	return fallback, false
}

// lastName returns the last part of a dotted name that is not a star.
func lastName(parts []*pg.Node) (name string) {
	for _, part := range parts {
		if s := part.GetString_(); s != nil {
			name = s.Sval
		}
	}
	return name
}
