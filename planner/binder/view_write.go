package binder

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/storage"
)

// A writtenView is an automatically updatable view on the way from a statement to the relation that
// it changes. The statement names the view's columns, which are expressions over those of that relation.
type writtenView struct {
	*catalog.Relation
	*query.Updatable
	stored *pg.SelectStmt
	need   *query.Need
	below  *writtenView // nil if Base is what is changed
}

// writeWords has what messages call each command.
var writeWords = map[catalog.TriggerEvent]struct{ verb, gerund string }{
	catalog.OnInsert: {"insert into", "inserting into"},
	catalog.OnUpdate: {"update", "updating"},
	catalog.OnDelete: {"delete from", "deleting from"},
}

func isWrittenThrough(rel *catalog.Relation, event catalog.TriggerEvent) bool {
	return rel.Kind == catalog.KindView && !rel.HasInsteadOf(event)
}

// openWrittenView locks the relations beneath a view for writing, and checks that each view among them is updatable.
func (b *binder) openWrittenView(rel *catalog.Relation, event catalog.TriggerEvent) (top *writtenView, err error) {
	defer b.needless()()
	var views []*writtenView
	for below := rel; isWrittenThrough(below, event) && !slices.ContainsFunc(views, func(v *writtenView) bool { return v.OID == below.OID }); {
		node, err := b.stored.get(below.Query, parseQuery)
		if err != nil {
			return nil, err
		}
		stored := node.GetSelectStmt()
		views, b.views = append(views, &writtenView{Relation: below, stored: stored}), append(b.views, below)
		if len(stored.FromClause) != 1 || stored.FromClause[0].GetRangeVar() == nil || stored.WithClause != nil {
			break
		}
		if below, err = b.relation(stored.FromClause[0].GetRangeVar(), storage.RowExclusive); err != nil {
			return nil, unplaced(err)
		}
	}
	body, err := b.viewBody(rel, false)
	if err != nil {
		return nil, unplaced(err)
	}
	for i, view := range views {
		var reason string
		if view.Updatable, reason = query.AsUpdatable(body, b.columns, event != catalog.OnDelete); reason != "" {
			words := writeWords[event]
			return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot %s view "%s"`, words.verb, view.Name).WithDetail("%s", reason).
				WithHint("To enable %s the view, provide an INSTEAD OF %[2]s trigger or an unconditional ON %[2]s DO INSTEAD rule.", words.gerund, event)
		}
		if body = view.Updatable.Query; i > 0 {
			views[i-1].below = view
		}
	}
	return views[0], nil
}

// lowest returns the view that reads the relation which is changed.
func (v *writtenView) lowest() *writtenView {
	for v.below != nil {
		v = v.below
	}
	return v
}

func (v *writtenView) source() *pg.RangeVar { return v.stored.FromClause[0].GetRangeVar() }

// inView binds part of a view's query, given the item that stands for what the view reads.
func (b *binder) inView(v *writtenView, source *rangeItem, c clause, node *pg.Node) (expr.Expr, error) {
	shown := *source
	shown.name = aliasOr(v.source().Alias, v.source().Relname)
	defer swap(&b.copying, true)()
	defer swap(&b.reader, v.Relation)()
	defer b.enter(b.isolatedScope())()
	b.scope.show(&shown)
	bound, err := b.exprIn(c, node)
	return bound.Expr, unplaced(err)
}

// throughViews returns the item that a view makes of a row of the changed relation. It shows visit, unless that is
// nil, each view on the way up with the item that it reads.
func (b *binder) throughViews(v *writtenView, row *rangeItem, visit func(*writtenView, *rangeItem) error) (_ *rangeItem, err error) {
	if v.below != nil {
		if row, err = b.throughViews(v.below, row, visit); err != nil {
			return nil, err
		}
	}
	if visit != nil {
		if err := visit(v, row); err != nil {
			return nil, err
		}
	}
	item := &rangeItem{relation: v.Relation, computed: true}
	for i, target := range v.stored.TargetList {
		bind := func() (expr.Expr, error) { return b.inView(v, row, inSelect, target.GetResTarget().Val) }
		e, err := bind()
		if err != nil {
			return nil, err
		}
		if _, plain := e.(*expr.Column); !plain {
			b.bindAgain[e] = bind
		}
		b.viewColumns[e] = guard{v.need, int16(i + 1)}
		item.columns = append(item.columns, rangeColumn{v.Relation.Columns[i].Name, e})
	}
	return item, nil
}

// copyOf returns a computed column of a written view bound afresh, since a subquery may appear only once.
// That can fail only on the statement's limits, which its next node meets too.
func (b *binder) copyOf(e expr.Expr) expr.Expr {
	if bind := b.bindAgain[e]; bind != nil {
		if fresh, err := bind(); err == nil {
			return fresh
		}
	}
	return e
}

// writeThrough gives a destination the conditions of the views above it, and returns the item of the topmost.
func (b *binder) writeThrough(top *writtenView, dest *query.Destination, row *rangeItem, event catalog.TriggerEvent) (*rangeItem, error) {
	checked, cascades := map[*writtenView]bool{}, false
	for v := top; v != nil && event != catalog.OnDelete; v = v.below {
		checked[v] = cascades || v.CheckOption() != catalog.NoCheckOption
		cascades = cascades || v.CheckOption() == catalog.CheckCascaded
	}
	b.scope.items = slices.DeleteFunc(b.scope.items, func(item *rangeItem) bool { return item == row })
	if b.bindAgain == nil {
		b.bindAgain, b.viewColumns = map[expr.Expr]func() (expr.Expr, error){}, map[expr.Expr]guard{}
	}
	item, err := b.throughViews(top, row, func(v *writtenView, source *rangeItem) (err error) {
		filter, where := query.ViewFilter{Barrier: v.IsBarrier()}, v.stored.WhereClause
		if where != nil && event != catalog.OnInsert {
			filter.Where, err = b.inView(v, source, inWhere, where)
		}
		if dest.Filters = append(dest.Filters, filter); err != nil || where == nil || !checked[v] {
			return err
		}
		condition, err := b.inView(v, source, inWhere, where)
		dest.ViewChecks = append(dest.ViewChecks, checkOption(v.Name, condition, dest.Relation, row))
		return err
	})
	if err == nil {
		b.scope.items = append(b.scope.items, item)
	}
	return item, err
}

// placeBelow returns the column of Base that a column of the view is.
func (v *writtenView) placeBelow(column int, event catalog.TriggerEvent) (int, error) {
	found := v.Updatable.Columns[column]
	if !found.IsUpdatable() {
		return 0, pgerr.New(pgerr.FeatureNotSupported, `cannot %s column "%s" of view "%s"`, writeWords[event].verb, v.Relation.Columns[column].Name, v.Name).
			WithDetail("%s", found.Reason)
	}
	return found.Place, nil
}

func errAssignedTwice(name string) error {
	return pgerr.New(pgerr.SyntaxError, `multiple assignments to same column "%s"`, name)
}

// setOf binds the SET of a statement that writes dest, perhaps through a view. In ON CONFLICT, event is still INSERT.
func (b *binder) setOf(dest *query.Destination, items []*pg.Node, event catalog.TriggerEvent) ([]query.Assignment, error) {
	top := b.scope.through
	if top == nil {
		set, err := b.assignments(dest.Table, items)
		b.noteSet(dest, set)
		return withGenerated(dest, set), err
	}
	shown := &query.Table{Relation: top.Relation}
	for _, column := range b.scope.written.columns {
		plain, ok := column.value.(*expr.Column)
		if !ok { // Its assignment is refused below.
			plain = b.newColumn(expr.TypeOf(column.value), column.name, "", origin{})
		}
		shown.Columns = append(shown.Columns, plain.ID)
	}
	set, err := b.assignments(shown, items)
	if err != nil {
		return nil, err
	}
	b.noteSet(dest, set)
	shared := set[0].Rows
	set[0].Rows = nil
	for v := top; v != nil; v = v.below {
		for i := range set {
			if set[i].Column, err = v.placeBelow(set[i].Column, event); err != nil {
				return nil, err
			}
		}
		slices.SortFunc(set, func(x, y query.Assignment) int { return cmp.Compare(x.Column, y.Column) })
		for i, assignment := range set {
			column := v.Base.Columns[assignment.Column]
			if i > 0 && set[i-1].Column == assignment.Column {
				return nil, errAssignedTwice(column.Name)
			}
			if err := checkUpdatable(column); err != nil {
				return nil, err
			}
		}
	}
	set[0].Rows = shared
	return withGenerated(dest, set), nil
}

// excludedThrough returns the proposed row as the written view shows it. It has no system columns yet.
func (b *binder) excludedThrough(top *writtenView, row *rangeItem, into *query.Destination) (*rangeItem, error) {
	row.rowType = into.Relation.RowType()
	for _, id := range into.SystemColumns() {
		row.system = append(row.system, rangeColumn{b.columns[id].Name, expr.NewNull(b.columns[id].Typed)})
	}
	item, err := b.throughViews(top, row, nil)
	if err != nil {
		return nil, err
	}
	item.name, item.aliased = row.name, true
	b.scope.items[slices.Index(b.scope.items, row)] = item
	return item, nil
}
