package binder

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// Variables is the variables of a procedural language, for one binding. They give a statement all its
// parameters, and know $1 by that name.
type Variables interface {
	// Find returns the variable, or the field of one, that a dotted name begins with, and the parts that
	// remain. It returns nil if there is none.
	Find(parts []string) (_ expr.Expr, rest []string, _ error)
	// Fields lists the fields of what Find returned, if that is a row variable as a whole.
	Fields(variable expr.Expr) (_ []types.Field, isRow bool, _ error)
	// Types returns the types of the parameters that have been made.
	Types() []*types.Type
	// Collation returns that of a parameter, if it is not its type's.
	Collation(*expr.Param) types.Collation
	Conflict() Conflict
	// AssignsPart says that the statement selects a part of a variable and a value, and is to give the
	// variable with that part replaced.
	AssignsPart() bool
}

// Conflict is what a name means that is both a variable and a column. Any other value makes it an error.
type Conflict string

// The choices of plpgsql.variable_conflict.
const (
	UseVariable Conflict = "use_variable"
	UseColumn   Conflict = "use_column"
)

// seesVariables is false in the views, defaults and functions that a statement uses.
func (b *binder) seesVariables() bool {
	return b.Variables != nil && b.routine == nil && !b.inStoredSQL()
}

func isUndefined(err error) bool {
	return pgerr.Is(err, pgerr.UndefinedColumn) || pgerr.Is(err, pgerr.UndefinedTable)
}

// findVariable returns what a whole name means among the variables, or nil. Only a row may have a star.
func (b *binder) findVariable(ref *pg.ColumnRef) (expr.Expr, error) {
	names := identifiers(ref.Fields)
	if isStar(ref) {
		if names = names[:len(names)-1]; len(names) == 0 {
			return nil, nil
		}
	}
	e, rest, err := b.Variables.Find(names)
	switch {
	case len(rest) > 0:
		return nil, nil
	case err != nil:
		return nil, pgerr.From(err)
	case e != nil && isStar(ref) && !e.Type().IsRecord():
		return nil, nil
	}
	return e, nil
}

// prefersVariable settles between a variable, if one was found, and what the name means as a column.
func (b *binder) prefersVariable(ref *pg.ColumnRef, found bool, columnErr error) (bool, error) {
	switch conflict := b.Variables.Conflict(); {
	case !found || columnErr == nil && conflict == UseColumn:
		return false, columnErr
	case conflict == UseVariable || isUndefined(columnErr):
		return true, nil
	case columnErr != nil:
		return false, columnErr
	}
	names := identifiers(ref.Fields)
	if isStar(ref) {
		names[len(names)-1] = "*"
	}
	return false, pgerr.New(pgerr.AmbiguousColumn, `column reference "%s" is ambiguous`, strings.Join(names, ".")).
		WithDetail("It could refer to either a PL/pgSQL variable or a table column.").At(ref.Location)
}

func (b *binder) columnOrVariable(ref *pg.ColumnRef) (expr.Expr, error) {
	variable, variableErr := b.findVariable(ref)
	column, err := b.columnRef(ref)
	if variableErr != nil && isUndefined(err) {
		return nil, variableErr
	}
	if preferred, err := b.prefersVariable(ref, variable != nil, err); !preferred {
		return column, err
	}
	return variable, nil
}

// expandStar lists the columns that * or name.* stands for.
func (b *binder) expandStar(ref *pg.ColumnRef) ([]rangeColumn, error) {
	columns, err := b.itemColumns(ref)
	if !b.seesVariables() {
		return columns, err
	}
	variable, _ := b.findVariable(ref) // A field that is not there is no row.
	if preferred, err := b.prefersVariable(ref, variable != nil, err); !preferred {
		return columns, err
	}
	fields, _, err := b.Variables.Fields(variable)
	if fields == nil && err == nil {
		fields, _ = b.fieldsOf(variable)
	}
	columns = nil
	for i, field := range fields {
		if field.Dropped {
			continue
		}
		names := identifiers(ref.Fields)
		names[len(names)-1] = field.Name
		e, rest, _ := b.Variables.Find(names)
		if e == nil || len(rest) > 0 || findField(fields, field.Name) != i {
			e = expr.NewField(variable, fields, i)
		}
		columns = append(columns, rangeColumn{name: field.Name, value: e})
	}
	return columns, err
}

