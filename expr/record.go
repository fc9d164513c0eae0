package expr

import (
	"github.com/pgcalf/pgcalf/types"
)

// Row makes a record: ROW(...), or the whole row of a FROM item.
type Row struct {
	Typed
	Shape  *types.RecordShape
	Fields []Expr // one for each of Shape.Fields; nil for a dropped one
	// Whole names the table, in an expression of its own such as a check, whose row this is.
	Whole string
}

// NewRow returns the Row of a shape.
func NewRow(shape *types.RecordShape, fields []Expr) *Row {
	return &Row{Typed: Of(shape.Type), Shape: shape, Fields: fields}
}

// AnonymousRow returns a Row of type record. If names is nil the fields are f1, f2 and so on.
// A literal keeps its lack of a type, for a cast of the row to settle, and is otherwise text.
func AnonymousRow(names []string, values []Expr) *Row {
	fields := make([]types.Field, len(values))
	for i, e := range values {
		fields[i] = types.Field{Name: types.AnonymousFieldName(i), Type: e.Type(), Typmod: e.Typmod()}
		if names != nil {
			fields[i].Name = names[i]
		}
		if e.Type() == types.Unknown {
			fields[i].Type = types.Text
		}
	}
	return NewRow(types.AnonymousShape(fields), values)
}

// ShapeOfColumns returns the shape of the records that a function with several results gives.
func ShapeOfColumns(columns []ResultColumn) *types.RecordShape {
	fields := make([]types.Field, len(columns))
	for i, column := range columns {
		fields[i] = types.Field{Name: column.Name, Type: column.Type, Typmod: types.NoTypmod}
	}
	return types.AnonymousShape(fields)
}

// Field selects a field of a record.
type Field struct {
	Typed
	Arg   Expr
	Index int // among the fields of the record's type, dropped ones included
	Name  string
}

// NewField selects one of the fields that arg has.
func NewField(arg Expr, fields []types.Field, index int) *Field {
	field := fields[index]
	return &Field{Typed: Typed{field.Type, field.Typmod}, Arg: arg, Index: index, Name: field.Name}
}

// Selects reports whether e is a certain field of a relation's row type.
func (e *Field) Selects(relation types.OID, index int) bool {
	return e.Index == index && e.Arg.Type().Underlying().Definer == relation
}

// FieldsNull is IS [NOT] NULL of a record, which must hold of every field.
type FieldsNull struct {
	predicate
	Arg Expr
	Not bool
}

// Assign is Container with one part replaced by Value. If Container is NULL, so are its other parts.
type Assign struct {
	Typed
	Container Expr
	// The part of a record is a field.
	Shape *types.RecordShape
	Field int
	// The part of an array is an element or a slice, as in a Subscript.
	Slice        bool
	Lower, Upper []Expr

	Value Expr
	// Nested says that Value reads the old part through Operand, to replace a part of that.
	Nested bool
}

func (w *writer) row(e *Row) {
	if e.Whole != "" {
		w.write(types.QuoteIdentifier(e.Whole), ".*")
		return
	}
	w.write("ROW(")
	separator := ""
	fields := e.Shape.Fields
	if e.Typ != types.Record {
		fields = w.newest(e.Typ).Fields
	}
	for i, field := range fields {
		switch {
		case field.Dropped:
			continue
		case i < len(e.Fields):
			w.write(separator, w.PrintItem(e.Fields[i]))
		default:
			w.write(separator, "NULL")
		}
		separator = ", "
	}
	if w.write(")"); e.Typ != types.Record {
		w.label(e.Typed)
	}
}

// keepWhole labels an operand that is a row constructor, which would be read back as a list of fields to compare.
func (w *writer) keepWhole(operand Expr) {
	if row, ok := operand.(*Row); ok && row.Whole == "" && row.Typ == types.Record {
		if _, stored := w.Style.Names.(StoredNames); stored {
			w.label(row.Typed)
		}
	}
}

func (w *writer) field(e *Field) {
	_, chained := e.Arg.(*Field)
	_, subscripted := e.Arg.(*Subscript)
	w.enclosedIf(!chained && !subscripted, e.Arg)
	name := e.Name
	if fields := w.newest(e.Arg.Type().Underlying()).Fields; e.Index < len(fields) {
		name = fields[e.Index].Name
	}
	w.write(".", types.QuoteIdentifier(name))
}

// assign writes what only EXPLAIN shows.
func (w *writer) assign(e *Assign) {
	if e.Shape != nil {
		w.field(NewField(e.Container, e.Shape.Fields, e.Field))
	} else {
		w.subscript(&Subscript{Array: e.Container, Slice: e.Slice, Lower: e.Lower, Upper: e.Upper})
	}
	w.write(" := ")
	w.expr(e.Value)
}
