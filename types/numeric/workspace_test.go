package numeric

import (
	"math/rand/v2"
	"testing"
)

func TestWorkspaceAgreesWithNumbers(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	operand := func() Number {
		if r.IntN(200) == 0 {
			return []Number{NaN(), Infinity(1), Infinity(-1)}[r.IntN(3)]
		}
		return finite(r.IntN(2) == 0, randomMagnitude(r), 3*r.IntN(2))
	}
	var w Workspace
	for range 2000 {
		var sum Sum
		var total Number
		for range 8 {
			n, m := operand(), operand()
			check := func(name string, quick func(a, b string) (Number, error), want Number) {
				if got, err := quick(n.Encode(), m.Encode()); err != nil || got.Encode() != want.Encode() {
					t.Fatalf("%s(%v, %v) = %v, %v; want %v", name, n, m, got, err, want)
				}
			}
			check("Mul", w.Mul, n.Times(m))
			check("Add", w.Add, n.Plus(m))
			check("Sub", w.Sub, n.Minus(m))
			sum.Add(w.Decode(n.Encode()))
			if total = total.Plus(n); sum.Total().Encode() != total.Encode() {
				t.Fatalf("after %v the sum is %v, want %v", n, sum.Total(), total)
			}
		}
	}
}
