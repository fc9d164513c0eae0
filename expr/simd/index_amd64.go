//go:build !purego

package simd

// findEnds skips the places in s where needle cannot start, judging by its first and last bytes.
// found says that it stopped at a place where both match; otherwise the rest is unexamined.
func findEnds(s, needle string) (skipped int, found bool) {
	const width = 16
	places := len(s) - len(needle) + 1
	if needle == "" || places < width {
		return 0, false
	}
	skipped = findPair(s, places, len(needle)-1, needle[0], needle[len(needle)-1])
	return skipped, skipped < places
}

// findPair returns the least i where s[i] is first and s[i+gap] is last, or else places.
//
//go:noescape
func findPair(s string, places, gap int, first, last byte) int
