package plpgsql

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/session/plpgsql/syntax"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/types"
)

type conversion struct{ source, target expr.Typed }

// A converter converts values as an assignment does, or else through text. It remembers its last conversion.
type converter struct {
	conversion
	epoch   uint64
	program *program
}

func (c *converter) convert(a *activation, value types.Value, source, target expr.Typed) (types.Value, error) {
	if source.Typ == target.Typ && (target.Mod == types.NoTypmod || target.Mod == source.Mod) {
		return value, nil
	}
	if wanted, r := (conversion{source, target}), a.runtime; c.conversion != wanted || c.epoch != r.epoch {
		p := r.conversions[wanted]
		if p == nil {
			e, err := binder.BindVariableCast(a.host.Binder(), source, target)
			if err != nil {
				return value, err
			}
			if r.conversions == nil {
				r.conversions = map[conversion]*program{}
			}
			p = newProgram(e, nil, nil)
			r.conversions[wanted] = p
		}
		*c = converter{wanted, r.epoch, p}
	}
	a.operand = value
	return c.program.evaluate(a)
}

func (a *activation) convert(value types.Value, source, target expr.Typed) (types.Value, error) {
	var c converter
	return c.convert(a, value, source, target)
}

// A target is a variable, or a field of one, that a statement assigns.
type target struct {
	*syntax.Variable
	field fieldFinder
	converter
}

func newTarget(t syntax.Target) *target {
	return &target{Variable: t.Variable, field: fieldFinder{name: t.Field}}
}

func (t *target) assign(a *activation, value types.Value, source expr.Typed) (err error) {
	v := &a.vars[t.Slot]
	switch {
	case t.field.name != "":
		return t.assignField(a, v, value, source)
	case v.isRow && value.Null:
		source = expr.Of(v.Typ.Underlying())
	case v.isRow && source.Typ.IsRecord() && !v.anyShape && (source.Typ == types.Record || source.Typ.Underlying() != v.Typ.Underlying()):
		shape, err := v.shapes.Of(a.env.Style.Names, value.Str)
		if err != nil {
			return err
		}
		return a.assignRow(v, shape, shape.Decode(nil, value.Str))
	case v.Typ != types.Record:
	case !source.Typ.IsRecord():
		return pgerr.New(pgerr.DatatypeMismatch, "cannot assign non-composite value to a record variable")
	default:
		source = v.Typed
	}
	if value, err = t.convert(a, value, source, v.Typed); err != nil {
		return err
	}
	if value.Null && t.NotNull {
		return pgerr.New(pgerr.NullValueNotAllowed, `null value cannot be assigned to variable "%s" declared NOT NULL`, t.Name)
	}
	return v.set(a.env, value)
}

func (t *target) assignField(a *activation, v *variable, value types.Value, source expr.Typed) error {
	i, err := t.field.in(v)
	if err != nil {
		return err
	}
	if value, err = t.convert(a, value, source, typeOfField(v.shape.Fields[i])); err != nil {
		return err
	}
	if v.Typ.Form == types.Domain {
		fields := slices.Clone(v.fields())
		fields[i] = value
		return a.storeRow(v, fields)
	}
	v.fields()[i] = value
	v.value.Null, v.dirty = false, true
	return nil
}

// assignRow gives a row variable the fields of a row, in their order.
func (a *activation) assignRow(v *variable, shape *types.RecordShape, row []types.Value) error {
	if v.anyShape {
		v.setRow(shape, row)
		return nil
	}
	fields, source := appendNulls(a.row[:0], len(v.shape.Fields)), rowReader{shape.Fields, row, 0}
	a.row = fields
	for i, field := range v.shape.Fields {
		if field.Dropped {
			continue
		}
		value, t, err := source.next(a)
		if err == nil {
			fields[i], err = a.convert(value, t, typeOfField(field))
		}
		if err != nil {
			return err
		}
	}
	if err := source.end(a); err != nil {
		return err
	}
	return a.storeRow(v, fields)
}

// storeRow is setRow for a variable of a composite type, or of a domain over one.
func (a *activation) storeRow(v *variable, fields []types.Value) error {
	if v.Typ.Form != types.Domain {
		v.setRow(v.shape, fields)
		return nil
	}
	value, err := v.shape.Value(fields...)
	if err == nil {
		value, err = a.convert(value, expr.Of(v.shape.Type), v.Typed)
	}
	if err != nil {
		return err
	}
	return v.set(a.env, value)
}

// A rowReader gives the fields of a row that are not dropped, and then NULLs.
type rowReader struct {
	fields []types.Field
	values []types.Value
	at     int
}

func (r *rowReader) more() bool {
	for r.at < len(r.fields) && r.fields[r.at].Dropped {
		r.at++
	}
	return r.at < len(r.fields)
}

