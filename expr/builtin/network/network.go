// Package network holds the built-in functions, operators and casts of inet and cidr.
//
// This package is internal to pgcalf; its API may change.
package network

import (
	"math/bits"
	"net/netip"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/inet"
)

type value = inet.Value

// Family declares the package's built-ins.
func Family() expr.Family {
	address, cidr, text, int4, int8 := types.Inet, types.Cidr, types.Text, types.Int4, types.Int8
	predicate := func(oid types.OID, name, symbol string, holds func(a, b value) bool) *expr.Func {
		return expr.Strict(oid, name, expr.Pure2(holds), types.Bool, address, address).AsOperator(symbol)
	}
	toCidr := expr.Strict(1715, "cidr", expr.Pure1(value.Network), cidr, address)
	toText := expr.Strict(730, "text", written(value.AppendFull), text, address)
	family := expr.Family{
		Funcs: []*expr.Func{
			toCidr, toText,
			expr.Comparison(926, "network_cmp", address), expr.Sender(2497, "inet_send", address), expr.Sender(2499, "cidr_send", cidr),
			expr.Chooser(3562, "network_larger", address, 1), expr.Chooser(3563, "network_smaller", address, -1),
			expr.Strict(598, "abbrev", written(value.AppendText), text, address),
			expr.Strict(599, "abbrev", written(value.AppendShort), text, cidr),
			expr.Strict(699, "host", written(value.AppendHost), text, address),
			expr.Strict(711, "family", expr.Pure1(func(v value) int32 { return int32(v.Family()) }), int4, address),
			expr.Strict(697, "masklen", expr.Pure1(func(v value) int32 { return int32(v.Bits()) }), int4, address),
			expr.Strict(683, "network", expr.Pure1(value.Network), cidr, address),
			expr.Strict(696, "netmask", expr.Pure1(netmask), address, address),
			expr.Strict(1362, "hostmask", expr.Pure1(func(v value) value { return not(netmask(v)) }), address, address),
			expr.Strict(698, "broadcast", expr.Pure1(broadcast), address, address),
			expr.Strict(605, "set_masklen", expr.Lift2(setMask), address, address, int4),
			expr.Strict(635, "set_masklen", expr.Lift2(setNetworkMask), cidr, cidr, int4),
			expr.Strict(4063, "inet_merge", expr.Lift2(merge), cidr, address, address),
			predicate(4071, "inet_same_family", "", func(a, b value) bool { return a.Family() == b.Family() }),
			predicate(927, "network_sub", "<<", func(a, b value) bool { return a.Bits() > b.Bits() && overlap(a, b) }),
			predicate(928, "network_subeq", "<<=", func(a, b value) bool { return a.Bits() >= b.Bits() && overlap(a, b) }),
			predicate(929, "network_sup", ">>", func(a, b value) bool { return a.Bits() < b.Bits() && overlap(a, b) }),
			predicate(930, "network_supeq", ">>=", func(a, b value) bool { return a.Bits() <= b.Bits() && overlap(a, b) }),
			predicate(3551, "network_overlap", "&&", overlap),
			expr.Strict(2627, "inetnot", expr.Pure1(not), address, address).AsOperator("~"),
			expr.Strict(2628, "inetand", bitwise("AND", func(a, b byte) byte { return a & b }), address, address, address).AsOperator("&"),
			expr.Strict(2629, "inetor", bitwise("OR", func(a, b byte) byte { return a | b }), address, address, address).AsOperator("|"),
			expr.Strict(2630, "inetpl", expr.Lift2(add), address, address, int8).AsOperator("+"),
			expr.Strict(2631, "int8pl_inet", expr.Lift2(func(env *expr.Env, n int64, v value) (value, error) { return add(env, v, n) }), address, int8, address).AsOperator("+"),
			expr.Strict(2632, "inetmi_int8", expr.Lift2(func(env *expr.Env, v value, n int64) (value, error) { return add(env, v, -n) }), address, address, int8).AsOperator("-"),
			expr.Strict(2633, "inetmi", expr.Lift2(subtract), int8, address, address).AsOperator("-"),
		},
		Casts: []expr.CastRule{{Source: cidr, Target: address}, {Source: address, Target: cidr, Context: expr.Assignment, Func: toCidr}},
	}
	for _, source := range []*types.Type{address, cidr} {
		for _, target := range []*types.Type{text, types.Varchar, types.Bpchar} {
			family.Casts = append(family.Casts, expr.CastRule{Source: source, Target: target, Context: expr.Assignment, Func: toText})
		}
	}
	return family
}

