package types

import (
	"net/netip"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/inet"
)

// CategoryNetwork is the category of inet and cidr.
const CategoryNetwork Category = 'I'

// The network addresses. A value is an inet.Value.
var (
	Inet = scalar(869, 1041, "inet", "inet", KindBytes, -1, CategoryNetwork, preferred, inetIO{})
	Cidr = scalar(650, 651, "cidr", "cidr", KindBytes, -1, CategoryNetwork, ordinary, inetIO{network: true})
)

type inetIO struct{ network bool }

const hostBitsDetail = "Value has bits set to right of mask."

func (io inetIO) name() string {
	if io.network {
		return "cidr"
	}
	return "inet"
}

func (io inetIO) Parse(_ *Style, text string, _ int32) (Value, error) {
	parse := inet.Parse
	if io.network {
		parse = inet.ParseNetwork
	}
	v, ok := parse(text)
	switch {
	case !ok:
		return Value{}, errInputSyntax(io.name(), text)
	case io.network && v != v.Network():
		return Value{}, pgerr.New(pgerr.InvalidTextRepresentation, `invalid cidr value: "%s"`, text).WithDetail(hostBitsDetail)
	}
	return StringValue(string(v)), nil
}

func (io inetIO) Format(_ *Style, dst []byte, v Value) []byte {
	if io.network {
		return inet.Value(v.Str).AppendFull(dst)
	}
	return inet.Value(v.Str).AppendText(dst)
}

// The binary form is the family, the netmask's length, whether it is a cidr, the address's size and the address.
const (
	inetHeaderSize           = 4
	wireFamily4, wireFamily6 = 2, 3
)

func (io inetIO) Receive(_ *Style, data string, _ int32) (Value, error) {
	if len(data) < inetHeaderSize {
		return Value{}, checkBinarySize(data, inetHeaderSize)
	}
	invalid := func(what string) (Value, error) {
		return Value{}, pgerr.New(pgerr.InvalidBinaryRepresentation, `invalid %s in external "%s" value`, what, io.name())
	}
	family, bits, size := data[0], int(data[1]), 4
	if family == wireFamily6 {
		size = 16
	}
	switch {
	case family != wireFamily4 && family != wireFamily6:
		return invalid("address family")
	case bits > 8*size:
		return invalid("bits")
	case int(data[3]) != size:
		return invalid("length")
	case len(data) != inetHeaderSize+size:
		return Value{}, checkBinarySize(data, inetHeaderSize+size)
	}
	addr, _ := netip.AddrFromSlice([]byte(data[inetHeaderSize:]))
	v := inet.New(addr, bits)
	if io.network && v != v.Network() {
		return Value{}, pgerr.New(pgerr.InvalidBinaryRepresentation, `invalid external "cidr" value`).WithDetail(hostBitsDetail)
	}
	return StringValue(string(v)), nil
}

func (io inetIO) Send(dst []byte, value Value) []byte {
	v, family := inet.Value(value.Str), byte(wireFamily4)
	if v.Family() == 6 {
		family = wireFamily6
	}
	return append(append(dst, family, byte(v.Bits()), byte(BoolValue(io.network).Int), byte(len(v.Bytes()))), v.Bytes()...)
}
