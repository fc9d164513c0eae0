// Package bit holds the built-in functions, operators and casts of bit and bit varying.
//
// This package is internal to pgcalf; its API may change.
package bit

import (
	"bytes"
	"math"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/bitstring"
)

type bits = bitstring.Bits

// Family declares the package's built-ins.
func Family() expr.Family {
	bit, varbit, int4, int8 := types.Bit, types.Varbit, types.Int4, types.Int8
	length := expr.Pure1(func(b bits) int32 { return int32(b.Len()) })
	family := expr.Family{
		Funcs: []*expr.Func{
			expr.Strict(1673, "bitand", operator(And), bit, bit, bit).AsOperator("&"),
			expr.Strict(1674, "bitor", operator(Or), bit, bit, bit).AsOperator("|"),
			expr.Strict(1675, "bitxor", operator(Xor), bit, bit, bit).AsOperator("#"),
			expr.Strict(1676, "bitnot", expr.Pure1(not), bit, bit).AsOperator("~"),
			expr.Strict(1677, "bitshiftleft", expr.Pure2(func(b bits, n int32) bits { return b.Window(int(n), b.Len()) }), bit, bit, int4).AsOperator("<<"),
			expr.Strict(1678, "bitshiftright", expr.Pure2(func(b bits, n int32) bits { return b.Window(-int(n), b.Len()) }), bit, bit, int4).AsOperator(">>"),
			expr.Strict(1679, "bitcat", expr.Lift2(concat), varbit, varbit, varbit).AsOperator("||"),
			expr.Strict(1680, "substring", expr.Lift3(substring), bit, bit, int4, int4),
			expr.Strict(1699, "substring", expr.Pure2(from), bit, bit, int4),
			expr.Strict(3030, "overlay", expr.LiftValues(overlay), bit, bit, bit, int4, int4),
			expr.Strict(3031, "overlay", expr.LiftValues(overlay), bit, bit, bit, int4),
			expr.Strict(1698, "position", expr.Pure2(position), int4, bit, bit),
			expr.Strict(1681, "length", length, int4, bit),
			expr.Strict(1812, "bit_length", length, int4, bit),
			expr.Strict(1682, "octet_length", expr.Pure1(func(b bits) int32 { return int32(len(b.Bytes())) }), int4, bit),
			expr.Strict(3032, "get_bit", expr.Lift2(get), int4, bit, int4),
			expr.Strict(3033, "set_bit", expr.Lift3(set), bit, bit, int4, int4),
			expr.Comparison(1596, "bitcmp", bit), expr.Comparison(1672, "varbitcmp", varbit),
			expr.Sender(2457, "bit_send", bit), expr.Sender(2459, "varbit_send", varbit),
		},
		Casts: []expr.CastRule{{Source: bit, Target: varbit}, {Source: varbit, Target: bit}},
	}
	cast := func(oid types.OID, context expr.CastContext, kernel expr.Kernel, result *types.Type, args ...*types.Type) {
		f := expr.Strict(oid, result.Name, kernel, result, args...)
		family.Funcs = append(family.Funcs, f)
		family.Casts = append(family.Casts, expr.CastRule{Source: args[0], Target: result, Context: context, Func: f})
	}
	cast(1685, expr.Implicit, fit(types.FitBit), bit, bit, int4, types.Bool)
	cast(1687, expr.Implicit, fit(types.FitVarbit), varbit, varbit, int4, types.Bool)
	cast(1683, expr.Explicit, expr.Lift2(fromInteger[int32]), bit, int4, int4)
	cast(2075, expr.Explicit, expr.Lift2(fromInteger[int64]), bit, int8, int4)
	cast(1684, expr.Explicit, toInteger[int32](int4), int4, bit)
	cast(2076, expr.Explicit, toInteger[int64](int8), int8, bit)
	return family
}

func operator(f func(a, b bits) (bits, error)) expr.Kernel {
	return expr.Lift2(func(_ *expr.Env, a, b bits) (bits, error) { return f(a, b) })
}

// And is the operator &.
func And(a, b bitstring.Bits) (bitstring.Bits, error) {
	return combine("AND", a, b, func(i int) byte { return a[i] & b[i] })
}

// Or is the operator |.
func Or(a, b bitstring.Bits) (bitstring.Bits, error) {
	return combine("OR", a, b, func(i int) byte { return a[i] | b[i] })
}

