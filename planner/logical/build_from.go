package logical

import (
	"fmt"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
)

func (b *builder) from(items []query.FromItem, nullable bool) Node {
	if len(items) == 0 {
		return oneRow()
	}
	return b.crossJoin(b.fromItem(items[0], nullable), items[1:], nullable)
}

func (b *builder) crossJoin(n Node, items []query.FromItem, nullable bool) Node {
	for _, item := range items {
		n = &Join{Kind: query.InnerJoin, Left: n, Right: b.fromItem(item, nullable)}
	}
	return n
}

func (b *builder) rowSource(item query.FromItem, nullable bool) Node {
	switch item := item.(type) {
	case *query.Table:
		b.Tables = append(b.Tables, item)
		b.Restricted = b.Restricted || item.Relation.Computed
		if item.Relation.Unpopulated && b.err == nil {
			b.err = pgerr.New(pgerr.ObjectNotInPrerequisiteState, `materialized view "%s" has not been populated`, item.Relation.Name).
				WithHint("Use the REFRESH MATERIALIZED VIEW command.")
		}
		if item.Lock.Mode != 0 {
			b.unlocked = append(b.unlocked, item)
		}
		return b.secure(b.scan(item, item.Sample), item.Visible)
	case *query.Derived:
		return b.derived(item, nullable)
	case *query.CTERef:
		return b.cteRef(item, nullable)
	case *query.Function:
		return b.function(item, nullable)
	case *query.Values:
		rows := make([][]expr.Expr, len(item.Rows))
		for i, row := range item.Rows {
			rows[i] = b.exprs(row)
		}
		return &Values{Rows: rows, Columns: item.Columns}
	case *query.SetOp:
		return b.setOp(item)
	case *query.Join:
		return b.join(item, nullable)
	}
	panic(fmt.Sprintf("logical: unhandled %T", item))
}

func (b *builder) setOp(op *query.SetOp) Node {
	if op.Kind != query.Union {
		return &SetOp{Kind: op.Kind, All: op.All, Left: b.body(op.Left), Right: b.body(op.Right), Columns: op.Columns}
	}
	union := &Append{Columns: op.Columns, Inputs: b.unionArms(b.unionArms(nil, op.Left, op.All), op.Right, op.All)}
	if op.All {
		return union
	}
	return distinct(union, op.Columns)
}

// unionArms adds an arm of a union or, if that is a union which changes nothing more, its arms.
func (b *builder) unionArms(arms []Body, arm *query.Select, all bool) []Body {
	if op := plainSetOp(arm); op != nil && op.Kind == query.Union && (op.All || !all) {
		return b.unionArms(b.unionArms(arms, op.Left, all), op.Right, all)
	}
	return append(arms, b.body(arm))
}

func plainSetOp(s *query.Select) *query.SetOp {
	if !s.Bare || s.OrderBy != nil || s.Offset != nil || s.Limit != nil {
		return nil
	}
	op, ok := s.From[0].(*query.SetOp)
	if !ok || len(s.Targets) != len(op.Columns) {
		return nil
	}
	for i, target := range s.Targets {
		if column, ok := target.Expr.(*expr.Column); !ok || column.ID != op.Columns[i] {
			return nil
		}
	}
	return op
}

func (b *builder) join(j *query.Join, nullable bool) Node {
	n := &Join{Kind: j.Kind}
	n.Left = b.fromItem(j.Left, nullable || j.Kind == query.RightJoin || j.Kind == query.FullJoin)
	n.Right = b.fromItem(j.Right, nullable || j.Kind == query.LeftJoin || j.Kind == query.FullJoin)
	switch j.Kind {
	case query.InnerJoin:
		return b.where(n, j.On)
	case query.RightJoin:
		n.Kind, n.Left, n.Right = query.LeftJoin, n.Right, n.Left
	}
	if j.On != nil {
		n.On = Conjuncts(b.expr(j.On))
	}
	return n
}