func written(form func(value, []byte) []byte) expr.Kernel {
	const usualSize = len("255.255.255.255/32")
	return func(_ *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		values, result := types.Values[value](args[0]), types.Values[string](out)
		for _, row := range sel {
			result[row] = out.Arena.Keep(form(values[row], out.Arena.Buffer(usualSize)))
		}
		return nil
	}
}

// build makes a value of v's family, from its last byte to its first.
func build(v value, maskBits int, byteAt func(i int) byte) value {
	var address [16]byte
	size := len(v.Bytes())
	for i := size - 1; i >= 0; i-- {
		address[i] = byteAt(i)
	}
	addr, _ := netip.AddrFromSlice(address[:size])
	return inet.New(addr, maskBits)
}

func width(v value) int { return 8 * len(v.Bytes()) }

// hostBits gives the bits of one byte of v that lie to the right of its netmask.
func hostBits(v value, i int) byte { return 0xFF >> max(v.Bits()-8*i, 0) }

func netmask(v value) value { return build(v, width(v), func(i int) byte { return ^hostBits(v, i) }) }

func broadcast(v value) value {
	return build(v, v.Bits(), func(i int) byte { return v.Bytes()[i] | hostBits(v, i) })
}

func not(v value) value { return build(v, v.Bits(), func(i int) byte { return ^v.Bytes()[i] }) }

func bitwise(operation string, combine func(a, b byte) byte) expr.Kernel {
	return expr.Lift2(func(_ *expr.Env, a, b value) (value, error) {
		if a.Family() != b.Family() {
			return "", errSizes(operation)
		}
		return build(a, max(a.Bits(), b.Bits()), func(i int) byte { return combine(a.Bytes()[i], b.Bytes()[i]) }), nil
	})
}

func errSizes(operation string) error {
	return pgerr.New(pgerr.InvalidParameterValue, "cannot %s inet values of different sizes", operation)
}

func setMask(_ *expr.Env, v value, length int32) (value, error) {
	switch {
	case length == -1:
		return inet.New(v.Addr(), width(v)), nil
	case length < 0 || int(length) > width(v):
		return "", pgerr.New(pgerr.InvalidParameterValue, "invalid mask length: %d", length)
	}
	return inet.New(v.Addr(), int(length)), nil
}

func setNetworkMask(env *expr.Env, v value, length int32) (value, error) {
	v, err := setMask(env, v, length)
	if err != nil {
		return "", err
	}
	return v.Network(), nil
}

// commonBits counts the leading bits that two networks of one family share.
func commonBits(a, b value) int {
	x, y, limit := a.Bytes(), b.Bytes(), min(a.Bits(), b.Bits())
	for i := range len(x) {
		if x[i] != y[i] {
			return min(limit, 8*i+bits.LeadingZeros8(x[i]^y[i]))
		}
	}
	return limit
}

func overlap(a, b value) bool {
	return a.Family() == b.Family() && commonBits(a, b) == min(a.Bits(), b.Bits())
}

func merge(_ *expr.Env, a, b value) (value, error) {
	if a.Family() != b.Family() {
		return "", pgerr.New(pgerr.InvalidParameterValue, "cannot merge addresses from different families")
	}
	return inet.New(a.Addr(), commonBits(a, b)).Network(), nil
}

func errRange() error { return pgerr.New(pgerr.NumericValueOutOfRange, "result is out of range") }

func add(_ *expr.Env, v value, n int64) (value, error) {
	sum := build(v, v.Bits(), func(i int) byte {
		low := n&0xFF + int64(v.Bytes()[i])
		n = n>>8 + low>>8
		return byte(low)
	})
	if n != 0 {
		return "", errRange()
	}
	return sum, nil
}

func subtract(_ *expr.Env, a, b value) (difference int64, _ error) {
	if a.Family() != b.Family() {
		return 0, errSizes("subtract")
	}
	// The high halves of IPv6 addresses are zero in IPv4 ones.
	halves := func(v value) (high, low uint64) {
		for _, x := range []byte(v.Bytes()) {
			high, low = high<<8|low>>56, low<<8|uint64(x)
		}
		return high, low
	}
	aHigh, aLow := halves(a)
	bHigh, bLow := halves(b)
	low, borrow := bits.Sub64(aLow, bLow, 0)
	if high, under := bits.Sub64(aHigh, bHigh, borrow); high != -under || low>>63 != under {
		return 0, errRange()
	}
	return int64(low), nil
}
