package collation

import (
	"bytes"
	"encoding/hex"
	"hash/crc32"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/collate"
)

// named tries the C library's locales first.
func named(t testing.TB, name string) Collator {
	t.Helper()
	if locale, ok := Libc(name); ok {
		return locale.Collator
	}
	locale, _, err := ICU(name)
	if err != nil {
		t.Fatal(err)
	}
	return locale.Collator
}

// orders were recorded from glibc 2.36 and ICU 72.
var orders = map[string]string{
	"en_US.UTF-8":      "$1|10|2-a|-2a|9|a|A|á| ab|a b|a-b|ab|ab |Ab|a c|_b|ss|ß|Z|я|中",
	"sv_SE.UTF-8":      "a|w|z|å|ä|Ö",
	"nb_NO.UTF-8":      "z|æ|ø|å",
	"es_ES.UTF-8":      "a c|ab|nz|ña|o",
	"en_CA.UTF-8":      "A|a|B|b",
	"en-US":            " ab|_b|-2a|$1|10|2-a|9|a|A|á|a b|a c|a-b|ab|Ab|ab |ss|ß|Z|я|中",
	"und-u-ka-shifted": "$1|10|-2a|2-a|9|a|A|á| ab|a b|a-b|ab|ab |Ab|a c|_b|ss|ß|Z|я|中",
	"und-u-kn":         "a|a0b2|a1|a02|a2|a10|a999999999|a1234567890",
	"und-u-kf-upper":   "A|a|Á|á|b",
	"und-u-ks-level1":  "A|a|á|b",
	"da":               "Abe|abe|zoo|Aarhus",
	"cs":               "cz|h|ch|i",
	"fr-CA":            "cote|côte|coté|côté",
	"de-u-co-phonebk":  "Mud|Müller|Muffe",
}

func TestOrders(t *testing.T) {
	for name, order := range orders {
		c, texts := named(t, name), strings.Split(order, "|")
		for i, low := range texts {
			for _, high := range texts[i+1:] {
				if c.Compare(low, high) >= 0 || bytes.Compare(c.AppendKey(nil, low), c.AppendKey(nil, high)) >= 0 {
					t.Errorf("%s: %q is not below %q", name, low, high)
				}
			}
		}
	}
}

// If this fails, stored keys have changed: change Version too.
func TestKeysBelongToTheVersion(t *testing.T) {
	var sample []rune
	for r := rune(1); r < 0x11000; r++ {
		if utf8.ValidRune(r) {
			sample = append(sample, r)
		}
	}
	for _, pinned := range []struct {
		name, key string
		all       uint32
	}{
		{"en_US.UTF-8", "15ef14ed0000204700ff0800032f030200c3842d37", 0xcccf27d0},
		{"sv-u-kn", "1907010d14e714ed0000000300000000c3842d37", 0x1fdc688b},
	} {
		c := named(t, pinned.name)
		key, all := hex.EncodeToString(c.AppendKey(nil, "Ä-7")), crc32.ChecksumIEEE(c.AppendKey(nil, string(sample)))
		if key != pinned.key || all != pinned.all || Version != "23.6.2.0.1" {
			t.Errorf("version %s: {%q, %q, %#x}", Version, pinned.name, key, all)
		}
	}
}

func TestShortcutForASCIIAgreesWithEveryTable(t *testing.T) {
	var text []byte
	for first := range byte(utf8.RuneSelf) {
		for second := byte(' '); second < utf8.RuneSelf; second++ {
			text = append(text, first, second)
		}
	}
	shortened := 0
	for _, tag := range collate.Supported() {
		r := &rules{specification: "icu:" + tag.String()}
		if r.prepare(); r.ascii == nil {
			continue
		}
		shortened++
		if !bytes.Equal(r.worker().tableKey(text), collate.New(tag).Key(new(collate.Buffer), text)) {
			t.Errorf("%s has other keys", tag)
		}
	}
	if shortened == 0 {
		t.Error("no table has the shortcut")
	}
}

func TestStoredCollatorKnowsItsVersion(t *testing.T) {
	c := named(t, "sv_SE")
	stored, _ := c.MarshalText()
	var same, older Collator
	if err := same.UnmarshalText(stored); err != nil || same != c {
		t.Errorf("%s is read as another: %v", stored, err)
	}
	if err := older.UnmarshalText([]byte("libc:sv@1")); err != nil || older == c || older.Current() != c {
		t.Errorf("an older version is not told apart: %v", err)
	}
}

func FuzzCompareAgreesWithKeys(f *testing.F) {
	for name, order := range orders {
		f.Add(name, order, strings.ToUpper(order))
	}
	f.Fuzz(func(t *testing.T, name, a, b string) {
		locale, ok := Libc(name)
		if !ok {
			locale, _, _ = ICU(name)
		}
		if !utf8.ValidString(a) || !utf8.ValidString(b) || strings.Contains(a+b, "\x00") {
			return
		}
		c := locale.Collator
		key := c.AppendKey(nil, a)
		if c.Compare(a, b) != bytes.Compare(key, c.AppendKey(nil, b)) || c.Text(string(key)) != a {
			t.Errorf("%s: %q and %q", name, a, b)
		}
	})
}
