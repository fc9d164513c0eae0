package query

import (
	"iter"
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// FieldColumns lists the place of each live field of an Unpacked call, with its column.
func (set SetCall) FieldColumns() iter.Seq2[int, expr.ColumnID] {
	return func(yield func(int, expr.ColumnID) bool) {
		columns := set.Columns
		for i, field := range set.Unpacked.Fields {
			if field.Dropped {
				continue
			}
			if !yield(i, columns[0]) {
				return
			}
			columns = columns[1:]
		}
	}
}

// columnsOfField lists the columns that hold a field of a relation's row type.
func (f *Function) columnsOfField(relation types.OID, field int) (ids []expr.ColumnID) {
	for _, set := range f.Calls {
		if set.Unpacked == nil || set.Unpacked.Type.Definer != relation {
			continue
		}
		for i, id := range set.FieldColumns() {
			if i == field {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// newestFields returns the fields that the composite result of a call has by now, or nil for any other.
func (w *writer) newestFields(set SetCall) []types.Field {
	if set.Unpacked == nil || set.Unpacked.Type == types.Record || w.Style.Names == nil {
		return nil
	}
	if t := w.Style.Names.Type(set.Unpacked.Type.OID); t != nil && len(t.Fields) >= len(set.Unpacked.Fields) {
		return t.Fields
	}
	return nil
}

// declareFunction names the columns by their places, which move when a composite type gains or loses a field.
func (w *writer) declareFunction(f *Function) {
	type addition struct {
		place int
		name  string
	}
	var ids []expr.ColumnID
	var added []addition
	for _, set := range f.Calls {
		fields := w.newestFields(set)
		if fields == nil {
			ids = append(ids, set.Columns...)
			continue
		}
		for i, id := range set.FieldColumns() {
			if !fields[i].Dropped {
				ids = append(ids, id)
			}
		}
		for _, field := range fields[len(set.Unpacked.Fields):] {
			if !field.Dropped {
				added = append(added, addition{len(ids) + len(added), field.Name})
			}
		}
	}
	if f.Ordinality != nil {
		ids = append(ids, f.Ordinality.ID)
	}
	w.declareRange(f, f.Alias, ids, nil)
	names := w.ranges[f]
	for _, a := range added {
		names.columns = slices.Insert(names.columns, a.place, unique(a.name, names.columns))
	}
}

func (w *writer) function(f *Function) string {
	first, names := f.Calls[0], w.ranges[f]
	defined := first.Call.Func.Expected
	if len(f.Calls) == 1 && defined != nil &&
		slices.EqualFunc(defined.Fields, names.columns, func(field types.Field, name string) bool { return field.Name == name }) {
		return w.rangeCall(first) + " " + types.QuoteIdentifier(names.alias) + w.columnDefinitions(defined)
	}
	sql := joinEach(f.Calls, ", ", func(set SetCall) string {
		if defined := set.Call.Func.Expected; defined != nil {
			return w.rangeCall(set) + " AS " + w.columnDefinitions(defined)
		}
		return w.rangeCall(set)
	})
	if len(f.Calls) > 1 && !slices.ContainsFunc(f.Calls, func(set SetCall) bool { return !set.unnestsArray() }) {
		sql = "UNNEST(" + joinEach(f.Calls, ", ", func(set SetCall) string { return w.expr(set.Call.Args[0]) }) + ")"
	} else if len(f.Calls) > 1 || defined != nil {
		sql = "ROWS FROM(" + sql + ")"
	}
	if f.Ordinality != nil {
		sql += " WITH ORDINALITY"
	}
	return sql + w.alias(f, "")
}

func (set SetCall) unnestsArray() bool {
	f := set.Call.Func
	return f.Name == "unnest" && f.Routine == nil && f.Expected == nil && !set.Expression
}

// rangeCall writes a call in FROM, where an expression must look like one.
func (w *writer) rangeCall(set SetCall) string {
	if !set.Expression {
		return w.expr(set.Call)
	}
	e := set.Call.Args[0]
	switch e.(type) {
	case *expr.Coalesce, *expr.Extremum, *expr.NullIf:
		return w.expr(e)
	}
	if call, ok := e.(*expr.Call); expr.ValueKeyword(e) != "" || ok && call.Func.Name == "pg_collation_for" && call.Syntax == expr.KeywordSyntax {
		return w.expr(e)
	}
	return "CAST(" + w.expr(e) + " AS " + expr.TypeName(w.Style.Names, expr.TypeOf(e)) + ")"
}

func (w *writer) columnDefinitions(shape *types.RecordShape) string {
	return "(" + joinEach(shape.Fields, ", ", func(field types.Field) string {
		sql := types.QuoteIdentifier(field.Name) + " " + expr.TypeName(w.Style.Names, expr.Typed{Typ: field.Type, Mod: field.Typmod})
		if field.Collation.OID != 0 {
			sql += expr.CollateClause(w.Style.Names, field.Collation.OID)
		}
		return sql
	}) + ")"
}
