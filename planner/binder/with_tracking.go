package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// depthField is the first field of a breadth-first search's sequence column.
const depthField = "*DEPTH*"

// trackingClauses binds SEARCH and CYCLE, and makes the columns that they add.
func (b *binder) trackingClauses(r *recursion) (err error) {
	names, bound := r.cte.Names(), r.cte.Recursion
	if n := r.syntax.SearchClause; n != nil {
		bound.Search = &query.Search{BreadthFirst: n.SearchBreadthFirst, By: identifiers(n.SearchColList), Sequence: n.SearchSeqColumn}
		if err := checkTracked("search", bound.Search.By, names, n.Location); err != nil {
			return err
		}
		if slices.Contains(names, n.SearchSeqColumn) {
			return errNameUsed("search sequence", n.SearchSeqColumn, n.Location)
		}
		sequence, from := types.Record.Array, origin{}
		if n.SearchBreadthFirst {
			sequence, from.record = types.Record, r.ranked(bigint(0), b.columnsOf(outputIDs(r.cte.Query)))
		}
		r.added = append(r.added, b.newColumn(expr.Of(sequence), n.SearchSeqColumn, "", from).ID)
	}
	if n := r.syntax.CycleClause; n != nil {
		if err := checkCycle(n, names, r.syntax.SearchClause); err != nil {
			return err
		}
		err = b.cycleClause(r, n)
	}
	return err
}

func checkTracked(clause string, by, names []string, at int32) error {
	for i, name := range by {
		switch {
		case !slices.Contains(names, name):
			return pgerr.New(pgerr.SyntaxError, `%s column "%s" not in WITH query column list`, clause, name).At(at)
		case slices.Contains(by[:i], name):
			return pgerr.New(pgerr.DuplicateColumn, `%s column "%s" specified more than once`, clause, name).At(at)
		}
	}
	return nil
}

func errNameUsed(role, name string, at int32) error {
	return pgerr.New(pgerr.SyntaxError, `%s column name "%s" already used in WITH query column list`, role, name).At(at)
}

func checkCycle(n *pg.CTECycleClause, names []string, search *pg.CTESearchClause) error {
	same := func(first, second string, at int32) error {
		return pgerr.New(pgerr.SyntaxError, "%s column name and %s column name are the same", first, second).At(at)
	}
	switch err := checkTracked("cycle", identifiers(n.CycleColList), names, n.Location); {
	case err != nil:
		return err
	case slices.Contains(names, n.CycleMarkColumn):
		return errNameUsed("cycle mark", n.CycleMarkColumn, n.Location)
	case slices.Contains(names, n.CyclePathColumn):
		return errNameUsed("cycle path", n.CyclePathColumn, n.Location)
	case n.CycleMarkColumn == n.CyclePathColumn:
		return same("cycle mark", "cycle path", n.Location)
	case n.CycleMarkColumn == search.GetSearchSeqColumn():
		return same("search sequence", "cycle mark", search.Location)
	case n.CyclePathColumn == search.GetSearchSeqColumn():
		return same("search sequence", "cycle path", search.Location)
	}
	return nil
}

func (b *binder) cycleClause(r *recursion, n *pg.CTECycleClause) error {
	mark, values, err := b.unify("CYCLE", []*pg.Node{n.CycleMarkValue, n.CycleMarkDefault})
	if err != nil {
		return err
	}
	for _, e := range append(r.pick(identifiers(n.CycleColList), b.columnsOf(outputIDs(r.cte.Query))), values[0]) {
		if !e.Type().Ordered() {
			return errNoEquality(e.Type(), nowhere)
		}
	}
	r.cte.Recursion.Cycle = &query.Cycle{
		By: identifiers(n.CycleColList), Mark: n.CycleMarkColumn, Path: n.CyclePathColumn, Set: values[0], Default: values[1],
	}
	r.added = append(r.added,
		b.newColumn(mark, n.CycleMarkColumn, "", origin{}).ID, b.newColumn(expr.Of(types.Record.Array), n.CyclePathColumn, "", origin{}).ID)
	return nil
}

func bigint(n int64) expr.Expr {
	return &expr.Const{Typed: expr.Of(types.Int8), Value: types.IntValue(n)}
}

func (b *binder) columnsOf(ids []expr.ColumnID) []expr.Expr {
	columns := make([]expr.Expr, len(ids))
	for i, id := range ids {
		columns[i] = b.column(id)
	}
	return columns
}

// pick returns those of a row's values that a clause names.
func (r *recursion) pick(by []string, row []expr.Expr) (values []expr.Expr) {
	names := r.cte.Names()
	for _, name := range by {
		values = append(values, row[slices.Index(names, name)])
	}
	return values
}

// ranked is a row's place in a breadth-first search.
func (r *recursion) ranked(depth expr.Expr, row []expr.Expr) *expr.Row {
	by := r.cte.Recursion.Search.By
	return expr.AnonymousRow(append([]string{depthField}, by...), append([]expr.Expr{depth}, r.pick(by, row)...))
}

// step is a row as an element of a path.
func (r *recursion) step(by []string, row []expr.Expr) expr.Expr {
	return expr.AnonymousRow(by, r.pick(by, row))
}

