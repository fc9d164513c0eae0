package inet

import (
	"net/netip"
	"strconv"
	"strings"
)

// compatible is the start of an IPv6 address whose end is written as an IPv4 one.
const compatible = "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"

// AppendHost appends the address alone.
func (v Value) AppendHost(dst []byte) []byte {
	if tail, ok := strings.CutPrefix(v.Bytes(), compatible); ok && tail[:2] != "\x00\x00" {
		return netip.AddrFrom4([4]byte([]byte(tail))).AppendTo(append(dst, "::"...))
	}
	return v.Addr().AppendTo(dst)
}

// AppendFull appends the address and the length of the netmask.
func (v Value) AppendFull(dst []byte) []byte { return v.appendBits(v.AppendHost(dst)) }

// AppendText is AppendFull, except that a single host has no netmask.
func (v Value) AppendText(dst []byte) []byte {
	if v.Bits() == 8*len(v.Bytes()) {
		return v.AppendHost(dst)
	}
	return v.AppendFull(dst)
}

func (v Value) appendBits(dst []byte) []byte {
	return strconv.AppendInt(append(dst, '/'), int64(v.Bits()), 10)
}

// AppendShort appends a network without the octets or groups that lie beyond its netmask.
func (v Value) AppendShort(dst []byte) []byte {
	if v.Family() == 4 {
		return v.appendBits(appendOctets(dst, v.Bytes()[:max(1, (v.Bits()+7)/8)]))
	}
	groups := v.Bytes()[:2*max(2, (v.Bits()+15)/16)]
	start, end := zeroRun(groups)
	// What follows ::, or ::ffff:, may be an IPv4 address.
	dotted := start == 0 && (end == 12 || end == 10 && groups[10:min(12, len(groups))] == "\xff\xff")
	for i := 0; i < len(groups); i += 2 {
		if i == start {
			if dst, i = append(dst, "::"...), end; i == len(groups) {
				break
			}
		} else if i > 0 {
			dst = append(dst, ':')
		}
		if dotted && i >= 12 {
			return v.appendBits(appendOctets(dst, groups[i:max(14, (v.Bits()+7)/8)]))
		}
		dst = strconv.AppendInt(dst, int64(groups[i])<<8|int64(groups[i+1]), 16)
	}
	return v.appendBits(dst)
}

// zeroRun finds the longest run of zero groups, as offsets. They are -1 if there is none.
func zeroRun(groups string) (start, end int) {
	start, end = -1, -1
	for from, i := 0, 0; i < len(groups); i += 2 {
		if groups[i]|groups[i+1] != 0 {
			from = i + 2
		} else if i+2-from > end-start {
			start, end = from, i+2
		}
	}
	return start, end
}

func appendOctets(dst []byte, octets string) []byte {
	for i := range len(octets) {
		dst = append(strconv.AppendInt(dst, int64(octets[i]), 10), '.')
	}
	return dst[:len(dst)-1]
}
