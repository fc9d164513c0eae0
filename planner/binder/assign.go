package binder

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/coerce"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// part is the target of an assignment: subscripts and fields that follow a name.
type part struct {
	name  string
	steps []*pg.Node
	at    int32
	// lenient lets a value that has no assignment cast go through text.
	lenient bool
}

func partOf(target *pg.ResTarget) part {
	return part{name: target.Name, steps: target.Indirection, at: target.Location}
}

// assignPart returns container with a part, which has at least one step, replaced by source, which it
// converts to the part's type. For a domain the result is of the base type: the caller converts it, after any
// further assignments.
func (b *binder) assignPart(container expr.Expr, p part, source *value) (expr.Expr, error) {
	defer b.ascend()
	if err := b.descend(); err != nil {
		return nil, err
	}
	container = coerce.Underlying(container)
	e := &expr.Assign{Typed: expr.TypeOf(container), Container: container}
	var target expr.Typed
	complaint := `subfield "%s" is of type %s but expression is of type %s`
	if count := leadingSubscripts(p.steps); count > 0 {
		if container.Type() == types.Name {
			return nil, pgerr.Unsupported("assignment to a byte of a name")
		}
		subscript, err := b.subscript(value{Expr: container, At: p.at}, p.steps[:count])
		if err != nil {
			return nil, err
		}
		e.Slice, e.Lower, e.Upper = subscript.Slice, subscript.Lower, subscript.Upper
		target, p.steps, complaint = subscript.Typed, p.steps[count:], `subscripted assignment to "%s" requires type %s but expression is of type %s`
	} else {
		field, err := b.assignedField(container, p)
		if err != nil {
			return nil, err
		}
		if e.Shape, e.Field = types.CompositeShape(container.Type()), field.Index; e.Typ == types.Record {
			fields, _ := b.fieldsOf(container)
			e.Shape = types.AnonymousShape(fields)
		}
		target, p.name, p.steps = field.Typed, field.Name, p.steps[1:]
	}
	var err error
	if e.Nested = len(p.steps) > 0; e.Nested {
		if e.Value, err = b.assignPart(&expr.Operand{Typed: target}, p, source); err == nil {
			e.Value, err = b.coerce.To(value{Expr: e.Value, At: p.at}, target, expr.Assignment)
		}
		return e, err
	}
	if p.lenient {
		if *source, err = b.assignable(*source, target); err != nil {
			return nil, err
		}
	} else if !b.coerce.Can(source.Type(), target.Typ, expr.Assignment) {
		return nil, pgerr.New(pgerr.DatatypeMismatch, complaint, p.name, target.Typ, source.Type()).
			WithHint("You will need to rewrite or cast the expression.").At(p.at)
	}
	source.Expr, err = b.coerce.To(*source, target, expr.Assignment)
	e.Value = source.Expr
	return e, err
}

func (b *binder) assignedField(container expr.Expr, p part) (*expr.Field, error) {
	if p.steps[0].GetAStar() != nil {
		return nil, pgerr.New(pgerr.FeatureNotSupported, `row expansion via "*" is not supported here`).At(p.at)
	}
	name := p.steps[0].GetString_().Sval
	fields, known := b.fieldsOf(container)
	if !known {
		return nil, pgerr.New(pgerr.DatatypeMismatch, `cannot assign to field "%s" of column "%s" because its type %s is not a composite type`,
			name, p.name, container.Type()).At(p.at)
	}
	i := findField(fields, name)
	if i < 0 {
		return nil, pgerr.New(pgerr.UndefinedColumn, `cannot assign to field "%s" of column "%s" because there is no such column in data type %s`,
			name, p.name, container.Type()).At(p.at)
	}
	return expr.NewField(container, fields, i), nil
}

// partValue binds what is to be stored in a part of a column, which has no default.
func (b *binder) partValue(node *pg.Node, target *pg.ResTarget) (value, error) {
	switch {
	case node.GetSetToDefault() == nil:
		return b.expr(node)
	case target.Indirection[0].GetAIndices() != nil:
		return value{}, pgerr.New(pgerr.FeatureNotSupported, "cannot set an array element to DEFAULT").At(target.Location)
	}
	return value{}, pgerr.New(pgerr.FeatureNotSupported, "cannot set a subfield to DEFAULT").At(target.Location)
}

// assigned is the source of one item of SET or VALUES: as written, or if that is nil already bound.
type assigned struct {
	node  *pg.Node
	value value
}

func (a assigned) place() int32 {
	if a.node != nil {
		return locate(a.node)
	}
	return a.value.At
}