func (r *rowReader) next(a *activation) (types.Value, expr.Typed, error) {
	if !r.more() {
		return types.Null(), expr.Of(types.Text), a.reportMismatch()
	}
	r.at++
	return r.values[r.at-1], typeOfField(r.fields[r.at-1]), nil
}

func (r *rowReader) end(a *activation) error {
	if r.more() {
		return a.reportMismatch()
	}
	return nil
}

func (a *activation) reportMismatch() error {
	if !a.checks(settings.StrictMultiAssignment) {
		return nil
	}
	return a.extraCheck(settings.StrictMultiAssignment,
		pgerr.New(pgerr.DatatypeMismatch, "number of source and target fields in assignment does not match").
			WithHint("Make sure the query returns the exact list of columns."))
}

func (a *activation) checks(check settings.ExtraChecks) bool {
	options := &a.runtime.settings.PLpgSQL
	return (options.ExtraErrors|options.ExtraWarnings)&check != 0
}

// extraCheck is for a check that is made while the function runs.
func (a *activation) extraCheck(check settings.ExtraChecks, problem *pgerr.Error) error {
	list := "extra_errors"
	if a.runtime.settings.PLpgSQL.ExtraErrors&check == 0 {
		list, problem.Where = "extra_warnings", a.stack(a.where())
	}
	if check == settings.StrictMultiAssignment {
		problem = problem.WithDetail("strict_multi_assignment check of %s is active.", list)
	}
	return extraCheck(a.host, a.runtime.settings, check, problem)
}

// into is where the rows of a statement go.
type into struct {
	*syntax.Into
	targets []*target
	shape   *types.RecordShape // of the last statement's rows
}

func newInto(written *syntax.Into) *into {
	if written == nil {
		return nil
	}
	t := &into{Into: written}
	for _, one := range written.Targets {
		t.targets = append(t.targets, newTarget(one))
	}
	return t
}

// shapeOf returns the shape of a statement's rows, which is last if that fits.
func shapeOf(last *types.RecordShape, columns []query.ResultColumn) *types.RecordShape {
	if last != nil && slices.EqualFunc(last.Fields, columns, func(f types.Field, c query.ResultColumn) bool {
		return f.Name == c.Name && typeOfField(f) == c.Typed
	}) {
		return last
	}
	fields := make([]types.Field, len(columns))
	for i, c := range columns {
		fields[i] = types.Field{Name: c.Name, Type: c.Typ, Typmod: c.Mod}
	}
	return types.AnonymousShape(fields)
}

func (t *into) expect(rows Rows) *types.RecordShape {
	columns, _ := rows.Columns()
	t.shape = shapeOf(t.shape, columns)
	return t.shape
}

// assign takes a row, or if there is none a NULL for each column.
func (t *into) assign(a *activation, shape *types.RecordShape, row []types.Value, found bool) error {
	if !found {
		row = appendNulls(nil, len(shape.Fields))
	}
	if t.Whole {
		return a.assignRow(&a.vars[t.targets[0].Slot], shape, row)
	}
	source := rowReader{shape.Fields, row, 0}
	for _, one := range t.targets {
		value, typed, err := source.next(a)
		if err == nil {
			err = one.assign(a, value, typed)
		}
		if err != nil {
			return err
		}
	}
	return source.end(a)
}

// An assigning is an assignment statement, or the default of a variable.
type assigning struct {
	*target
	value *expression
	// What the value's last simple program comes to:
	program *program
	direct  bool // a scalar of the variable's own type
	element *elementWrite
}

func assignment(stmt *syntax.Assign) step {
	s := &assigning{target: newTarget(stmt.Target), value: newExpression(stmt.Value)}
	s.value.partial = stmt.Partial
	return s.run
}

func (s *assigning) run(a *activation) (flow, error) {
	p, err := s.value.simple(a)
	if err != nil {
		return proceeding, err
	}
	v := &a.vars[s.Slot]
	if p != s.program {
		s.program, s.direct, s.element = p, false, nil
		if p != nil && s.field.name == "" && v.Typ.Definer == 0 {
			s.direct = !v.isRow && !s.NotNull && p.Typ == v.Typ && (v.Mod == types.NoTypmod || v.Mod == p.Mod)
		}
		if p != nil && s.field.name == "" {
			s.element = p.elementWrite(s.Slot)
		}
	}
	switch {
	case s.element != nil && v.expand():
		return proceeding, s.element.run(a)
	case s.direct:
		value, err := p.evaluate(a)
		if err == nil {
			v.value, v.expanded, v.dirty = value, false, false
		}
		return proceeding, err
	}
	value, typed, err := s.value.evaluate(a)
	if err != nil {
		return proceeding, err
	}
	return proceeding, s.assign(a, value, typed)
}
