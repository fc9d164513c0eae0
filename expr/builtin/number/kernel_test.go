package number

import (
	"context"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/numeric"
)

var registry = expr.NewRegistry(Family())

func apply(name string, sel types.Selection, args ...*types.Vector) (*types.Vector, error) {
	f, out := registry.Funcs(name)[0], new(types.Vector)
	out.Reset(f.Result.Kind, types.Span(sel))
	return out, f.Kernel(&expr.Env{Context: context.Background()}, args, sel, out)
}

const rows = 24

func randomSelection(r *rand.Rand) (sel types.Selection) {
	for row, gap := r.Int32N(2), 1+r.Int32N(3)*8; row < rows; row += 1 + r.Int32N(gap) {
		sel = append(sel, row)
	}
	return sel
}

// randomOperand has at most so many bits, sign included, and often lies next to a power of two.
func randomOperand(r *rand.Rand, bits int) int64 {
	x := int64(r.Uint64())
	if r.IntN(2) == 0 {
		x = r.Int64N(3) - 1 + 1<<r.IntN(bits)
	}
	return x << (64 - bits) >> (64 - bits)
}

func randomIntegers(r *rand.Rand, t *types.Type) *types.Vector {
	v, bits := new(types.Vector), 1+r.IntN(8*int(t.Length))
	v.Reset(t.Kind, 0)
	for range rows {
		v.AppendValue(types.IntValue(randomOperand(r, bits)))
	}
	if r.IntN(3) == 0 {
		v.Repeat(v, 0, rows)
	}
	return v
}

func TestIntegerOperatorsAreExact(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 10000 {
		typ := []*types.Type{types.Int2, types.Int4, types.Int8}[r.IntN(3)]
		op := r.IntN(5)
		name := typ.Name + []string{"pl", "mi", "mul", "div", "mod"}[op]
		model := []func(z, x, y *big.Int) *big.Int{(*big.Int).Add, (*big.Int).Sub, (*big.Int).Mul, (*big.Int).Quo, (*big.Int).Rem}[op]
		a, b, sel := randomIntegers(r, typ), randomIntegers(r, typ), randomSelection(r)
		out, err := apply(name, sel, a, b)
		fails := false
		for _, row := range sel {
			x, y := big.NewInt(a.Get(row).Int), big.NewInt(b.Get(row).Int)
			if op >= 3 && y.Sign() == 0 {
				fails = true
				break
			}
			want := model(new(big.Int), x, y)
			fails = fails || new(big.Int).Xor(want, new(big.Int).Rsh(want, 128)).BitLen() >= 8*int(typ.Length)
			if err == nil && out.Get(row).Int != want.Int64() {
				t.Fatalf("%s(%v, %v) = %d", name, x, y, out.Get(row).Int)
			}
		}
		if fails != (err != nil) {
			t.Fatalf("%s: should fail: %v; got %v", name, fails, err)
		}
	}
}

func randomScaled(r *rand.Rand) *types.Vector {
	v, bits := new(types.Vector), 1+r.IntN(62)
	v.ResetScaled(int16(r.IntN(1+r.IntN(22))), rows)
	for row := range rows {
		if types.Values[int64](v)[row] = randomOperand(r, bits); r.IntN(200) == 0 {
			types.Values[int64](v)[row] = numeric.ScaledNaN
		}
	}
	return v
}

func TestScaledOperatorsAreExactAndStayScaled(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 5000 {
		op := r.IntN(3)
		name := []string{"numeric_add", "numeric_sub", "numeric_mul"}[op]
		model := []func(a, b decimal) (decimal, error){decimal.Add, decimal.Sub, decimal.Mul}[op]
		a, b, sel := randomScaled(r), randomScaled(r), randomSelection(r)
		out, err := apply(name, sel, a, b)
		if err != nil {
			t.Fatal(err)
		}
		allFit := true
		for _, row := range sel {
			want, err := model(a.Number(row), b.Number(row))
			if err != nil || out.Get(row) != types.NumericValue(want) {
				t.Fatalf("%s(%v, %v) = %v, want %v", name, a.Number(row), b.Number(row), out.Number(row), want)
			}
			_, fits := want.Scaled()
			allFit = allFit && fits && !want.IsNaN()
		}
		if allFit && out.Kind != types.KindScaled {
			t.Fatalf("%s promoted a vector whose values fit", name)
		}
	}
}

func BenchmarkOperators(b *testing.B) {
	var price, discount, out types.Vector
	price.Fill(types.KindNumeric, types.NumericValue(numeric.FromScaled(5658655, 2)), types.BatchSize)
	discount.Fill(types.KindNumeric, types.NumericValue(numeric.FromScaled(7, 2)), types.BatchSize)
	env, args := &expr.Env{Context: context.Background()}, []*types.Vector{&price, &discount}
	for _, name := range []string{"numeric_add", "numeric_mul", "numeric_div"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				out.Reset(types.KindNumeric, types.BatchSize)
				if err := registry.Funcs(name)[0].Kernel(env, args, types.All(types.BatchSize), &out); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
