package collation

import (
	"bytes"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// Version identifies the keys that this build makes: the tables, and this package's use of them.
const Version = collate.CLDRVersion + "." + collate.UnicodeVersion + ".1"

// Collator is an order of text. The zero Collator orders by bytes, and equal ones order alike.
// It is safe for concurrent use.
type Collator struct{ rules *rules }

// rules are shared by all the collators of one specification.
type rules struct {
	specification string // "provider:tag"
	version       string

	once               sync.Once
	tag                language.Tag
	capsFirst, numeric bool
	// skipsMarks is set for glibc, in some of whose locales a space is no mark.
	skipsMarks, weighsSpace bool
	// primaries has the weight of each ASCII character, unless its neighbours can change that.
	primaries *[utf8.RuneSelf]uint16
	workers   sync.Pool
}

// interned holds the rules of each stored form. The tables and options allow only so many.
var interned sync.Map

func intern(specification, version string) Collator {
	r, _ := interned.LoadOrStore(specification+"@"+version, &rules{specification: specification, version: version})
	return Collator{r.(*rules)}
}

// Bytewise reports whether c orders by bytes.
func (c Collator) Bytewise() bool { return c.rules == nil }

// Current returns c as this build has it. It differs from c if that was stored under another Version.
func (c Collator) Current() Collator {
	if c.rules == nil || c.rules.version == Version {
		return c
	}
	return intern(c.rules.specification, Version)
}

// MarshalText gives the stored form, "provider:tag@version".
func (c Collator) MarshalText() ([]byte, error) {
	if c.rules == nil {
		return nil, nil
	}
	return []byte(c.rules.specification + "@" + c.rules.version), nil
}

// UnmarshalText reads the stored form.
func (c *Collator) UnmarshalText(text []byte) error {
	*c = Collator{}
	if specification, version, ok := strings.Cut(string(text), "@"); ok {
		*c = intern(specification, version)
	}
	return nil
}

// Compare returns -1, 0 or 1 as a is below, equal to or above b.
func (c Collator) Compare(a, b string) int {
	if c.rules == nil || a == b {
		return strings.Compare(a, b)
	}
	c.rules.once.Do(c.rules.prepare)
	if order := c.rules.compareASCII(a, b); order != 0 {
		return order
	}
	w := c.rules.worker()
	defer c.rules.release(w)
	w.left, w.right = w.appendKey(w.left[:0], a), w.appendKey(w.right[:0], b)
	return bytes.Compare(w.left, w.right)
}

// AppendKey appends bytes that order as s does, and that end with s.
func (c Collator) AppendKey(dst []byte, s string) []byte {
	if c.rules == nil {
		return append(dst, s...)
	}
	c.rules.once.Do(c.rules.prepare)
	w := c.rules.worker()
	defer c.rules.release(w)
	return w.appendKey(dst, s)
}

// Text returns the text that a key was made from.
func (c Collator) Text(key string) string {
	if c.rules == nil {
		return key
	}
	return key[strings.LastIndexByte(key, 0)+1:]
}

func (r *rules) prepare() {
	provider, tag, _ := strings.Cut(r.specification, ":")
	r.tag = language.Make(tag)
	r.capsFirst, r.numeric = r.tag.TypeForKey("kf") == "upper", r.tag.TypeForKey("kn") == "true"
	r.skipsMarks, r.weighsSpace = provider == "libc", tag == "es" || strings.HasPrefix(tag, "pl")
	if r.numeric {
		r.tag = language.Make(strings.Replace(tag, "kn-true", "kn-false", 1))
	}
	w := r.worker()
	defer r.release(w)
	r.primaries = w.independentPrimaries()
}

// independentPrimaries returns nil if the locale gives some pair of characters, such as ch, a weight of its own.
func (w *worker) independentPrimaries() *[utf8.RuneSelf]uint16 {
	primaries := func(s ...byte) string {
		key := w.appendKey(w.left[:0], string(s))
		w.left = key
		return string(key[:primarySize(key)])
	}
	var weights [utf8.RuneSelf]uint16
	var forms [utf8.RuneSelf]string
	for c := range byte(utf8.RuneSelf) {
		if forms[c] = primaries(c); len(forms[c]) == 2 {
			weights[c] = uint16(forms[c][0])<<8 | uint16(forms[c][1])
		} else if forms[c] != "" {
			return nil
		}
	}
	const sample = "abcdefghijklmnopqrstuvwxyz1'"
	for _, first := range []byte(sample) {
		for _, second := range []byte(sample) {
			if primaries(first, second) != forms[first]+forms[second] {
				return nil
			}
		}
	}
	return &weights
}

// compareASCII decides by the first letters that differ, or returns 0 if it cannot.
func (r *rules) compareASCII(a, b string) int {
	for r.primaries != nil {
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
		weight = r.primaries[s[0]]
	}
	return weight, s, true
}
