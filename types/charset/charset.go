// Package charset knows PostgreSQL's character encodings by name and number, and converts between
// them and UTF-8, in which all text is held.
//
// Invariants:
//   - A conversion fails where a character has no equivalent. Nothing is replaced.
//   - In well-formed text a byte below 0x30, such as a newline, is a character of its own. Other ASCII
//     bytes, the backslash among them, may be the tail of a character.
//
// This package is internal to pgcalf; its API may change.
package charset

import (
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
)

// Charset is an encoding.
type Charset struct {
	Name    string
	MaxSize int // of a character, in bytes
	aliases string
	codec   codec // nil for UTF8, and if it is not built
}

// The encodings whose text needs no conversion.
var (
	SQLASCII = &Charset{"SQL_ASCII", 1, "", iso(charmap.ISO8859_1)}
	UTF8     = &Charset{"UTF8", 4, "unicode", nil}
)

// all is in the order of PostgreSQL's numbers.
var all = [...]*Charset{
	SQLASCII,
	{"EUC_JP", 3, "", multibyte{japanese.EUCJP, eucJPSize}},
	{"EUC_CN", 3, "", multibyte{simplifiedchinese.GBK, eucSize}},
	{"EUC_KR", 3, "", multibyte{korean.EUCKR, eucSize}},
	{"EUC_TW", 4, "", nil},
	{"EUC_JIS_2004", 3, "", nil},
	UTF8,
	{"MULE_INTERNAL", 4, "", nil},
	{"LATIN1", 1, "iso88591", iso(charmap.ISO8859_1)},
	{"LATIN2", 1, "iso88592", iso(charmap.ISO8859_2)},
	{"LATIN3", 1, "iso88593", iso(charmap.ISO8859_3)},
	{"LATIN4", 1, "iso88594", iso(charmap.ISO8859_4)},
	{"LATIN5", 1, "iso88599", iso(charmap.ISO8859_9)},
	{"LATIN6", 1, "iso885910", iso(charmap.ISO8859_10)},
	{"LATIN7", 1, "iso885913", iso(charmap.ISO8859_13)},
	{"LATIN8", 1, "iso885914", iso(charmap.ISO8859_14)},
	{"LATIN9", 1, "iso885915", iso(charmap.ISO8859_15)},
	{"LATIN10", 1, "iso885916", iso(charmap.ISO8859_16)},
	{"WIN1256", 1, "windows1256", codePage(charmap.Windows1256)},
	{"WIN1258", 1, "windows1258 abc tcvn tcvn5712 vscii", codePage(charmap.Windows1258)},
	{"WIN866", 1, "windows866 alt", codePage(charmap.CodePage866)},
	{"WIN874", 1, "windows874", codePage(charmap.Windows874)},
	{"KOI8R", 1, "koi8", codePage(charmap.KOI8R)},
	{"WIN1251", 1, "windows1251 win", codePage(charmap.Windows1251)},
	{"WIN1252", 1, "windows1252", codePage(charmap.Windows1252)},
	{"ISO_8859_5", 1, "", iso(charmap.ISO8859_5)},
	{"ISO_8859_6", 1, "", iso(charmap.ISO8859_6)},
	{"ISO_8859_7", 1, "", iso(charmap.ISO8859_7)},
	{"ISO_8859_8", 1, "", iso(charmap.ISO8859_8)},
	{"WIN1250", 1, "windows1250", codePage(charmap.Windows1250)},
	{"WIN1253", 1, "windows1253", codePage(charmap.Windows1253)},
	{"WIN1254", 1, "windows1254", codePage(charmap.Windows1254)},
	{"WIN1255", 1, "windows1255", codePage(charmap.Windows1255)},
	{"WIN1257", 1, "windows1257", codePage(charmap.Windows1257)},
	{"KOI8U", 1, "", codePage(charmap.KOI8U)},
	{"SJIS", 2, "shiftjis mskanji win932 windows932", multibyte{japanese.ShiftJIS, shiftJISSize}},
	{"BIG5", 2, "win950 windows950", multibyte{traditionalchinese.Big5, pairSize}},
	{"GBK", 2, "win936 windows936", multibyte{simplifiedchinese.GBK, pairSize}},
	{"UHC", 2, "win949 windows949", multibyte{korean.EUCKR, pairSize}},
	{"GB18030", 4, "", multibyte{simplifiedchinese.GB18030, gb18030Size}},
	{"JOHAB", 3, "", nil},
	{"SHIFT_JIS_2004", 2, "", nil},
}

// ByName returns the encoding of a name or an alias, or nil. Case and punctuation do not count.
func ByName(name string) *Charset {
	name = plainName(name)
	for _, c := range all {
		if plainName(c.Name) == name || slices.Contains(strings.Fields(c.aliases), name) {
			return c
		}
	}
	return nil
}

func plainName(name string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case 'A' <= r && r <= 'Z':
			return r - 'A' + 'a'
		case 'a' <= r && r <= 'z' || '0' <= r && r <= '9':
			return r
		}
		return -1
	}, name)
}

// ByNumber returns the encoding that pg_database.encoding gives so, or nil.
func ByNumber(number int32) *Charset {
	if number < 0 || int(number) >= len(all) {
		return nil
	}
	return all[number]
}

// ForServers reports whether a database of PostgreSQL's can have the encoding.
func (c *Charset) ForServers() bool {
	const firstClientOnly = 35
	return c == UTF8 || c != nil && c.Number() < firstClientOnly
}

// Number is the inverse of ByNumber. It is -1 for nil.
func (c *Charset) Number() int32 { return int32(slices.Index(all[:], c)) }
