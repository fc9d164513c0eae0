package collation

import (
	"bytes"
	"strings"
	"sync"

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
	ascii                   *asciiWeights // or nil
	workers                 sync.Pool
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
	r.ascii = w.findASCII()
}
