package aggregate

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
	"github.com/pgcalf/pgcalf/types/numeric"
)

const groupCount, batchRows = 5, 12

type batch struct {
	groups []int32
	args   []*types.Vector
	sel    types.Selection
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func randomValue(t *testing.T, r *rand.Rand, typ *types.Type, scale int16) types.Value {
	x := int64(r.Uint64()) >> r.IntN(1+r.IntN(64))
	switch {
	case typ == types.Numeric && r.IntN(100) == 0:
		return types.NumericValue(numeric.NaN())
	case typ == types.Numeric:
		return types.NumericValue(numeric.FromScaled(x>>2, scale))
	case typ == types.Interval:
		return types.StringValue(string(datetime.Interval{Micros: x >> 16, Months: r.Int32N(9)}.Encode(nil)))
	case typ == types.Bit || typ == types.Inet:
		text := map[*types.Type]string{types.Bit: "%08b", types.Inet: "10.0.0.%d"}[typ]
		v, err := typ.IO.Parse(nil, fmt.Sprintf(text, uint8(x)), types.NoTypmod)
		must(t, err)
		return v
	case typ.Ranges != nil:
		lower := r.Int64N(50)
		v, err := typ.Ranges.Encode(new(types.Arena), types.NewRange(types.IntValue(lower), types.IntValue(lower+1+r.Int64N(40)), true, false))
		must(t, err)
		return v
	case typ.Elem != nil:
		v, err := types.NewArray(types.IntValue(x%9), types.Null()).Value(typ.Elem)
		must(t, err)
		return v
	case typ == types.Float4 || typ == types.Float8:
		return types.FloatValue(float64(x % 1000))
	case typ.Kind == types.KindBytes:
		return types.StringValue(fmt.Sprint(x % 100))
	}
	return types.IntValue(x)
}

// randomBatches leave the last group empty.
func randomBatches(t *testing.T, r *rand.Rand, args []*types.Type, strict bool) []batch {
	batches := make([]batch, 4)
	for i := range batches {
		b, scale, dense, grouped := &batches[i], int16(r.IntN(3)/2), r.IntN(2) == 0, r.IntN(4) > 0
		b.args = types.NewVectors(len(args))
		for k, typ := range args {
			b.args[k].Reset(typ.Kind, 0)
			for range batchRows {
				v := randomValue(t, r, typ, scale)
				v.Null = !strict && typ.Elem == nil && r.IntN(4) == 0
				b.args[k].AppendValue(v)
			}
		}
		for row := range int32(batchRows) {
			if grouped {
				b.groups = append(b.groups, r.Int32N(groupCount-1))
			}
			if dense || row == 1 || r.IntN(2) == 0 {
				b.sel = append(b.sel, row)
			}
		}
	}
	return batches
}

func actualTypes(f *expr.Func) (args []*types.Type, result *types.Type) {
	actual := map[*types.Type]*types.Type{types.Any: types.Int4, types.AnyElement: types.Numeric, types.AnyNonArray: types.Int4, types.AnyArray: types.Int4.Array,
		types.AnyEnum: types.Bytea, types.AnyRange: types.Int4Range, types.AnyMultirange: types.Int4Range.Ranges.Multirange}
	for _, arg := range f.Args {
		args = append(args, cmp.Or(actual[arg], arg))
	}
	return args, cmp.Or(actual[f.Result], f.Result)
}

func results(t *testing.T, a expr.Accumulator) (values []types.Value) {
	var out types.Vector
	for _, part := range [][2]int{{0, 2}, {2, groupCount}} {
		must(t, a.Final(nil, part[0], part[1], &out))
		for row := range int32(out.Len()) {
			values = append(values, out.Get(row))
		}
	}
	return values
}

func TestMergingGivesTheSameResults(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, f := range Family().Funcs {
		if f.Aggregate == nil || f.Aggregate.StateTypes == nil {
			continue
		}
		args, result := actualTypes(f)
		whole, part, merged := f.Aggregate.New(args, result), f.Aggregate.New(args, result), f.Aggregate.New(args, result)
		states := types.NewVectors(len(f.Aggregate.StateTypes(args)))
		empty := func(a expr.Accumulator) {
			for groups := range groupCount + 1 {
				a.Resize(groups)
			}
		}
		for range 20 {
			empty(whole)
			empty(merged)
			for _, b := range randomBatches(t, r, args, f.Strict) {
				empty(part)
				must(t, whole.Update(nil, b.groups, b.args, b.sel))
				must(t, part.Update(nil, b.groups, b.args, b.sel))
				must(t, part.Partial(0, groupCount, states))
				must(t, merged.Merge(nil, types.All(groupCount), states, types.All(groupCount)))
			}
			got, want := results(t, merged), results(t, whole)
			if !slices.EqualFunc(got, want, func(a, b types.Value) bool {
				return a == b || result == types.Float8 && a.Null == b.Null && math.Abs(a.Float()-b.Float()) < 1e-6
			}) || want[groupCount-1].Null == (f.Name == "count" || f.Name == "regr_count") {
				t.Fatalf("%s%v: merged %+v, whole %+v", f.Name, args, got, want)
			}
		}
	}
}

func TestSumIsExact(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for i := range 400 {
		var sum exactSum
		sum.Resize(groupCount)
		want := slices.Repeat([]types.Value{types.Null()}, groupCount)
		for _, b := range randomBatches(t, r, [][]*types.Type{{types.Int8}, {types.Numeric}}[i%2], true) {
			must(t, sum.Update(nil, b.groups, b.args, b.sel))
			for _, row := range b.sel {
				total, n := &want[explicit(b.groups)[row]], exactValue(b.args[0], row)
				if !total.Null {
					n = n.Plus(numeric.Decode(total.Str))
				}
				*total = types.NumericValue(n)
			}
		}
		if got := results(t, &sum); !slices.Equal(got, want) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	}
}

func BenchmarkSum(b *testing.B) {
	var prices types.Vector
	prices.Fill(types.KindNumeric, types.NumericValue(numeric.FromScaled(5658655, 2)), types.BatchSize)
	r, groups, args := rand.New(rand.NewPCG(3, 3)), make([]int32, types.BatchSize), []*types.Vector{&prices}
	for row := range groups {
		groups[row] = r.Int32N(4)
	}
	var sum exactSum
	sum.Resize(4)
	for b.Loop() {
		if err := sum.Update(nil, groups, args, types.All(types.BatchSize)); err != nil {
			b.Fatal(err)
		}
	}
}
