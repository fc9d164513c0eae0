package expr

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pgcalf/pgcalf/types"
)

// samples are the values that random expressions and batches are made of. A column takes its
// values from one group, so that numerics are often scaled and bpchars often of one width.
var samples = []struct {
	t      *types.Type
	groups []string
}{
	{types.Bool, []string{"t,f"}},
	{types.Int2, []string{"-32768,-1,0,1,32767"}},
	{types.Int4, []string{"-2147483648,-1,0,1,2,2147483647"}},
	{types.Int8, []string{"-9223372036854775808,-1,0,1,2,9223372036854775807"}},
	{types.Float4, []string{"NaN,-Infinity,-0,0,1.5,Infinity"}},
	{types.Float8, []string{"NaN,-Infinity,-0,0,1.5,Infinity"}},
	{types.Numeric, []string{
		"-4611686018427387903,-2,-1,0,1,2,4611686018427387903", "-1.50,-1.00,0.00,0.05,1.00,1.50,NaN", "-1.505,-0.001,0.050,1.499,1.500",
		"1e30,-1e30,Infinity,-Infinity,NaN,1.500000000000000000000000,1.4999999999999999999999,0.0000000000000000000001",
	}},
	{types.Text, []string{",a,b,a ,ab,eight888,eight889,a text of over sixteen bytes,a text of over sixTeen bytes"}},
	{types.Bpchar, []string{"a,b, ", "a         ,b         ,a        x,          ", ",a,a  ,ab ,a\t"}},
	{types.Interval, []string{"1 day,24 hours,1 mon,30 days,-1 second"}},
}

// generator makes random input. For each of samples there are two columns, an outer column and a parameter.
type generator struct {
	*rand.Rand
	values [][][]types.Value // by sample and group
}

func newGenerator(t *testing.T) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(1, 2)), values: make([][][]types.Value, len(samples))}
	for i, sample := range samples {
		for _, group := range sample.groups {
			var values []types.Value
			for text := range strings.SplitSeq(group, ",") {
				values = append(values, parse(t, sample.t, text))
			}
			g.values[i] = append(g.values[i], values)
		}
	}
	return g
}

func parse(t testing.TB, typ *types.Type, text string) types.Value {
	v, err := typ.IO.Parse(new(types.Style), text, types.NoTypmod)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func oneOf[T any](g *generator, list []T) T { return list[g.IntN(len(list))] }

func (g *generator) coin() bool { return g.IntN(2) == 0 }

func (g *generator) value(sample int) types.Value {
	if g.IntN(12) == 0 {
		return types.Null()
	}
	return oneOf(g, oneOf(g, g.values[sample]))
}

func (g *generator) batch(env *Env) (cols []*types.Vector, sel types.Selection) {
	rows, sparse := 1+g.IntN(40), g.coin()
	for row := range int32(rows) {
		if !sparse || g.coin() {
			sel = append(sel, row)
		}
	}
	cols, env.Params, env.Outer = types.NewVectors(2*len(samples)), nil, make([]types.Value, 2*len(samples))
	for i, col := range cols {
		sample := i % len(samples)
		group, nullable := oneOf(g, g.values[sample]), g.coin()
		col.Reset(samples[sample].t.Kind, 0)
		for range rows {
			if nullable && g.IntN(4) == 0 {
				col.AppendValue(types.Null())
			} else {
				col.AppendValue(oneOf(g, group))
			}
		}
		if g.IntN(10) == 0 {
			col.Repeat(col, 0, rows)
		}
		env.Params, env.Outer = append(env.Params, g.value(sample)), append(env.Outer, g.value(sample))
	}
	return cols, sel
}

func (g *generator) list(n, sample, depth int) (list []Expr) {
	for range n {
		list = append(list, g.expr(sample, depth))
	}
	return list
}

// expr makes an expression of a sample's type. At a negative depth it reads no input column.
func (g *generator) expr(sample, depth int) Expr {
	typed := Of(samples[sample].t)
	if sample == 0 && depth > 0 && g.IntN(5) > 0 {
		return g.predicate(depth - 1)
	}
	if depth <= 0 || g.coin() {
		switch choice := g.IntN(6); {
		case choice > 2 && depth >= 0:
			return &Column{typed, ColumnID(sample + g.IntN(2)*len(samples))}
		case choice == 0:
			return &Column{typed, ColumnID(sample + 2*len(samples))}
		case choice == 1:
			return &Param{typed, sample}
		}
		return &Const{typed, g.value(sample)}
	}
	args := g.list(3, sample, depth-1)
	equals := func(e Expr) Expr { return &Compare{Op: Eq, Left: &Operand{typed}, Right: e} }
	switch g.IntN(5) {
	case 0:
		return &Coalesce{typed, args}
	case 1:
		return &Extremum{Typed: typed, Greatest: g.coin(), Args: args}
	case 2:
		return &NullIf{typed, args[0], equals(args[1])}
	case 3:
		return &Case{typed, args[0], []When{{equals(args[1]), args[2]}, {equals(args[2]), args[0]}}, args[1]}
	}
	return &Case{typed, nil, []When{{g.expr(0, depth-1), args[0]}, {g.expr(0, depth-1), args[1]}}, args[2]}
}

func (g *generator) predicate(depth int) Expr {
	sample, op := g.IntN(len(samples)), CompareOp(1+g.IntN(6))
	t, left := samples[sample].t, g.expr(sample, depth)
	switch g.IntN(10) {
	case 0:
		return &And{Args: g.list(3, 0, depth)}
	case 1:
		return &Or{Args: g.list(3, 0, depth)}
	case 2:
		return &Not{Arg: g.expr(0, depth)}
	case 3:
		return &IsNull{Arg: left, Not: g.coin()}
	case 4:
		return &IsBool{Arg: g.expr(0, depth), Value: g.coin(), Not: g.coin()}
	case 5, 6:
		elements := g.list(oneOf(g, []int{0, 2, shortList + 1}), sample, -g.IntN(2))
		return &Quantified{Op: oneOf(g, []CompareOp{op, Eq, Ne}), All: g.coin(), Left: left, Array: &Array{Of(t.Array), elements}}
	case 7:
		return &And{Args: []Expr{&Compare{Op: op, Left: left, Right: g.expr(sample, -1)}, &Compare{Op: Lt + CompareOp(g.IntN(4)), Left: left, Right: g.expr(sample, -1)}}}
	}
	return &Compare{Op: CompareOp(1 + g.IntN(8)), Left: left, Right: g.expr(sample, depth)}
}
