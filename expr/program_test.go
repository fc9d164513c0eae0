package expr

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pgcalf/pgcalf/types"
)

func newEnv(t testing.TB) *Env { return &Env{Context: t.Context(), Style: new(types.Style)} }

func newPrinter(pretty bool) *Printer {
	return &Printer{Style: new(types.Style), Pretty: pretty, Column: func(id ColumnID) string { return fmt.Sprint("c", id) }}
}

func TestProgramsAgreeWithModel(t *testing.T) {
	g, env := newGenerator(t), newEnv(t)
	var layout Layout
	for id := range 2 * len(samples) {
		layout.Columns = append(layout.Columns, ColumnID(id))
	}
	for range 2000 {
		e := g.expr(max(0, g.IntN(3*len(samples))-2*len(samples)), 1+g.IntN(3))
		program := Compile(e, layout)
		for range 3 {
			cols, sel := g.batch(env)
			checkBatch(t, program, e, env, cols, sel)
		}
	}
}

func checkBatch(t *testing.T, program *Program, e Expr, env *Env, cols []*types.Vector, sel types.Selection) {
	before := slices.Clone(sel)
	got, err := program.Eval(env, cols, sel)
	if err != nil {
		t.Fatal(err)
	}
	var wantRows types.Selection
	for _, row := range sel {
		m := model{env: env}
		for _, col := range cols {
			m.row = append(m.row, col.Get(row))
		}
		want := m.eval(e)
		if got := got.Get(row); got != want {
			t.Fatalf("%s = %v, want %v\nrow %v\nparams %v", newPrinter(false).Print(e), got, want, m.row, env.Params)
		}
		if want.Bool() {
			wantRows = append(wantRows, row)
		}
	}
	if e.Type() == types.Bool {
		if rows, err := program.Filter(env, cols, sel); err != nil || !slices.Equal(rows, wantRows) {
			t.Fatalf("%s passes %v (%v), want %v", newPrinter(false).Print(e), rows, err, wantRows)
		}
	}
	if !slices.Equal(sel, before) {
		t.Fatalf("%s changed its selection", newPrinter(false).Print(e))
	}
}

func integer(x int64) Expr { return NewConst(types.Int4, types.IntValue(x)) }

func vectorOf(kind types.Kind, values ...types.Value) *types.Vector {
	v := &types.Vector{Kind: kind}
	for _, value := range values {
		v.AppendValue(value)
	}
	return v
}

func countTo(n int) *types.Vector {
	v := &types.Vector{Kind: types.KindInt32}
	for i := range int64(n) {
		v.AppendValue(types.IntValue(i))
	}
	return v
}

var (
	intColumn = &Column{Of(types.Int4), 0}
	oneColumn = Layout{Columns: []ColumnID{0}}
)

// counted returns a call that gives its argument back, and counts the rows that it is given.
func counted(rows *int, volatility Volatility, arg Expr) Expr {
	identity := Lift1(func(_ *Env, x int32) (int32, error) { *rows++; return x, nil })
	return &Call{Typed: Of(types.Int4), Func: Strict(0, "counted", identity, types.Int4, types.Int4).With(volatility), Args: []Expr{arg}}
}

func TestOnlyNeededRowsAreComputed(t *testing.T) {
	var rows int
	small := &Compare{Op: Lt, Left: intColumn, Right: integer(3)}
	call := counted(&rows, Immutable, intColumn)
	for name, test := range map[string]struct {
		e    Expr
		want int // in two batches of ten rows
	}{
		"and":       {&And{Args: []Expr{small, &IsNull{Arg: call}}}, 6},
		"or":        {&Or{Args: []Expr{small, &IsNull{Arg: call}}}, 14},
		"case":      {&Case{Typed: Of(types.Int4), Whens: []When{{small, call}}, Else: integer(0)}, 6},
		"coalesce":  {&Coalesce{Of(types.Int4), []Expr{intColumn, call}}, 0},
		"null":      {counted(&rows, Volatile, NewNull(Of(types.Int4))), 0},
		"immutable": {counted(&rows, Immutable, integer(1)), 1},
		"stable":    {counted(&rows, Stable, integer(1)), 2},
		"volatile":  {counted(&rows, Volatile, integer(1)), 20},
	} {
		program := Compile(test.e, oneColumn)
		rows = 0
		for range 2 {
			if _, err := program.Eval(newEnv(t), []*types.Vector{countTo(10)}, types.All(10)); err != nil {
				t.Fatal(err)
			}
		}
		if rows != test.want {
			t.Errorf("%s: computed %d rows, want %d", name, rows, test.want)
		}
	}
}

