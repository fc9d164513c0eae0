package logical

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
)

// Build turns a statement into a tree. As in PostgreSQL, an error in a constant expression is
// raised now, whether or not a row would reach it. A custom tree may rest on env's parameters.
func Build(stmt *query.Statement, env *expr.Env, custom bool) (*Tree, error) {
	b := &builder{
		Tree:    &Tree{Columns: &Columns{Info: slices.Clip(stmt.Columns)}},
		folder:  folder{env: env, custom: custom},
		inlined: map[expr.ColumnID]expr.Expr{},
		ctes:    map[*query.CTE]*CTE{},

		wholeRows: wholeRowsOf(stmt.Columns),
	}
	switch command := stmt.Command.(type) {
	case *query.Select:
	case *query.Insert: // Which of two conflicting rows comes first would be left to chance.
		b.LeaderOnly, b.inserting = command.OnConflict != nil, !command.Fills
	default:
		b.LeaderOnly = true
	}
	for _, cte := range stmt.Writes {
		b.LeaderOnly = true
		b.write(cte)
	}
	b.command(stmt.Command)
	b.ForTheseParams = b.readParams
	return b.Tree, b.err
}

type builder struct {
	*Tree
	folder
	// inlined maps the targets of flattened subqueries to the expressions that replace them.
	inlined    map[expr.ColumnID]expr.Expr
	ctes       map[*query.CTE]*CTE
	iterations map[*query.CTE]expr.ColumnID // of the recursive ones
	wholeRows  []expr.ColumnID
	groupJoins int
	// arguments replace the Params of the function body that is being inlined.
	arguments []expr.Expr
	bodyNodes int
	inserting bool           // into a table that the statement may read
	unlocked  []*query.Table // marked by a locking clause, but under no Lock yet
}

// command sets the tree's Body and Modify.
func (b *builder) command(command query.Command) {
	switch command := command.(type) {
	case *query.Select:
		b.Body = b.body(command)
	case *query.Insert:
		b.insert(command)
	case *query.Update:
		b.update(command)
	case *query.Merge:
		b.merge(command)
	case *query.Delete:
		b.Root = b.rowsToChange(command.Table, command.Using, command.Where)
		b.modify(Delete, command.Table, nil, command.Returning)
	}
}

func (b *builder) insert(command *query.Insert) {
	source := b.query(command.Source, false)
	b.Root, b.Output = b.columnsFor(source, b.exprs(command.Row))
	if row, ok := b.Root.(*Extend); ok && slices.ContainsFunc(ItemExprs(row.Items), Volatile) {
		// A plain value that does not fit its column fails before a default draws from a sequence.
		plain, rest := partition(row.Items, func(item Item) bool {
			return !isConst(item.Expr) && ColumnsOf(item.Expr).Empty() && !Volatile(item.Expr)
		})
		row.Items = slices.Concat(plain, rest)
	}
	assigned := make([]int, len(command.Row))
	for i := range assigned {
		assigned[i] = i
	}
	b.modify(Insert, command.Into, assigned, command.Returning)
	if command.Into.Rows == nil { // Nothing conflicts in a view.
		b.Modify.OnConflict = b.onConflict(command.OnConflict)
	}
}

func (b *builder) update(command *query.Update) {
	rows := b.sharedRows(b.rowsToChange(command.Table, command.From, command.Where), command.Set)
	assigned, values := b.assignments(command.Set)
	b.Root, b.Output = b.columnsFor(rows, values)
	b.modify(Update, command.Table, assigned, command.Returning)
}

func (b *builder) assignments(set []query.Assignment) (assigned []int, values []expr.Expr) {
	for _, assignment := range set {
		assigned, values = append(assigned, assignment.Column), append(values, b.expr(assignment.Value))
	}
	return assigned, values
}

func (b *builder) rowsToChange(table *query.Destination, others []query.FromItem, where expr.Expr) Node {
	var rows Node
	if table.Rows != nil {
		rows = b.viewRows(table)
	} else {
		b.Used.Add(table.RowID)
		rows = b.fromItem(table.Table, false)
	}
	return b.where(b.crossJoin(b.throughViews(rows, table.Filters), others, false), where)
}

