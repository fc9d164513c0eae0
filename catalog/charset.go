package catalog

import (
	"slices"
	"strings"
	"unicode"
)

// Encoding is PostgreSQL's number for a character encoding.
type Encoding int

// UTF8 is the encoding of every database.
const UTF8 Encoding = 6

// firstClientEncoding begins those that no database can have.
const firstClientEncoding Encoding = 35

var encodingNames = strings.Fields(`SQL_ASCII EUC_JP EUC_CN EUC_KR EUC_TW EUC_JIS_2004 UTF8 MULE_INTERNAL
	LATIN1 LATIN2 LATIN3 LATIN4 LATIN5 LATIN6 LATIN7 LATIN8 LATIN9 LATIN10 WIN1256 WIN1258 WIN866 WIN874
	KOI8R WIN1251 WIN1252 ISO_8859_5 ISO_8859_6 ISO_8859_7 ISO_8859_8 WIN1250 WIN1253 WIN1254 WIN1255
	WIN1257 KOI8U SJIS BIG5 GBK UHC GB18030 JOHAB SHIFT_JIS_2004`)

// String returns the encoding's name, or "" if there is no such encoding.
func (e Encoding) String() string {
	if e < 0 || int(e) >= len(encodingNames) {
		return ""
	}
	return encodingNames[e]
}

// ForServers reports whether a database of PostgreSQL's can have the encoding.
func (e Encoding) ForServers() bool { return e >= 0 && e < firstClientEncoding }

// EncodingByName ignores case and punctuation. It returns -1 for a name that it does not know.
func EncodingByName(name string) Encoding {
	if name = lettersAndDigits(name); name == "UNICODE" {
		return UTF8
	}
	return Encoding(slices.IndexFunc(encodingNames, func(known string) bool { return lettersAndDigits(known) == name }))
}

func lettersAndDigits(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToUpper(r)
		}
		return -1
	}, name)
}
