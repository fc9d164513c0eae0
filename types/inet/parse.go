package inet

import (
	"encoding/hex"
	"net/netip"
	"strconv"
	"strings"
)

const bits4, bits6 = 32, 128

// Parse reads an inet. The octets at the end of an IPv4 address may be left out, beyond its netmask.
func Parse(text string) (_ Value, ok bool) {
	if strings.Contains(text, ":") {
		return parse6(text)
	}
	address, mask, masked := strings.Cut(text, "/")
	octets, given := decimalOctets(strings.TrimSuffix(address, "."))
	bits, ok := bits4, true
	if masked {
		bits, ok = number(mask, bits4)
	}
	if !ok || given == 0 || bits/8 > given {
		return "", false
	}
	return New(netip.AddrFrom4(octets), bits), true
}

// ParseNetwork reads a cidr, but lets bits to the right of the netmask be set. An IPv4 network may
// be shortened, or in hexadecimal, and its netmask is by default that of its class.
func ParseNetwork(text string) (_ Value, ok bool) {
	if strings.Contains(text, ":") {
		return parse6(text)
	}
	address, mask, masked := strings.Cut(text, "/")
	octets, given := decimalOctets(address)
	if strings.HasPrefix(address, "0x") || strings.HasPrefix(address, "0X") {
		octets, given = hexOctets(address[2:])
	}
	bits, ok := classBits(octets[0], given), true
	if masked {
		bits, ok = number(mask, bits4)
	}
	if !ok || given == 0 {
		return "", false
	}
	return New(netip.AddrFrom4(octets), bits), true
}

// classBits is the netmask of a network's class, widened to cover the octets that were given.
func classBits(first byte, given int) int {
	bits := 8
	switch {
	case first == 224 && given == 1:
		return 4
	case first >= 240:
		bits = 32
	case first >= 224:
	case first >= 192:
		bits = 24
	case first >= 128:
		bits = 16
	}
	return max(bits, 8*given)
}

func number(digits string, limit int) (n int, ok bool) {
	x, err := strconv.ParseUint(digits, 10, 8)
	return int(x), err == nil && int(x) <= limit
}

// decimalOctets reads one to four numbers with dots between them. If it cannot, given is 0.
func decimalOctets(text string) (octets [4]byte, given int) {
	for part := range strings.SplitSeq(text, ".") {
		n, ok := number(part, 0xFF)
		if !ok || given == len(octets) {
			return octets, 0
		}
		octets[given] = byte(n)
		given++
	}
	return octets, given
}

func hexOctets(digits string) (octets [4]byte, given int) {
	if len(digits) > 2*len(octets) {
		return octets, 0
	}
	given, err := hex.Decode(octets[:], []byte(digits+strings.Repeat("0", len(digits)%2)))
	if err != nil {
		return octets, 0
	}
	return octets, given
}

func parse6(text string) (_ Value, ok bool) {
	const longest = len("ffff:ffff:ffff:ffff:ffff:ffff:255.255.255.255/128")
	if len(text) > longest {
		return "", false
	}
	address, mask, masked := strings.Cut(text, "/")
	if dots := strings.Count(address, "."); dots == 1 || dots == 2 {
		address += strings.Repeat(".0", 3-dots)
	}
	if !masked {
		mask = strconv.Itoa(bits6)
	}
	prefix, err := netip.ParsePrefix(address + "/" + mask)
	if err != nil {
		return "", false
	}
	return New(prefix.Addr(), prefix.Bits()), true
}
