package expr

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/types"
)

// Routine is the part of a Func that CREATE FUNCTION defined. The binder makes such a Func for each
// way in which a statement calls the function: its Args are the actual types of all the inputs.
type Routine struct {
	*catalog.Function
	SchemaName string
	Written    []WrittenArg // the arguments that are not defaults, as the call gave them

	// Inline, unless nil, is the body as an expression in which the Params are the arguments.
	Inline Expr
	// Ahead, unless nil, is the body, bound and locked with the calling statement. Running it then
	// needs no look-up and no lock.
	Ahead BoundBody
}

// WrittenArg is an argument in a call of a Routine.
type WrittenArg struct {
	Index int // in Call.Args
	Named bool
}

// BoundBody is a function's body in the form in which a Caller runs it.
type BoundBody interface{ BoundBody() }

// Caller runs the bodies of Routines for one statement.
type Caller interface {
	// Call runs f, and appends its rows to out, a vector for each column. Unless f returns a set, it
	// gives at most one. A large set may begin with earlier rows, which are not in out.
	Call(env *Env, f *Func, args []types.Value, out []*types.Vector) (earlier RowReader, _ error)
	// ActAs is Session.ActAs for a part of the statement itself, while none of its workers runs.
	ActAs(role types.OID, why settings.Confinement, do func() error) error
	// NewCrew comes before a Gather starts, in a statement that may or may not call Routines.
	NewCrew(callsRoutines bool) Crew
}

// RowReader gives rows that may be in a file. It is closed with its statement at the latest.
type RowReader interface {
	// Next returns nil at the end.
	Next(limit int) (*types.Batch, error)
	Close()
}

// DeclareRoutine returns the Func that calls r.
func DeclareRoutine(r *Routine, args []*types.Type, result *types.Type, columns []ResultColumn) *Func {
	f := &Func{OID: r.OID, Name: r.Name, Args: args, Result: result, Columns: columns, Strict: r.Strict, Routine: r}
	f.Label(r.Parallel)
	switch r.Volatility {
	case catalog.Stable:
		f.Volatility = Stable
	case catalog.Volatile:
		f.Volatility = Volatile
	}
	if r.ReturnsSet || f.HasColumns() {
		f.Strict = r.Strict && r.ReturnsSet // One row of NULLs is not an empty set.
		f.NewRows = func(*Call) RowSource { return newRoutineRows(f) }
	}
	if r.ReturnsSet {
		return f
	}
	f.NewKernel = func(*Call) Kernel {
		rows := newRoutineRows(f)
		var arena types.Arena
		return LiftValues(func(env *Env, args []types.Value) (types.Value, error) {
			if err := rows.Start(env, args); err != nil {
				return types.Value{}, err
			}
			return rows.value(&arena)
		})
	}
	return f
}

// HasColumns reports whether the result is a record that the function gives as a vector for each of Columns.
func (f *Func) HasColumns() bool { return f.Result == types.Record && len(f.Columns) > 0 }

// ReturnsSet reports whether a call gives any number of rows.
func (f *Func) ReturnsSet() bool { return f.NewRows != nil && f.NewKernel == nil }

// ResultTypes returns the type of each column of the result.
func (f *Func) ResultTypes() []*types.Type {
	if !f.HasColumns() {
		return []*types.Type{f.Result}
	}
	list := make([]*types.Type, len(f.Columns))
	for i, column := range f.Columns {
		list[i] = column.Type
	}
	return list
}

// routineRows runs a Routine to its end, and then gives its rows.
type routineRows struct {
	f       *Func
	types   []*types.Type
	columns []*types.Vector
	earlier RowReader
	given   int
	rows    []int32
	none    bool // a function that returns no set gave no row
	shape   *types.RecordShape
}

func newRoutineRows(f *Func) *routineRows {
	list := f.ResultTypes()
	return &routineRows{f: f, types: list, columns: types.NewVectors(len(list))}
}

func (r *routineRows) Start(env *Env, args []types.Value) (err error) {
	r.closeEarlier()
	for i, column := range r.columns {
		column.Reset(r.types[i].Kind, 0)
	}
	r.given = 0
	if !r.f.Routine.Strict || !slices.ContainsFunc(args, func(v types.Value) bool { return v.Null }) {
		if r.earlier, err = env.Caller.Call(env, r.f, args, r.columns); err != nil {
			return err
		}
	}
	if r.none = !r.f.Routine.ReturnsSet && r.columns[0].Len() == 0; r.none {
		for _, column := range r.columns {
			column.AppendValue(types.Null())
		}
	}
	return nil
}

// value returns the only row as one value.
func (r *routineRows) value(arena *types.Arena) (types.Value, error) {
	if r.none || !r.f.HasColumns() {
		return r.columns[0].Get(0), nil
	}
	if r.shape == nil {
		r.shape = ShapeOfColumns(r.f.Columns)
	}
	fields := make([]types.Value, len(r.columns))
	for i, column := range r.columns {
		fields[i] = column.Get(0)
	}
	record, err := r.shape.Encode(arena, fields)
	return types.StringValue(record), err
}

func (r *routineRows) closeEarlier() {
	if r.earlier != nil {
		r.earlier.Close()
		r.earlier = nil
	}
}

func (r *routineRows) Next(_ *Env, limit int, out []*types.Vector) (int, error) {
	if r.earlier != nil {
		batch, err := r.earlier.Next(min(limit, types.BatchSize))
		if err != nil {
			return 0, err
		} else if batch != nil {
			for i, column := range batch.Columns {
				out[i].Gather(column, batch.Sel)
			}
			return len(batch.Sel), nil
		}
		r.closeEarlier()
	}
	r.rows = r.rows[:0]
	for ; r.given < r.columns[0].Len() && len(r.rows) < min(limit, types.BatchSize); r.given++ {
		r.rows = append(r.rows, int32(r.given))
	}
	for i, column := range r.columns {
		out[i].Gather(column, r.rows)
	}
	if len(r.rows) == 0 && r.given > types.BatchSize { // The operator is kept for other statements.
		r.columns, r.given = types.NewVectors(len(r.columns)), 0
	}
	return len(r.rows), nil
}

// CallsRoutine reports whether e calls a function that CREATE FUNCTION defined.
func CallsRoutine(e Expr) (found bool) {
	Walk(e, func(e Expr) bool {
		call, ok := e.(*Call)
		found = found || ok && call.Func.Routine != nil
		return !found
	})
	return found
}

// FunctionNames is implemented by the types.ObjectNames that have a catalog.
type FunctionNames interface {
	// FunctionName spells the name of a function that DDL made, with its schema if it needs one.
	FunctionName(oid types.OID) (name string, found bool)
}

func (w *writer) routineCall(e *Call) {
	r := e.Func.Routine
	name, found := "", false
	if names, ok := w.Style.Names.(FunctionNames); ok {
		name, found = names.FunctionName(r.OID)
	}
	if !found {
		name = types.QuoteIdentifier(r.SchemaName) + "." + types.QuoteIdentifier(r.Name)
	}
	w.write(name, "(")
	inputs := r.Inputs()
	for i, arg := range r.Written {
		if i > 0 {
			w.write(", ")
		}
		if inputs[arg.Index].Mode == catalog.Variadic {
			w.write("VARIADIC ")
		}
		if arg.Named {
			w.write(types.QuoteIdentifier(inputs[arg.Index].Name), " => ")
		}
		w.expr(e.Args[arg.Index])
	}
	w.write(")")
}
