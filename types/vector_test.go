package types

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pgcalf/pgcalf/types/numeric"
)

// randomValues share a scale more often than not, so that numeric vectors come in both forms.
func randomValues(r *rand.Rand, kind Kind, n int) []Value {
	values, scale, nulls := make([]Value, n), int16(r.IntN(2)), r.IntN(2) == 0
	for i := range values {
		switch x := r.Int64N(2000) - 1000; {
		case nulls && r.IntN(4) == 0:
			values[i] = Null()
		case kind == KindBool:
			values[i] = BoolValue(x > 0)
		case kind == KindFloat32 || kind == KindFloat64:
			values[i] = FloatValue(float64(x) / 4)
		case kind == KindNumeric && r.IntN(30) == 0:
			values[i] = NumericValue(numeric.NaN())
		case kind == KindNumeric:
			values[i] = NumericValue(numeric.FromScaled(x, scale))
		case kind == KindBytes:
			values[i] = StringValue(strings.Repeat("x", r.IntN(4)))
		default:
			values[i] = IntValue(x)
		}
	}
	return values
}

// mutate applies one random operation to a vector and to the slice that models it.
func mutate(r *rand.Rand, kind Kind, v *Vector, model []Value) []Value {
	values := randomValues(r, kind, len(model)+1)
	src := vectorOf(kind, values...)
	var rows []int32
	var picked []Value
	for row := range model {
		if r.IntN(2) == 0 {
			rows, picked = append(rows, int32(row)), append(picked, values[row])
		}
	}
	switch r.IntN(7) {
	case 0:
		v.Gather(src, rows)
		return picked
	case 1:
		v.Append(src, rows)
		return append(model, picked...)
	case 2:
		v.Merge(src, rows)
		for _, row := range rows {
			model[row] = values[row]
		}
	case 3:
		for _, row := range rows {
			v.Set(row, values[row])
			model[row] = values[row]
		}
	case 4:
		v.Fill(kind, values[0], 5)
		return slices.Repeat(values[:1], 5)
	case 5:
		v.Resize(len(model) / 2)
		return model[:len(model)/2]
	default:
		v.AppendValue(values[0])
		return append(model, values[0])
	}
	return model
}

func TestVectorMatchesSlice(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, kind := range []Kind{KindBool, KindInt16, KindInt32, KindInt64, KindFloat32, KindFloat64, KindNumeric, KindBytes} {
		v := vectorOf(kind)
		var model []Value
		for step := range 2000 {
			model = mutate(r, kind, v, model)
			got := make([]Value, v.Len())
			for row := range got {
				got[row] = v.Get(int32(row))
			}
			if !slices.Equal(got, model) {
				t.Fatalf("kind %d, step %d: got %v, want %v", kind, step, got, model)
			}
		}
	}
}

func TestResetLeavesAliasedMemoryAlone(t *testing.T) {
	source := vectorOf(KindInt32, IntValue(1), IntValue(2))
	var v Vector
	if v.Alias(KindInt32, 0, source.Bytes()); v.Len() != 2 || v.Get(1).Int != 2 {
		t.Fatalf("the alias has %v", Values[int32](&v))
	}
	v.Reset(KindInt32, 2)
	if v.Set(1, IntValue(9)); source.Get(1).Int != 2 {
		t.Error("a write reached the source")
	}
}

func TestArenaKeepsStrings(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	var arena Arena
	var got, want []string
	for i := range 500 {
		s := strings.Repeat(string(rune('a'+i%26)), r.IntN(1<<r.IntN(15)))
		got, want = append(got, arena.Keep(append(arena.Buffer(r.IntN(len(s)+1)), s...))), append(want, s)
	}
	if !slices.Equal(got, want) {
		t.Error("a string was overwritten")
	}
}
