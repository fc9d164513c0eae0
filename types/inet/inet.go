// Package inet holds the values of inet and cidr: an address and the length of its netmask.
//
// A value is stored in data files: never change its layout. It repeats the network so that values
// order as their bytes do.
//
//	4 or 6 | the network, in 4 or 16 bytes | the netmask's length | the address, in 4 or 16 bytes
//
// This package is internal to pgcalf; its API may change.
package inet

import "net/netip"

// Value is an inet, or a cidr, whose address is its network.
type Value string

// New returns the value of an address with a netmask of so many bits.
func New(addr netip.Addr, bits int) Value {
	var buffer [2 + 2*16]byte
	family := byte(6)
	if addr.Is4() {
		family = 4
	}
	b := append(append(buffer[:0], family), netip.PrefixFrom(addr, bits).Masked().Addr().AsSlice()...)
	return Value(append(append(b, byte(bits)), addr.AsSlice()...))
}

// Family is 4 or 6.
func (v Value) Family() int { return int(v[0]) }

// Bits is the length of the netmask.
func (v Value) Bits() int { return int(v[len(v)/2]) }

// Bytes returns the 4 or 16 bytes of the address.
func (v Value) Bytes() string { return string(v[len(v)/2+1:]) }

// Addr returns the address.
func (v Value) Addr() netip.Addr {
	addr, _ := netip.AddrFromSlice([]byte(v.Bytes()))
	return addr
}

// Prefix returns the address and the length of its netmask.
func (v Value) Prefix() netip.Prefix { return netip.PrefixFrom(v.Addr(), v.Bits()) }

// Network returns v with the bits to the right of its netmask cleared.
func (v Value) Network() Value { return New(v.Prefix().Masked().Addr(), v.Bits()) }
