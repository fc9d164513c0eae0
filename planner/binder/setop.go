package binder

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

var setOpKinds = map[pg.SetOperation]query.SetOpKind{
	pg.SetOperation_SETOP_UNION:     query.Union,
	pg.SetOperation_SETOP_INTERSECT: query.Intersect,
	pg.SetOperation_SETOP_EXCEPT:    query.Except,
}

func (b *binder) setOperation(sel *selection, stmt *pg.SelectStmt) error {
	if err := refuseLockedOperand(stmt); err != nil {
		return err
	}
	op := &query.SetOp{Kind: setOpKinds[stmt.Op], All: stmt.All}
	left, err := b.selection(stmt.Larg)
	if err == nil {
		err = b.startRecursion(stmt, left)
	}
	if err != nil {
		return err
	}
	right, err := b.selection(stmt.Rarg)
	if err != nil {
		return err
	}
	if len(left.Outputs()) != len(right.Outputs()) {
		err := pgerr.New(pgerr.SyntaxError, "each %s query must have the same number of columns", op.Kind)
		if len(right.places) > 0 {
			return err.At(right.places[0])
		}
		return err
	}
	var places []int32
	for i, output := range left.Outputs() {
		common, err := b.coerce.Common(op.Kind.String(), left.target(i), right.target(i))
		if err != nil {
			return err
		}
		if !common.Typ.Ordered() && (op.Kind != query.Union || !op.All) {
			return errNoEquality(common.Typ, left.places[i])
		}
		from := origin{record: b.origins[output.ID].record}
		if from.collation, err = b.setOpCollation(op, common.Typ, left.target(i), right.target(i)); err != nil {
			return err
		}
		op.Columns, places = append(op.Columns, b.newColumn(common, output.Name, "", from).ID), append(places, left.places[i])
	}
	if op.Left, err = b.conform(left, op); err != nil {
		return err
	}
	if op.Right, err = b.conform(right, op); err != nil {
		return err
	}
	if err := b.bareQuery(sel, op, b.newItem("", op.Columns), stmt.SortClause); err != nil {
		return err
	}
	if hidden := len(op.Columns); len(sel.Targets) > hidden {
		return pgerr.New(pgerr.FeatureNotSupported, "invalid UNION/INTERSECT/EXCEPT ORDER BY clause").
			WithDetail("Only result column names can be used, not expressions or functions.").
			WithHint("Add the expression/function to every SELECT, or move the UNION into a FROM clause.").At(sel.places[hidden])
	}
	sel.places, b.scope.visible = places, nil
	return nil
}

// bareQuery makes sel select all of its only FROM item.
func (b *binder) bareQuery(sel *selection, from query.FromItem, item *rangeItem, orderBy []*pg.Node) error {
	sel.From, sel.Bare = []query.FromItem{from}, true
	b.scope.show(item)
	if err := b.addColumns(sel, item.columns, nowhere); err != nil {
		return err
	}
	return b.orderBy(sel, orderBy)
}

// conform gives the outputs of one side of a set operation the operation's types.
func (b *binder) conform(side *selection, op *query.SetOp) (*query.Select, error) {
	// A cast could change what the side's own DISTINCT or ORDER BY does, so it then goes in a query above.
	castable := !side.Bare && !side.Distinct && side.DistinctOn == nil && side.OrderBy == nil
	for _, literals := range []bool{true, false} {
		for i, id := range op.Columns {
			common, t := b.columns[id].Typed, side.target(i).Type()
			if t == common.Typ || literals != (t == types.Unknown) {
				continue
			}
			if !literals && !castable {
				side, castable = b.wrap(side), true
				side.Conforms = true
			}
			e, err := b.coerce.ToCommon(op.Kind.String(), side.target(i), common)
			if err != nil {
				return nil, err
			}
			if !literals {
				side.Targets[i].Unconverted = side.Targets[i].Expr
			}
			b.retarget(side, i, e)
		}
	}
	return side.Select, nil
}

// wrap returns SELECT * FROM (inner), as a query below the current scope.
func (b *binder) wrap(inner *selection) *selection {
	defer b.enter(b.nestedScope())()
	outer := &selection{Select: &query.Select{From: []query.FromItem{&query.Derived{Query: inner.Select}}}, places: inner.places}
	for _, output := range inner.Outputs() {
		outer.Targets = append(outer.Targets, b.newTarget(output.Name, b.column(output.ID)))
	}
	return outer
}

func outputIDs(sel *query.Select) []expr.ColumnID {
	outputs := sel.Outputs()
	ids := make([]expr.ColumnID, len(outputs))
	for i, output := range outputs {
		ids[i] = output.ID
	}
	return ids
}
