package numeric

import (
	"bytes"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
)

// randomMagnitude favours the sizes and bit patterns at which the representation changes.
func randomMagnitude(r *rand.Rand) magnitude {
	x := new(big.Int)
	switch r.IntN(4) {
	case 0:
		x.Lsh(big.NewInt(1), uint([]int{1, 62, 63, 64, 127, 128, 192}[r.IntN(7)]))
	case 1:
		x.Set(pow10(r.IntN(60)).toBig())
	default:
		for range 4 {
			x.Lsh(x, 64).Or(x, new(big.Int).SetUint64(r.Uint64()))
		}
		x.Rsh(x, r.UintN(257))
	}
	return fromBig(x.Abs(x.Add(x, big.NewInt(r.Int64N(3)-1))))
}

func randomNumber(r *rand.Rand) Number {
	return finite(r.IntN(2) == 0, randomMagnitude(r), r.IntN(1+r.IntN(45)))
}

func rat(t *testing.T, n Number) *big.Rat {
	t.Helper()
	x, ok := new(big.Rat).SetString(n.String())
	if !ok {
		t.Fatalf("%q is not a decimal", n)
	}
	return x
}

func parse(t *testing.T, text string) Number {
	t.Helper()
	n, err := Parse(text, Bounds{})
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestArithmeticMatchesRationals(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		a, b := randomNumber(r), randomNumber(r)
		x, y := rat(t, a), rat(t, b)
		check := func(op string, f func(a, b Number) (Number, error), want *big.Rat) {
			got, err := f(a, b)
			if rounded := parse(t, want.FloatString(got.Scale())); err != nil || got.Encode() != rounded.Encode() {
				t.Fatalf("%v %s %v = %v, %v; want %v", a, op, b, got, err, rounded)
			}
		}
		check("+", Number.Add, new(big.Rat).Add(x, y))
		check("-", Number.Sub, new(big.Rat).Sub(x, y))
		check("*", Number.Mul, new(big.Rat).Mul(x, y))
		check("round to the scale of", func(a, b Number) (Number, error) { return a.Round(b.Scale()) }, x)
		if !b.IsZero() {
			quotient := new(big.Rat).Quo(x, y)
			whole := new(big.Rat).SetInt(new(big.Int).Quo(quotient.Num(), quotient.Denom()))
			check("/", Number.Div, quotient)
			check("div", Number.DivTrunc, whole)
			check("%", Number.Mod, new(big.Rat).Sub(x, new(big.Rat).Mul(whole, y)))
		}
		if got := a.Compare(b); got != x.Cmp(y) || got != bytes.Compare(a.AppendKey(nil), b.AppendKey(nil)) {
			t.Fatalf("%v and %v compare, or their keys do, wrongly", a, b)
		}
	}
}

func checkForms(t *testing.T, n Number) {
	t.Helper()
	wire := string(n.AppendWire(nil))
	received, err := ParseBinary(wire, Bounds{})
	if err != nil || BinarySize(wire) != len(wire) {
		t.Fatalf("binary form of %v is %x: %v", n, wire, err)
	}
	for form, got := range map[string]Number{"text": parse(t, n.String()), "encoded": Decode(n.Encode()), "binary": received} {
		if got.Encode() != n.Encode() {
			t.Fatalf("%v came back from its %s form as %v", n, form, got)
		}
	}
	if key := n.AppendKey(nil); !bytes.Equal(key, n.Trim().AppendKey(nil)) || KeySize(append(key, 0, 0xFF), 0) != len(key) {
		t.Fatalf("%v has the bad key %x", n, key)
	}
}

func TestFormsRoundTrip(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 3000 {
		n := randomNumber(r)
		checkForms(t, n)
		if want := len(strings.TrimLeft(n.mag.toBig().String(), "0")); n.mag.digits() != want {
			t.Fatalf("%v has %d digits, not %d", n, want, n.mag.digits())
		}
	}
}

func TestLimits(t *testing.T) {
	largest := parse(t, "9e131071")
	for name, f := range map[string]func() (Number, error){
		"exponent":      func() (Number, error) { return Parse("1e131072", Bounds{}) },
		"huge exponent": func() (Number, error) { return Parse("1e99999999999999999999", Bounds{}) },
		"scale":         func() (Number, error) { return Parse("1e-16384", Bounds{}) },
		"digits":        func() (Number, error) { return Parse(strings.Repeat("9", 5<<20), Bounds{}) },
		"sum":           func() (Number, error) { return largest.Add(largest) },
		"product":       func() (Number, error) { return largest.Mul(largest) },
		"quotient":      func() (Number, error) { return largest.Div(parse(t, "0.1")) },
		"round":         func() (Number, error) { return largest.Round(-131072) },
		"power":         func() (Number, error) { return FromInt(10).Pow(FromInt(2e9)) },
		"huge power":    func() (Number, error) { return FromInt(2).Pow(largest) },
		"exp":           largest.Exp,
		"factorial":     func() (Number, error) { return Factorial(32178) },
	} {
		if _, err := f(); !pgerr.Is(err, pgerr.NumericValueOutOfRange) {
			t.Errorf("%s: got %v, want an overflow", name, err)
		}
	}
}

func TestSmallValuesDoNotAllocate(t *testing.T) {
	buf := make([]byte, 0, 256)
	allocations := testing.AllocsPerRun(10, func() {
		n, _ := Parse("56586554400.73", Bounds{15, 2})
		n, err := n.Times(FromScaled(-7, 2)).Plus(FromInt(1)).Div(FromInt(1478493))
		if err != nil {
			t.Fatal(err)
		}
		Decode(string(n.Append(buf))).AppendKey(n.AppendWire(n.AppendText(buf)))
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"0", "-1.50", " 1_000.5e-3 ", "0x_FF", "NaN", "-inf", ".5", "1e40"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if n, err := Parse(text, Bounds{}); err == nil {
			checkForms(t, n)
		}
	})
}

func FuzzParseBinary(f *testing.F) {
	f.Add(string(FromScaled(-123456789, 3).AppendWire(nil)))
	f.Fuzz(func(t *testing.T, data string) {
		if BinarySize(data) != len(data) {
			return
		}
		if n, err := ParseBinary(data, Bounds{}); err == nil {
			checkForms(t, n)
		}
	})
}