func pathOf(step expr.Expr) expr.Expr {
	return &expr.Array{Typed: expr.Of(types.Record.Array), Elements: []expr.Expr{step}}
}

// track returns a union whose terms also compute the columns that SEARCH and CYCLE add.
func (b *binder) track(r *recursion, union *query.SetOp) (*query.SetOp, error) {
	switch stmt := r.syntax.Ctequery.GetSelectStmt(); {
	case stmt.Larg.Op != pg.SetOperation_SETOP_NONE:
		return nil, pgerr.New(pgerr.FeatureNotSupported, "with a SEARCH or CYCLE clause, the left side of the UNION must be a SELECT")
	case stmt.Rarg.Op != pg.SetOperation_SETOP_NONE:
		return nil, pgerr.New(pgerr.SyntaxError, "with a SEARCH or CYCLE clause, the right side of the UNION must be a SELECT")
	case r.refScope.parent.parent != b.scope:
		return nil, pgerr.New(pgerr.FeatureNotSupported,
			`with a SEARCH or CYCLE clause, the recursive reference to WITH query "%s" must be at the top level of its right-hand SELECT`, r.cte.Name)
	}
	right, err := b.nextTerm(r, union.Right)
	return &query.SetOp{All: union.All, Left: b.firstTerm(r, union.Left), Right: right, Columns: slices.Concat(union.Columns, r.added)}, err
}

// over returns a query that selects some values from the rows of another.
func (b *binder) over(term *query.Select, values []expr.Expr) *query.Select {
	return &query.Select{From: []query.FromItem{&query.Derived{Query: term}}, Targets: b.unnamedTargets(values)}
}

func (b *binder) unnamedTargets(values []expr.Expr) (targets []query.Target) {
	for _, e := range values {
		targets = append(targets, b.newTarget(unnamedColumn, e))
	}
	return targets
}

func (b *binder) firstTerm(r *recursion, term *query.Select) *query.Select {
	row := b.columnsOf(outputIDs(term))
	if search := r.cte.Recursion.Search; search != nil && search.BreadthFirst {
		row = append(row, r.ranked(bigint(0), row))
	} else if search != nil {
		row = append(row, pathOf(r.step(search.By, row)))
	}
	if cycle := r.cte.Recursion.Cycle; cycle != nil {
		row = append(row, cycle.Default, pathOf(r.step(cycle.By, row)))
	}
	return b.over(term, row)
}

func (b *binder) nextTerm(r *recursion, term *query.Select) (_ *query.Select, err error) {
	width := len(term.Outputs())
	if term, err = b.passOn(term, r.ref.Columns[width:]); err != nil {
		return nil, err
	}
	operate := func(operator string, left, right expr.Expr) (e expr.Expr) {
		if err == nil {
			e, err = b.coerce.Operate(symbol(operator, nowhere), value{Expr: left, At: nowhere}, value{Expr: right, At: nowhere})
		}
		return e
	}
	// Each added column starts as that of the row of the work table, and is replaced by its successor.
	row, condition := b.columnsOf(outputIDs(term)), expr.Expr(nil)
	if search := r.cte.Recursion.Search; search != nil && search.BreadthFirst {
		depth := expr.NewField(row[width], r.ranked(bigint(0), row).Shape.Fields, 0)
		if depth := operate("+", depth, bigint(1)); err == nil {
			row[width] = r.ranked(depth, row)
		}
	} else if search != nil {
		row[width] = operate("||", row[width], pathOf(r.step(search.By, row)))
	}
	if cycle := r.cte.Recursion.Cycle; cycle != nil {
		mark, path, step := &row[len(row)-2], &row[len(row)-1], r.step(cycle.By, row)
		condition = operate("<>", *mark, cycle.Set)
		seen := &expr.Quantified{Op: expr.Eq, Left: step, Array: *path}
		*mark = &expr.Case{Typed: expr.TypeOf(*mark), Whens: []expr.When{{Condition: seen, Result: cycle.Set}}, Else: cycle.Default}
		*path = operate("||", *path, pathOf(step))
	}
	if err != nil {
		return nil, err
	}
	sel := b.over(term, row)
	sel.Where = condition
	return sel, nil
}

// passOn returns a copy of a recursive term that also gives some columns of its work table.
func (b *binder) passOn(term *query.Select, ids []expr.ColumnID) (*query.Select, error) {
	sel := *term
	if wrapped, ok := sel.From[0].(*query.Derived); ok && len(sel.From) == 1 { // Such a query is only there to cast.
		inner, err := b.passOn(wrapped.Query, ids)
		if err != nil {
			return nil, err
		}
		sel.From, ids = []query.FromItem{&query.Derived{Query: inner}}, outputIDs(inner)[len(term.Outputs()):]
	}
	if sel.Grouped {
		return nil, pgerr.Unsupported("SEARCH or CYCLE over a recursive term that has GROUP BY or HAVING")
	}
	if sel.Distinct && sel.DistinctOn == nil {
		sel.Distinct, sel.DistinctOn = false, outputIDs(term)
	}
	outputs := term.Outputs()
	sel.Targets = slices.Concat(outputs, b.unnamedTargets(b.columnsOf(ids)), term.Targets[len(outputs):])
	return &sel, nil
}
