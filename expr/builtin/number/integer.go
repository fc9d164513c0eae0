package number

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/expr/simd"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/numeric"
)

func integerFuncs() []*expr.Func {
	return slices.Concat(
		integerOperators[int16](arithmeticOIDs{176, 180, 152, 153}, signOIDs{1911, 213, 1253, 1398}, 155, 940), bitOperators[int16](1892),
		integerOperators[int32](arithmeticOIDs{177, 181, 141, 154}, signOIDs{1912, 212, 1251, 1397}, 156, 941), bitOperators[int32](1898),
		integerOperators[int64](arithmeticOIDs{463, 464, 465, 466}, signOIDs{1910, 462, 1230, 1396}, 945, 947), bitOperators[int64](1904),
		[]*expr.Func{
			binary(5044, "gcd", types.Int4, checked2(gcd[int32])), binary(5045, "gcd", types.Int8, checked2(gcd[int64])),
			binary(5046, "lcm", types.Int4, checked2(lcm[int32])), binary(5047, "lcm", types.Int8, checked2(lcm[int64])),
		})
}

func integerOperators[T integer](oids arithmeticOIDs, signs signOIDs, percent, mod types.OID) []*expr.Func {
	t := integerType[T]()
	return slices.Concat(
		arithmetic(t, oids, hot(addIntegers[T], addInteger[T]), hot(subIntegers[T], subInteger[T]), hot(mulIntegers[T], mulInteger[T]), divIntegers[T]),
		signFuncs(t, signs, convert[T, T], checked1(negInteger[T]), checked1(absInteger[T])),
		[]*expr.Func{binary(percent, t.Name+"mod", t, modIntegers[T]).AsOperator("%"), binary(mod, "mod", t, modIntegers[T])})
}

func bitOperators[T integer](first types.OID) []*expr.Func {
	t := integerType[T]()
	countMask := int32(max(width[T](), 32) - 1) // as the processors that PostgreSQL runs on do
	return []*expr.Func{
		binary(first, t.Name+"and", t, total2(func(a, b T) T { return a & b })).AsOperator("&"),
		binary(first+1, t.Name+"or", t, total2(func(a, b T) T { return a | b })).AsOperator("|"),
		binary(first+2, t.Name+"xor", t, total2(func(a, b T) T { return a ^ b })).AsOperator("#"),
		unary(first+3, t.Name+"not", t, total1(func(a T) T { return ^a })).AsOperator("~"),
		expr.Strict(first+4, t.Name+"shl", total2(func(a T, n int32) T { return a << (n & countMask) }), t, t, types.Int4).AsOperator("<<"),
		expr.Strict(first+5, t.Name+"shr", total2(func(a T, n int32) T { return a >> (n & countMask) }), t, t, types.Int4).AsOperator(">>"),
	}
}

func width[T machine]() int { return 8 * int(unsafe.Sizeof(T(0))) }

func integerType[T integer]() *types.Type {
	switch width[T]() {
	case 16:
		return types.Int2
	case 32:
		return types.Int4
	}
	return types.Int8
}

// inRange returns x, or an error if the calculation of x overflowed.
func inRange[T integer](x T, ok bool) (T, error) {
	if !ok {
		return 0, pgerr.New(pgerr.NumericValueOutOfRange, "%s out of range", integerType[T]())
	}
	return x, nil
}

func addInteger[T integer](a, b T) (T, error) { return inRange(a+b, (a+b > a) == (b > 0)) }
func subInteger[T integer](a, b T) (T, error) { return inRange(a-b, (a-b < a) == (b > 0)) }
func negInteger[T integer](a T) (T, error)    { return subInteger(0, a) }
func absInteger[T integer](a T) (T, error)    { return inRange(max(a, -a), max(a, -a) >= 0) }

func mulInteger[T integer](a, b T) (T, error) {
	if b == -1 {
		return negInteger(a)
	}
	return inRange(a*b, b == 0 || a*b/b == a)
}

func addIntegers[T integer](a, b, result []T) bool {
	a, b = a[:len(result)], b[:len(result)]
	var overflow T
	for i := range result {
		x, y := a[i], b[i]
		sum := x + y
		result[i] = sum
		overflow |= (x ^ sum) & (y ^ sum)
	}
	return overflow >= 0
}

func subIntegers[T integer](a, b, result []T) bool {
	a, b = a[:len(result)], b[:len(result)]
	var overflow T
	for i := range result {
		x, y := a[i], b[i]
		difference := x - y
		result[i] = difference
		overflow |= (x ^ y) & (x ^ difference)
	}
	return overflow >= 0
}

func mulIntegers[T integer](a, b, result []T) bool { return simd.Multiply(a, b, result) < width[T]()-1 }

func bitLen(x int64) int { return bits.Len64(uint64(x)) }

// reciprocal returns 2^64 / d, rounded up, if the divisors are a constant d for which the high half of
// its product with any 32-bit dividend is the quotient. Otherwise it returns 0.
func reciprocal[T integer](divisors *types.Vector, row int32) uint64 {
	if d := int64(types.Values[T](divisors)[row]); divisors.Const && d > 1 && d <= math.MaxUint32 {
		return math.MaxUint64/uint64(d) + 1
	}
	return 0
}

func quotient[T integer](x, d T, reciprocal uint64) T {
	if reciprocal != 0 && uint64(x) <= math.MaxUint32 {
		q, _ := bits.Mul64(uint64(x), reciprocal)
		return T(q)
	}
	return x / d
}

func divIntegers[T integer](_ *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) (err error) {
	a, b, result := types.Values[T](args[0]), types.Values[T](args[1]), types.Values[T](out)
	inverse := reciprocal[T](args[1], sel[0])
	for _, i := range sel {
		switch b[i] {
		case 0:
			return numeric.DivisionByZero()
		case -1:
			if result[i], err = negInteger(a[i]); err != nil {
				return err
			}
		default:
			result[i] = quotient(a[i], b[i], inverse)
		}
	}
	return nil
}

func modIntegers[T integer](_ *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
	a, b, result := types.Values[T](args[0]), types.Values[T](args[1]), types.Values[T](out)
	inverse := reciprocal[T](args[1], sel[0])
	for _, i := range sel {
		if b[i] == 0 {
			return numeric.DivisionByZero()
		}
		result[i] = a[i] - quotient(a[i], b[i], inverse)*b[i]
	}
	return nil
}

func gcd[T integer](a, b T) (T, error) {
	for b != 0 {
		a, b = b, a%b
	}
	return absInteger(a)
}

func lcm[T integer](a, b T) (T, error) {
	divisor, err := gcd(a, b)
	if a == 0 || b == 0 {
		return 0, nil
	}
	if err == nil {
		a, err = mulInteger(a/divisor, b)
	}
	if err != nil {
		return 0, err
	}
	return absInteger(a)
}
