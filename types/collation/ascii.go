package collation

import "unicode/utf8"

// asciiWeights has the weights of each ASCII character, or zeros if it has none. It spares most texts the tables.
type asciiWeights [utf8.RuneSelf]struct {
	primary  uint16
	tertiary byte
}

// findASCII returns nil unless each character has at most one weight at each of three levels, whatever its neighbours.
func (w *worker) findASCII() *asciiWeights {
	ascii := new(asciiWeights)
	for c := range byte(utf8.RuneSelf) {
		if key := w.tableKey([]byte{c}); primarySize(key) == 2 {
			ascii[c].primary, ascii[c].tertiary = uint16(key[0])<<8|uint16(key[1]), key[len(key)-1]
		}
	}
	agrees := func(text ...byte) bool {
		key, _ := ascii.appendTableKey(w.left[:0], text)
		w.left = key
		return string(key) == string(w.tableKey(text))
	}
	for c := range byte(utf8.RuneSelf) {
		if !agrees(c) {
			return nil
		}
	}
	const joiners = "abcdefghijklmnopqrstuvwxyzK'" // of which some locale makes one letter, as of ch
	for _, first := range []byte(joiners) {
		for _, second := range []byte(joiners) {
			if !agrees(first, second) {
				return nil
			}
		}
	}
	return ascii
}

// appendTableKey appends what x/text would, unless the text is not all ASCII.
func (ascii *asciiWeights) appendTableKey(dst, text []byte) (_ []byte, ok bool) {
	start := len(dst)
	for _, c := range text {
		if c >= utf8.RuneSelf {
			return dst, false
		}
		if weight := ascii[c].primary; weight != 0 {
			dst = append(dst, byte(weight>>8), byte(weight))
		}
	}
	letters := (len(dst) - start) / 2
	dst = append(dst, 0, 0)
	for range letters {
		dst = append(dst, plainSecondary...)
	}
	dst = append(dst, 0, 0)
	for _, c := range text {
		if ascii[c].primary != 0 {
			dst = append(dst, ascii[c].tertiary)
		}
	}
	return dst, true
}

// compareASCII decides by the first letters that differ, or returns 0 if it cannot.
func (r *rules) compareASCII(a, b string) int {
	for r.ascii != nil && !r.numeric {
		var x, y uint16
		var known, also bool
		x, a, known = r.nextPrimary(a)
		y, b, also = r.nextPrimary(b)
		switch {
		case !known || !also || x == 0 && y == 0:
			return 0
		case x < y:
			return -1
		case x > y:
			return 1
		}
	}
	return 0
}

// nextPrimary gives the weight 0 at the end. An accent that follows may make another letter of an ASCII one.
func (r *rules) nextPrimary(s string) (weight uint16, rest string, known bool) {
	for ; weight == 0 && s != ""; s = s[1:] {
		if s[0] >= utf8.RuneSelf || len(s) > 1 && s[1] >= utf8.RuneSelf {
			return 0, "", false
		}
		if !r.skips(rune(s[0])) {
			weight = r.ascii[s[0]].primary
		}
	}
	return weight, s, true
}