// assignToPart binds the statement of Variables.AssignsPart.
func (b *binder) assignToPart(stmt *pg.SelectStmt) (query.Command, []query.Target, error) {
	written := stmt.TargetList[0].GetResTarget().Val
	p := part{at: locate(written), lenient: true}
	if indirection := written.GetAIndirection(); indirection != nil {
		written, p.steps = indirection.Arg, indirection.Indirection
	}
	names := identifiers(written.GetColumnRef().GetFields())
	if param := written.GetParamRef(); param != nil {
		names = []string{"$" + strconv.Itoa(int(param.Number))}
		for ; len(p.steps) > 0 && p.steps[0].GetString_() != nil; p.steps = p.steps[1:] {
			names = append(names, p.steps[0].GetString_().Sval)
		}
	}
	if len(names) == 0 || len(stmt.TargetList) != 2 {
		return nil, nil, pgerr.New(pgerr.SyntaxError, "assignment source returned %d columns", len(stmt.TargetList)-1)
	}
	container, rest, err := b.Variables.Find(names)
	if container == nil {
		return nil, nil, cmp.Or[error](err, pgerr.New(pgerr.SyntaxError, `"%s" is not a known variable`, names[0]))
	}
	p.name = names[len(names)-len(rest)-1]
	for _, field := range slices.Backward(rest) {
		p.steps = append([]*pg.Node{pg.MakeStrNode(field)}, p.steps...)
	}
	source := proto.Clone(stmt).(*pg.SelectStmt)
	source.TargetList = source.TargetList[1:]
	sel, err := b.query(source)
	if err != nil {
		return nil, nil, err
	}
	given := onlyExpression(sel)
	if given == nil {
		given, sel = b.column(sel.Targets[0].ID), &query.Select{From: []query.FromItem{&query.Derived{Query: sel}}}
	}
	e, err := b.assignPart(container, p, &value{Expr: given, At: nowhere})
	if err != nil {
		return nil, nil, err
	}
	sel.Targets = []query.Target{b.newTarget(p.name, e)}
	return sel, sel.Targets, nil
}

func (b *binder) parameter(ref *pg.ParamRef) (expr.Expr, error) {
	if b.seesVariables() {
		if e, _, err := b.Variables.Find([]string{"$" + strconv.Itoa(int(ref.Number))}); e != nil || err != nil {
			return e, err
		}
	}
	return b.coerce.Param(int(ref.Number), ref.Location)
}

// SimpleExpression returns what a statement selects, if that is one expression that needs no plan.
func SimpleExpression(stmt *query.Statement) expr.Expr {
	sel, ok := stmt.Command.(*query.Select)
	if !ok || len(sel.Targets) == 0 {
		return nil
	}
	if e := onlyExpression(sel); e != nil && NeedsNoPlan(e) {
		return e
	}
	return nil
}

// NeedsNoPlan reports whether e has neither columns nor subqueries.
func NeedsNoPlan(e expr.Expr) bool {
	plain := true
	expr.Walk(e, func(e expr.Expr) bool {
		switch e.(type) {
		case *expr.Subquery, *expr.Column:
			plain = false
		}
		return plain
	})
	return plain
}

// BindVariableCast returns the expression that converts $1 as an assignment to a variable does.
func BindVariableCast(c *Context, source, target expr.Typed) (expr.Expr, error) {
	b := newBinder(c)
	v, err := b.assignable(value{Expr: &expr.Param{Typed: source}, At: nowhere}, target)
	if err != nil {
		return nil, err
	}
	return b.coerce.To(v, target, expr.Assignment)
}

// assignable converts v through text, if it has no assignment cast to a type.
func (b *binder) assignable(v value, target expr.Typed) (_ value, err error) {
	_, constructed := v.Expr.(*expr.Row)
	if b.coerce.Can(v.Type(), target.Typ, expr.Assignment) && (v.Type() != types.Record || constructed || !target.Typ.IsRecord()) {
		return v, nil
	}
	v.Expr = &expr.Cast{Typed: expr.Of(types.Text), Method: expr.ViaText, Arg: v.Expr}
	v.Expr, err = b.coerce.To(v, expr.Of(target.Typ.Underlying()), expr.Explicit)
	return v, err
}

// VariableCollation resolves the COLLATE of a variable.
func VariableCollation(c *Context, t *types.Type, name []string) (types.Collation, error) {
	var names []*pg.Node
	for _, part := range name {
		names = append(names, pg.MakeStrNode(part))
	}
	own, err := BindCollation(c, &pg.CollateClause{Collname: names, Location: nowhere}, t)
	return cmp.Or(own, t.Collation()), err
}
