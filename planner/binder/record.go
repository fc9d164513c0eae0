package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

func (b *binder) rowConstructor(node *pg.Node) (expr.Expr, error) {
	values, err := b.fields(node)
	if err != nil {
		return nil, err
	}
	fields := make([]expr.Expr, len(values))
	for i, v := range values {
		fields[i] = v.Expr
	}
	return expr.AnonymousRow(nil, fields), nil
}

// row returns the item's columns as one record.
func (item *rangeItem) row() *expr.Row {
	names, values := make([]string, len(item.columns)), make([]expr.Expr, len(item.columns))
	for i, column := range item.columns {
		names[i], values[i] = column.name, column.value
	}
	t := item.rowType
	if t == nil && item.relation != nil {
		t = item.relation.RowType()
	}
	if t == nil {
		return expr.AnonymousRow(names, values)
	}
	shape := types.CompositeShape(t)
	fields := make([]expr.Expr, len(shape.Fields))
	for i, field := range shape.Fields {
		if field.Dropped {
			continue
		}
		// A relation that is being altered may be ahead of its type.
		if len(values) == 0 || values[0].Type().OID != field.Type.OID {
			return (&rangeItem{columns: item.columns}).row()
		}
		fields[i], values = values[0], values[1:]
	}
	return expr.NewRow(shape, fields)
}

// wholeRow binds the name of a FROM item as a value. It is a column of its own, so that an outer
// join makes it NULL, except in an expression that runs without being planned.
func (b *binder) wholeRow(item *rangeItem, at int32) expr.Expr {
	if item.scalar {
		return b.mention(item.columns[0].value, at)
	}
	if item.computed {
		return (&rangeItem{relation: item.relation, columns: b.mentionAll(slices.Clone(item.columns), at)}).row()
	}
	switch b.scope.clause {
	case inCheck, inTriggerWhen, inPartitionKey, inTransform, inIndexExpression, inIndexPredicate, inGeneration:
		row := item.row()
		row.Whole = item.name
		return row
	}
	for _, column := range item.columns {
		b.noteRead(column.value)
	}
	if item.whole == nil {
		table, _ := item.node.(*query.Table)
		row := item.row()
		item.whole = b.newColumn(row.Typed, "*", item.name, origin{level: b.levelOf(item), table: table, record: row, item: item})
		b.columns[item.whole.ID].Whole = &query.WholeRow{Item: item.node, Row: row}
	}
	return b.mention(item.whole, at)
}

// levelOf returns the level of the query that an item in sight belongs to.
func (b *binder) levelOf(item *rangeItem) int {
	s := b.scope
	for s.parent != nil && !slices.ContainsFunc(s.visible, func(e entry) bool { return e.rangeItem == item }) {
		s = s.parent
	}
	return s.level
}

// rowOfColumn returns what a whole-row column stands for, or nil for any other.
func (b *binder) rowOfColumn(column *expr.Column) *expr.Row {
	if whole := b.columns[column.ID].Whole; whole != nil {
		return whole.Row
	}
	return nil
}

// maker follows a value of type record back, as far as it can, to the expression that made it.
func (b *binder) maker(e expr.Expr) expr.Expr {
	switch e := e.(type) {
	case *expr.Column:
		if record := b.origins[e.ID].record; record != nil {
			return record
		}
	case *expr.Field:
		if row, ok := b.maker(e.Arg).(*expr.Row); ok && e.Index < len(row.Fields) {
			return b.maker(row.Fields[e.Index])
		}
	case *expr.Cast:
		if e.Method == expr.Relabel {
			return b.maker(e.Arg)
		}
	}
	return e
}

// fieldsOf returns the fields of a record, dropped ones too, if they are known.
func (b *binder) fieldsOf(e expr.Expr) (fields []types.Field, known bool) {
	if e.Type() == types.Record {
		if e = b.maker(e); b.seesVariables() {
			if fields, isRow, err := b.Variables.Fields(e); isRow {
				return fields, err == nil
			}
		}
	}
	switch e := e.(type) {
	case *expr.Row:
		return e.Shape.Fields, true
	case *expr.Call:
		if e.Func.HasColumns() {
			return expr.ShapeOfColumns(e.Func.Columns).Fields, true
		}
	}
	t := e.Type().Underlying()
	return t.Fields, t.Form == types.Composite
}

func findField(fields []types.Field, name string) int {
	return slices.IndexFunc(fields, func(f types.Field) bool { return f.Name == name && !f.Dropped })
}

// itemOf returns the FROM item whose whole row e is, or nil.
func (b *binder) itemOf(e expr.Expr) *rangeItem {
	if column, ok := e.(*expr.Column); ok {
		return b.origins[column.ID].item
	}
	return nil
}

