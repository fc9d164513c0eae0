package plpgsql

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/plpgsql/syntax"
	"github.com/pgcalf/pgcalf/types"
)

// A result is what a function's caller expects.
type result struct {
	expr.Typed
	converter
	isRow bool
	shape *types.RecordShape // of a row, unless any will do
	// spread says that the caller takes a column for each field.
	spread bool
}

func resultOf(call *expr.Func) result {
	r := result{Typed: expr.Of(call.Result), isRow: call.Result.IsRecord()}
	switch {
	case call.HasColumns():
		r.shape, r.spread = expr.ShapeOfColumns(call.Columns), true
	case call.Expected != nil:
		r.shape = call.Expected
	case r.isRow && call.Result != types.Record:
		r.shape = types.CompositeShape(call.Result)
	}
	return r
}

func returnStatement(stmt *syntax.Return) step {
	value := newExpression(stmt.Value)
	switch {
	case stmt.Next && value == nil:
		return proceed((*activation).emitOutputs)
	case stmt.Next:
		return proceed(func(a *activation) error {
			v, err := value.variable(a)
			if err != nil {
				return err
			}
			if v.isRow && v.shape == nil && v != &a.value {
				return v.errUnassigned()
			}
			return a.emit(v, "wrong record type supplied in RETURN NEXT")
		})
	}
	return func(a *activation) (_ flow, err error) {
		if value != nil {
			a.returned, err = value.variable(a)
		}
		return returning, err
	}
}

func (a *activation) emitOutputs() (err error) {
	if len(a.outputs) == 1 && !a.definition.Procedure {
		return a.emit(&a.vars[a.outputs[0]], "returned record type does not match expected record type")
	}
	a.row = appendNulls(a.row[:0], len(a.outputs))
	for i, slot := range a.outputs {
		if a.row[i], err = a.vars[slot].whole(&a.arena); err != nil {
			return err
		}
	}
	return a.emitRow(a.result.shape, a.row)
}

// emit adds a value to the result. Mismatch is the message if it is a row with other fields.
func (a *activation) emit(v *variable, mismatch string) error {
	r := &a.result
	switch {
	case !r.isRow:
		value, err := v.whole(&a.arena)
		if err == nil {
			value, err = r.convert(a, value, v.Typed, r.Typed)
		}
		if err != nil {
			return err
		}
		return a.emitValues(value)
	case !v.value.Null && !v.isRow:
		return pgerr.New(pgerr.DatatypeMismatch, "cannot return non-composite value from function returning composite type")
	case v.value.Null && r.spread:
		return a.emitValues(appendNulls(nil, len(a.out))...)
	case v.value.Null && (!a.definition.ReturnsSet || r.shape == nil):
		return a.emitRecord(v.value)
	case r.shape == nil:
		return a.emitRow(v.shape, v.fields())
	case v.value.Null:
		return a.emitRow(r.shape, appendNulls(nil, len(r.shape.Fields)))
	}
	if err := checkFields(v.shape.Fields, r.shape.Fields, mismatch); err != nil {
		return err
	}
	return a.emitRow(r.shape, a.align(v.shape, v.fields(), r.shape))
}

// checkFields requires two rows to have the same types in the same order.
func checkFields(given, wanted []types.Field, mismatch string) error {
	from, to, column := rowReader{fields: given}, rowReader{fields: wanted}, 0
	for ; from.more() && to.more(); from.at, to.at = from.at+1, to.at+1 {
		g, w := given[from.at], wanted[to.at]
		if column++; g.Type.OID != w.Type.OID || w.Typmod != types.NoTypmod && g.Typmod != w.Typmod {
			return pgerr.New(pgerr.DatatypeMismatch, "%s", mismatch).WithDetail("Returned type %s does not match expected type %s in column %d.",
				types.FormatType(g.Type, g.Typmod), types.FormatType(w.Type, w.Typmod), column)
		}
	}
	if !from.more() && !to.more() {
		return nil
	}
	count := func(r rowReader) (n int) {
		for n = column; r.more(); r.at++ {
			n++
		}
		return n
	}
	return pgerr.New(pgerr.DatatypeMismatch, "%s", mismatch).
		WithDetail("Number of returned columns (%d) does not match expected column count (%d).", count(from), count(to))
}

// align returns a row in another shape, which differs at most in its dropped fields.
func (a *activation) align(from *types.RecordShape, row []types.Value, to *types.RecordShape) []types.Value {
	if from == to {
		return row
	}
	source := rowReader{from.Fields, row, 0}
	a.row = appendNulls(a.row[:0], len(to.Fields))
	for i, field := range to.Fields {
		if !field.Dropped && source.more() {
			a.row[i], source.at = row[source.at], source.at+1
		}
	}
	return a.row
}

func (a *activation) emitRow(shape *types.RecordShape, row []types.Value) error {
	if a.result.spread {
		return a.emitValues(row...)
	}
	record, err := shape.Encode(&a.arena, row)
	if err != nil {
		return err
	}
	return a.emitRecord(types.StringValue(record))
}

// emitRecord checks the constraints of a domain over the record's type.
func (a *activation) emitRecord(record types.Value) error {
	record, err := a.result.convert(a, record, expr.Of(a.result.Typ.Underlying()), a.result.Typed)
	if err != nil {
		return err
	}
	return a.emitValues(record)
}

// maxPendingBytes is about the most that a set holds as vectors, before the host takes them.
const maxPendingBytes = 64 << 10

func (a *activation) emitValues(row ...types.Value) error {
	for i, column := range a.out {
		column.AppendValue(row[i])
		a.outBytes += len(row[i].Str)
	}
	rows := a.out[0].Len()
	if !a.definition.ReturnsSet || rows < types.BatchSize && a.outBytes < maxPendingBytes {
		return nil
	}
	err := a.host.Keep(&types.Batch{Columns: a.out, Sel: types.All(rows)})
	for i, t := range a.call.ResultTypes() {
		a.out[i].Reset(t.Kind, 0)
	}
	a.outBytes = 0
	return err
}

func returnQuery(stmt *syntax.ReturnQuery) step {
	from := newSource(stmt.Query, false)
	var last *types.RecordShape
	return proceed(func(a *activation) error {
		s, vars, err := from.only(a)
		if err != nil {
			return err
		}
		if s.selectsInto() {
			return pgerr.New(pgerr.SyntaxError, "SELECT INTO query does not return tuples")
		}
		r, err := s.start(a, vars, ToRun)
		if err != nil {
			return err
		}
		defer r.Close()
		columns, hasRows := r.Columns()
		if !hasRows {
			return pgerr.New(pgerr.SyntaxError, "query does not return tuples")
		}
		last = shapeOf(last, columns)
		if a.rowCount, err = a.emitAll(r, last); err == nil {
			a.setFound(a.rowCount > 0)
		}
		return err
	})
}

func (a *activation) emitAll(r run, shape *types.RecordShape) (count int64, err error) {
	const mismatch = "structure of query does not match function result type"
	wanted := shape
	if !a.result.isRow {
		err = checkFields(shape.Fields, []types.Field{{Type: a.result.Typ, Typmod: types.NoTypmod}}, mismatch)
	} else if a.result.shape != nil {
		wanted = a.result.shape
		err = checkFields(shape.Fields, wanted.Fields, mismatch)
	}
	for err = inSQL(err, r.sql); err == nil; count++ {
		row, found, readErr := r.next(types.BatchSize)
		switch {
		case !found:
			return count, readErr
		case a.result.isRow:
			err = a.emitRow(wanted, a.align(shape, row, wanted))
		default:
			err = a.emitValues(row...)
		}
	}
	return 0, err
}