func TestSteadyStateDoesNotAllocate(t *testing.T) {
	var rows int
	param := &Param{Of(types.Int4), 0}
	padded, money := &Column{Of(types.Bpchar), 1}, &Column{Of(types.Numeric), 2}
	program := Compile(&Or{Args: []Expr{
		&And{Args: []Expr{&Compare{Op: Ge, Left: intColumn, Right: param}, &Compare{Op: Lt, Left: intColumn, Right: integer(-1)}}},
		&Compare{Op: Eq, Left: padded, Right: NewConst(types.Bpchar, types.StringValue("AIR"))},
		&Compare{Op: Gt, Left: money, Right: NewConst(types.Numeric, parse(t, types.Numeric, "1e40"))},
		&Quantified{Op: Eq, Left: counted(&rows, Stable, param), Array: &Array{Of(types.Int4.Array), []Expr{integer(-1), integer(-2)}}},
		&IsNull{Arg: &Coalesce{Of(types.Int4), []Expr{NewNull(Of(types.Int4)), intColumn}}},
	}}, Layout{Columns: []ColumnID{0, 1, 2}})
	env, cols := newEnv(t), append([]*types.Vector{countTo(100)}, types.NewVectors(2)...)
	cols[1].Fill(types.KindBytes, types.StringValue(fmt.Sprintf("%-40s", "RAIL")), 100)
	cols[2].Fill(types.KindNumeric, parse(t, types.Numeric, "1.50"), 100)
	env.Params = make([]types.Value, 1)
	allocations := testing.AllocsPerRun(10, func() {
		for _, n := range []int{100, 1} {
			env.Params[0].Int++
			if passed, err := program.Filter(env, cols, types.All(n)); err != nil || len(passed) > 0 {
				t.Fatalf("got %v, %v; want no rows", passed, err)
			}
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations a run", allocations)
	}
}

func TestLongList(t *testing.T) {
	list := &Array{Typed: Of(types.Int4.Array)}
	for i := range int64(200_000) {
		list.Elements = append(list.Elements, integer(1000*i))
	}
	program := Compile(&Quantified{Op: Eq, Left: intColumn, Array: list}, oneColumn)
	rows, err := program.Filter(newEnv(t), []*types.Vector{countTo(types.BatchSize)}, types.All(types.BatchSize))
	if want := []int32{0, 1000, 2000}; err != nil || !slices.Equal(rows, want) {
		t.Errorf("got %v, %v; want %v", rows, err, want)
	}
}

type upperCaseExpander struct{}

func (upperCaseExpander) Expand(packed string) (string, error) { return strings.ToUpper(packed), nil }

func TestPackedRows(t *testing.T) {
	column := &Column{Of(types.Text), 0}
	asStored := Strict(0, "as_stored", Lift1(func(_ *Env, s string) (string, error) { return s, nil }), types.Text, types.Text)
	asStored.ReadsPacked = true
	env, input := newEnv(t), vectorOf(types.KindBytes, types.StringValue("a"), types.StringValue("b"))
	env.Toast, input.PackedMarks()[1] = upperCaseExpander{}, true
	for e, want := range map[Expr][]string{column: {"a", "B"}, &Call{Typed: column.Typed, Func: asStored, Args: []Expr{column}}: {"a", "b"}} {
		got, err := Compile(e, oneColumn).Eval(env, []*types.Vector{input}, types.All(2))
		if err != nil || got.IsPacked(1) || !slices.Equal(types.Values[string](got), want) {
			t.Errorf("%s: got %v, %v; want %v", newPrinter(false).Print(e), got, err, want)
		}
	}
}

func TestSubqueryRunsForEveryRow(t *testing.T) {
	kernels, rows := 0, 0
	layout := Layout{Subquery: func(*Subquery) Kernel {
		kernels++
		return LiftValues(func(_ *Env, args []types.Value) (types.Value, error) {
			rows++
			return types.BoolValue(args[0].Null), nil
		})
	}}
	program := Compile(&Subquery{Typed: Of(types.Bool), Args: []Expr{NewNull(Of(types.Int4))}}, layout)
	got, err := program.Eval(newEnv(t), nil, types.All(3))
	if err != nil || !got.Get(2).Bool() || kernels != 1 || rows != 3 {
		t.Errorf("got %v, %v from %d kernels and %d rows; want true from 1 and 3", got, err, kernels, rows)
	}
}

func BenchmarkFilter(b *testing.B) {
	column := func(t *types.Type, typmod int32, texts ...string) *types.Vector {
		r, v := rand.New(rand.NewPCG(1, 2)), new(types.Vector)
		rows := make([]string, types.BatchSize)
		for i := range rows {
			rows[i] = texts[r.IntN(len(texts))]
		}
		if _, err := types.ParseColumn(new(types.Style), t, typmod, rows, nil, v); err != nil {
			b.Fatal(err)
		}
		return v
	}
	const char10, numeric15x2 = 10 + 4, 15<<16 | 2 + 4
	cols := []*types.Vector{column(types.Numeric, numeric15x2, "0.01", "0.05", "0.09"), column(types.Bpchar, char10, "AIR", "MAIL", "SHIP", "RAIL")}
	discount, mode := &Column{Of(types.Numeric), 0}, &Column{Of(types.Bpchar), 1}
	literal := func(t *types.Type, text string) Expr { return NewConst(t, parse(b, t, text)) }
	for name, e := range map[string]Expr{
		"range":  &And{Args: []Expr{&Compare{Op: Ge, Left: discount, Right: literal(types.Numeric, "0.05")}, &Compare{Op: Lt, Left: discount, Right: literal(types.Numeric, "0.070")}}},
		"bpchar": &Compare{Op: Eq, Left: mode, Right: literal(types.Bpchar, "AIR")},
		"list":   &Quantified{Op: Eq, Left: mode, Array: literal(types.Bpchar.Array, "{MAIL,SHIP}")},
	} {
		for _, rows := range []int{1, types.BatchSize} {
			b.Run(fmt.Sprint(name, "/", rows), func(b *testing.B) {
				env, program := newEnv(b), Compile(e, Layout{Columns: []ColumnID{0, 1}})
				for b.Loop() {
					if _, err := program.Filter(env, cols, types.All(rows)); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