// selectField returns a field of a record, or nil if it has none of that name.
func (b *binder) selectField(record value, name string) (expr.Expr, error) {
	if item := b.itemOf(record.Expr); item != nil {
		e, err := item.find(name, record.At)
		if e == nil {
			return nil, err
		}
		return b.mention(e, record.At), nil
	}
	fields, _ := b.fieldsOf(record.Expr)
	if i := findField(fields, name); i >= 0 {
		return expr.NewField(record.Expr, fields, i), nil
	}
	return nil, nil
}

// callAsField binds arg.name as name(arg). It returns nil if there is no such function.
func (b *binder) callAsField(arg *pg.Node, name string, at int32) (expr.Expr, error) {
	defer swap(&b.copying, true)()
	e, err := b.funcCall(&pg.FuncCall{Funcname: []*pg.Node{pg.MakeStrNode(name)}, Args: []*pg.Node{arg}, Location: at})
	if pgerr.Is(err, pgerr.UndefinedFunction) || pgerr.Is(err, pgerr.FeatureNotSupported) && b.Registry.Funcs(name) == nil {
		return nil, nil
	}
	return e, err
}

// fieldAsCall binds name(arg), which is no function's call, as arg.name. It returns nil if it is not that either.
func (b *binder) fieldAsCall(n *pg.FuncCall, args []value) expr.Expr {
	if len(args) != 1 || n.AggWithinGroup || len(n.Funcname) > 1 || n.Args[0].GetNamedArgExpr() != nil || n.FuncVariadic ||
		n.AggDistinct || n.AggOrder != nil || n.AggFilter != nil || n.Over != nil {
		return nil
	}
	e, _ := b.selectField(args[0], lastName(n.Funcname)) // The missing function is the better complaint.
	return e
}

// errMissingField says why a name after a dot means nothing.
func (b *binder) errMissingField(record value, name string) error {
	switch item, t := b.itemOf(record.Expr), record.Type(); {
	case item != nil:
		return pgerr.New(pgerr.UndefinedColumn, "column %s.%s does not exist", item.name, name).At(record.At)
	case t == types.Record:
		return pgerr.New(pgerr.UndefinedColumn, `could not identify column "%s" in record data type`, name).At(record.At)
	case t.IsRecord():
		return pgerr.New(pgerr.UndefinedColumn, `column "%s" not found in data type %s`, name, t).At(record.At)
	default:
		return pgerr.New(pgerr.WrongObjectType, "column notation .%s applied to type %s, which is not a composite type", name, t).At(record.At)
	}
}

// starred returns x if a node is (x).*, and otherwise nil.
func starred(node *pg.Node) *pg.Node {
	n := node.GetAIndirection()
	if steps := n.GetIndirection(); len(steps) > 0 && steps[len(steps)-1].GetAStar() != nil {
		return withIndirection(n.Arg, steps[:len(steps)-1])
	}
	return nil
}

// expands reports whether an item of a list stands for any number of values.
func expands(node *pg.Node) bool { return isStar(node.GetColumnRef()) || starred(node) != nil }

// expand lists the values of a node that expands.
func (b *binder) expand(node *pg.Node) ([]rangeColumn, error) {
	if record := starred(node); record != nil {
		return b.expandRecord(record)
	}
	ref := node.GetColumnRef()
	columns, err := b.expandStar(ref)
	if param, star := b.parameterRef(ref); star != nil && pgerr.Is(err, pgerr.UndefinedTable) {
		return b.expandRecord(param)
	}
	return columns, err
}

// expandRecord lists the fields of a record. As in PostgreSQL, each computes the record anew.
func (b *binder) expandRecord(node *pg.Node) (columns []rangeColumn, _ error) {
	record, err := b.repeated(node)
	if err != nil {
		return nil, err
	}
	if item := b.itemOf(record.Expr); item != nil {
		return b.mentionAll(slices.Clone(item.columns), record.At), nil
	}
	fields, known := b.fieldsOf(record.Expr)
	switch {
	case !known && record.Type() == types.Record:
		return nil, pgerr.New(pgerr.WrongObjectType, "record type has not been registered")
	case !known:
		return nil, pgerr.New(pgerr.WrongObjectType, "type %s is not composite", record.Type())
	}
	row, constructed := record.Expr.(*expr.Row)
	_, plain := record.Expr.(*expr.Column)
	for i, field := range fields {
		if field.Dropped {
			continue
		}
		if constructed {
			columns = append(columns, rangeColumn{field.Name, row.Fields[i]})
			continue
		}
		if columns != nil && !plain {
			if record, err = b.repeated(node); err != nil {
				return nil, err
			}
		}
		columns = append(columns, rangeColumn{field.Name, expr.NewField(record.Expr, fields, i)})
	}
	return columns, nil
}