// assignments binds SET, over the columns of table.
func (b *binder) assignments(table *query.Table, items []*pg.Node) (set []query.Assignment, err error) {
	defer swap(&b.scope.clause, inUpdate)()
	defer swap(&b.depth, b.depth)()
	var row []assigned // the rest of the current SET (a, b) = ...
	var shared []query.Target
	var inParts []int
	for _, item := range items {
		target := item.GetResTarget()
		column, err := writtenColumn(table.Relation, target)
		if err != nil {
			return nil, err
		}
		source := assigned{node: target.Val}
		if multiple := target.Val.GetMultiAssignRef(); multiple != nil {
			if multiple.Colno == 1 {
				if row, err = b.assignedRow(multiple, &shared); err != nil {
					return nil, err
				}
			}
			source, row = row[0], row[1:]
		}
		i := slices.IndexFunc(set, func(a query.Assignment) bool { return a.Column == column })
		switch {
		case i < 0:
			i, set = len(set), append(set, query.Assignment{Column: column, Value: b.column(table.Columns[column])})
		case target.Indirection == nil || !slices.Contains(inParts, i):
			return nil, errAssignedTwice(target.Name)
		}
		if target.Indirection != nil && !slices.Contains(inParts, i) {
			inParts = append(inParts, i)
		}
		if set[i].Value, err = b.assignItem(set[i].Value, table.Relation.Columns[column], target, source); err != nil {
			return nil, err
		}
	}
	for _, i := range inParts {
		if set[i].Value, err = b.assign(value{Expr: set[i].Value, At: nowhere}, table.Relation.Columns[set[i].Column], "expression"); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(set, func(x, y query.Assignment) int { return cmp.Compare(x.Column, y.Column) })
	set[0].Rows = shared
	return set, nil
}

// assignItem returns the value of a column after one item of SET. Assignments to parts pile up, so
// it leaves the depth one greater for each.
func (b *binder) assignItem(old expr.Expr, column catalog.Column, target *pg.ResTarget, source assigned) (_ expr.Expr, err error) {
	if err := checkUpdatable(column); err != nil && source.node.GetSetToDefault() == nil {
		return nil, err
	}
	switch {
	case target.Indirection == nil && source.node != nil:
		return b.storedValue(source.node, column)
	case target.Indirection == nil:
		return b.assign(source.value, column, "expression")
	case source.node != nil:
		source.value, err = b.partValue(source.node, target)
	}
	if err = cmp.Or(err, b.descend()); err != nil {
		return nil, err
	}
	return b.assignPart(old, partOf(target), &source.value)
}

// assignedRow lists the sources of SET (a, b) = .... A subquery is added to shared, to be run once for a row.
func (b *binder) assignedRow(n *pg.MultiAssignRef, shared *[]query.Target) (sources []assigned, err error) {
	switch row, link := n.Source.GetRowExpr(), n.Source.GetSubLink(); {
	case row != nil:
		sources, err = b.assignedList(nil, row.Args)
	case link.GetSubLinkType() == pg.SubLinkType_EXPR_SUBLINK:
		sources, err = b.assignedSubquery(link, shared)
	default:
		err = pgerr.New(pgerr.FeatureNotSupported, "source for a multiple-column UPDATE item must be a sub-SELECT or ROW() expression").At(locate(n.Source))
	}
	if err == nil && len(sources) != int(n.Ncolumns) {
		err = pgerr.New(pgerr.SyntaxError, "number of columns does not match number of values").At(locate(n.Source))
	}
	return sources, err
}

// assignedList appends the items of a list. It binds only those that expand, since the others may be DEFAULT.
func (b *binder) assignedList(sources []assigned, nodes []*pg.Node) ([]assigned, error) {
	for _, node := range nodes {
		if !expands(node) {
			sources = append(sources, assigned{node: node})
			continue
		}
		columns, err := b.expand(node)
		if err != nil {
			return nil, err
		}
		for _, column := range columns {
			sources = append(sources, assigned{value: value{Expr: column.value, At: locate(node)}})
		}
	}
	return sources, nil
}

func (b *binder) assignedSubquery(link *pg.SubLink, shared *[]query.Target) (sources []assigned, _ error) {
	body, err := b.subLinkBody(link)
	if err != nil {
		return nil, err
	}
	leave := b.enter(b.nestedScope())
	var outputs []expr.Expr
	for _, output := range body.Outputs() {
		outputs = append(outputs, b.column(output.ID))
	}
	row := expr.AnonymousRow(nil, outputs)
	outer := &query.Select{From: []query.FromItem{&query.Derived{Query: body}}, Targets: []query.Target{b.newTarget("row", row)}}
	leave()
	record := b.newTarget("row", &expr.Subquery{Typed: row.Typed, Kind: expr.ScalarSubquery, Body: outer})
	*shared = append(*shared, record)
	for i := range outputs {
		sources = append(sources, assigned{value: value{Expr: expr.NewField(b.column(record.ID), row.Shape.Fields, i), At: link.Location}})
	}
	return sources, nil
}

// checkUpdatable is for a column to which SET gives a value other than DEFAULT.
func checkUpdatable(column catalog.Column) error {
	if err := checkAssignable(column, `column "%s" can only be updated to DEFAULT`); err != nil {
		return err
	}
	return nil
}