// Xor is the operator #.
func Xor(a, b bitstring.Bits) (bitstring.Bits, error) {
	return combine("XOR", a, b, func(i int) byte { return a[i] ^ b[i] })
}

func combine(operation string, a, b bits, byteAt func(int) byte) (bits, error) {
	if a.Len() != b.Len() {
		return "", pgerr.New(pgerr.StringDataLengthMismatch, "cannot %s bit strings of different sizes", operation)
	}
	return bitstring.Make(a.Len(), byteAt), nil
}

func not(b bits) bits { return bitstring.Make(b.Len(), func(i int) byte { return ^b[i] }) }

func concat(_ *expr.Env, a, b bits) (bits, error) {
	if err := types.CheckBitLength(a.Len() + b.Len()); err != nil {
		return "", err
	}
	return a.Concat(b), nil
}

// between returns what b has of the positions from start up to end, which count from 1.
func between(b bits, start, end int64) bits {
	start, end = max(start, 1), min(end, int64(b.Len())+1)
	return b.Window(int(start-1), int(max(end-start, 0)))
}

func from(b bits, start int32) bits { return between(b, int64(start), math.MaxInt64) }

func errNegativeLength() error {
	return pgerr.New(pgerr.SubstringError, "negative substring length not allowed")
}

func substring(_ *expr.Env, b bits, start, length int32) (bits, error) {
	if length < 0 {
		return "", errNegativeLength()
	}
	return between(b, int64(start), int64(start)+int64(length)), nil
}

func overlay(env *expr.Env, args []types.Value) (types.Value, error) {
	b, replacement, start := bits(args[0].Str), bits(args[1].Str), args[2].Int
	end := start + int64(replacement.Len())
	if len(args) > 3 {
		end = start + args[3].Int
	}
	switch {
	case start < 1:
		return types.Value{}, errNegativeLength()
	case end > math.MaxInt32:
		return types.Value{}, errRange(types.Int4)
	}
	result, err := concat(env, between(b, 1, start), replacement)
	if err == nil {
		result, err = concat(env, result, from(b, int32(end)))
	}
	return types.StringValue(string(result)), err
}

func position(b, needle bits) int32 {
	if b == bitstring.Empty {
		return 0
	}
	return int32(bytes.Index(b.AppendDigits(nil), needle.AppendDigits(nil)) + 1)
}

func get(_ *expr.Env, b bits, n int32) (int32, error) {
	if n < 0 || int(n) >= b.Len() {
		return 0, pgerr.New(pgerr.ArrayElementError, "bit index %d out of valid range (0..%d)", n, b.Len()-1)
	}
	return int32(b.At(int(n))), nil
}

func set(env *expr.Env, b bits, n, value int32) (bits, error) {
	old, err := get(env, b, n)
	switch {
	case err != nil:
		return "", err
	case value&^1 != 0:
		return "", pgerr.New(pgerr.InvalidParameterValue, "new bit must be 0 or 1")
	}
	changed := []byte(b)
	changed[n/8] ^= byte(old^value) << (7 - n%8)
	return bits(changed), nil
}

func fit(apply func(b bits, typmod int32, explicit bool) (bits, error)) expr.Kernel {
	return expr.Lift3(func(_ *expr.Env, b bits, typmod int32, explicit bool) (bits, error) {
		return apply(b, typmod, explicit)
	})
}

// fromInteger gives the lowest bits of x, and copies of its sign where it has too few.
func fromInteger[T int32 | int64](_ *expr.Env, x T, typmod int32) (bits, error) {
	length := max(int(typmod), 1)
	if err := types.CheckBitLength(length); err != nil {
		return "", err
	}
	return bitstring.Make(length, func(i int) byte {
		shift := length - 8*(i+1)
		return byte(x >> max(shift, 0) << max(-shift, 0))
	}), nil
}

func toInteger[T int32 | int64](t *types.Type) expr.Kernel {
	return expr.Lift1(func(_ *expr.Env, b bits) (x T, _ error) {
		if b.Len() > 8*int(t.Length) {
			return 0, errRange(t)
		}
		for i := range b.Len() {
			x = x<<1 | T(b.At(i))
		}
		return x, nil
	})
}

func errRange(t *types.Type) error {
	return pgerr.New(pgerr.NumericValueOutOfRange, "%s out of range", t)
}