func (b *builder) modify(command Command, table *query.Destination, assigned []int, returning []query.Target) {
	b.Modify = &Modify{Command: command, Table: table, Assigned: assigned}
	b.prepareTriggers()
	b.Modify.Verdicts = query.Verdicts{Inserted: b.expr(table.Inserted), Updated: b.expr(table.Updated)}
	for _, check := range table.ViewChecks {
		b.Modify.Returning = append(b.Modify.Returning, Item{b.Columns.New(expr.TypeOf(check)), b.expr(check)})
	}
	for _, target := range returning {
		b.Modify.Returning = append(b.Modify.Returning, Item{target.ID, b.expr(target.Expr)})
	}
}

// expr prepares an expression, which may be nil, for a node.
func (b *builder) expr(e expr.Expr) expr.Expr {
	if e == nil {
		return nil
	}
	return b.use(b.resolve(e))
}

func (b *builder) exprs(list []expr.Expr) []expr.Expr {
	prepared := make([]expr.Expr, len(list))
	for i, e := range list {
		prepared[i] = b.expr(e)
	}
	return prepared
}

// use folds an expression that is certain to be part of the tree.
func (b *builder) use(e expr.Expr) expr.Expr {
	e = b.fold(e)
	b.Used.addRead(e)
	return e
}

// resolve replaces inlined columns, and builds the bodies of subqueries.
func (b *builder) resolve(e expr.Expr) expr.Expr {
	switch e := e.(type) {
	case *expr.Const:
		return e
	case *expr.Column:
		if replacement := b.inlined[e.ID]; replacement != nil {
			return replacement
		}
		if slices.Contains(b.wholeRows, e.ID) {
			return b.resolve(b.Columns.Info[e.ID].Whole.Row)
		}
		return e
	case *expr.Param:
		if b.arguments != nil {
			return b.arguments[e.Index]
		}
	case *expr.Call:
		if e.Func.Routine != nil {
			return b.routineCall(e)
		}
		b.noteSafety(e)
		b.Effects.Add(e)
	case *expr.Cast:
		b.noteSafety(e)
	case *expr.Subquery:
		return b.subquery(e)
	}
	return expr.MapChildren(e, b.resolve)
}

func (b *builder) subquery(bound *expr.Subquery) expr.Expr {
	s := &expr.Subquery{Typed: bound.Typed, Kind: bound.Kind, Params: slices.Clone(bound.Params)}
	for _, arg := range bound.Args {
		s.Args = append(s.Args, b.resolve(arg))
	}
	var body Body
	earlier := b.err
	if selection := bound.Body.(*query.Select); s.Kind == expr.ExistsSubquery {
		body.Root = b.query(selection, false)
	} else {
		body = b.body(selection)
	}
	s.Body, s.Test = &body, b.expr(bound.Test)
	body.failure, b.err = b.err, earlier
	b.Columns.passFree(s, &body)
	if s.Kind == expr.AllSubquery { // NOT ANY is the form that can be hashed.
		s.Kind, s.Test = expr.AnySubquery, negate(s.Test)
		return &expr.Not{Arg: s}
	}
	return s
}

// passFree makes arguments of the outer columns that a subquery's body reads.
func (c *Columns) passFree(s *expr.Subquery, body *Body) {
	for id := range PropertiesOf(body.Root).Free.All() {
		s.Args, s.Params = append(s.Args, c.Ref(id)), append(s.Params, id)
	}
}

// columnsFor returns a column for each expression, extending input by those that it lacks.
func (b *builder) columnsFor(input Node, exprs []expr.Expr) (Node, []expr.ColumnID) {
	ids := make([]expr.ColumnID, len(exprs))
	var items []Item
	for i, e := range exprs {
		input, e = b.unnestAggregates(input, e)
		if column, ok := e.(*expr.Column); ok && outputOf(input).Has(column.ID) {
			ids[i] = column.ID
			continue
		}
		ids[i] = b.Columns.New(expr.TypeOf(e))
		items = append(items, Item{ids[i], e})
	}
	if len(items) == 0 {
		return input, ids
	}
	return &Extend{Input: input, Items: items}, ids
}

// materialize makes real columns of inlined ones, and returns them.
func (b *builder) materialize(input Node, ids []expr.ColumnID) (Node, []expr.ColumnID) {
	exprs := make([]expr.Expr, len(ids))
	for i, id := range ids {
		exprs[i] = b.expr(b.Columns.Ref(id))
	}
	input, columns := b.columnsFor(input, exprs)
	for i, id := range ids {
		b.inlined[id] = b.Columns.Ref(columns[i])
	}
	return input, columns
}
