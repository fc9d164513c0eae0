package charset

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/transform"
)

// singleByte is an encoding of 256 characters. In those of ISO 8859, 0x80 to 0x9F are Unicode's controls.
type singleByte struct {
	table    *charmap.Charmap
	controls bool
}

func iso(table *charmap.Charmap) singleByte      { return singleByte{table, true} }
func codePage(table *charmap.Charmap) singleByte { return singleByte{table, false} }

func (singleByte) size(string) (int, bool) { return 1, true }

func (c singleByte) decoder() converter {
	return func(dst []byte, char string) ([]byte, bool) {
		r := rune(char[0])
		if !c.controls || !unicode.IsControl(r) {
			r = c.table.DecodeByte(char[0])
		}
		return utf8.AppendRune(dst, r), r != utf8.RuneError
	}
}

func (c singleByte) encoder() converter {
	return func(dst []byte, char string) ([]byte, bool) {
		r, _ := utf8.DecodeRuneInString(char)
		if c.controls && unicode.IsControl(r) {
			return append(dst, byte(r)), true
		}
		b, ok := c.table.EncodeRune(r)
		return append(dst, b), ok
	}
}

// multibyte is the characters of a table that have a certain form.
type multibyte struct {
	table encoding.Encoding
	form  func(data string) (size int, ok bool)
}

func (c multibyte) size(data string) (int, bool) { return c.form(data) }

func (c multibyte) decoder() converter {
	return transforming(c.table.NewDecoder(), func(char []byte) bool {
		r, _ := utf8.DecodeRune(char)
		return r != utf8.RuneError
	})
}

func (c multibyte) encoder() converter {
	return transforming(c.table.NewEncoder(), func(char []byte) bool {
		size, ok := c.form(string(char))
		return ok && size == len(char)
	})
}

func transforming(t transform.Transformer, valid func(char []byte) bool) converter {
	var in, out [2 * utf8.UTFMax]byte
	return func(dst []byte, char string) ([]byte, bool) {
		size, _, err := t.Transform(out[:], in[:copy(in[:], char)], true)
		return append(dst, out[:size]...), err == nil && valid(out[:size])
	}
}

// within reports whether data has the bytes from start up to end, and all lie between low and high.
func within(data string, start, end int, low, high byte) bool {
	for i := start; i < end; i++ {
		if i >= len(data) || data[i] < low || data[i] > high {
			return false
		}
	}
	return true
}

func eucSize(data string) (int, bool) { return 2, within(data, 0, 2, 0xA1, 0xFE) }

func eucJPSize(data string) (int, bool) {
	switch data[0] {
	case 0x8E:
		return 2, within(data, 1, 2, 0xA1, 0xDF)
	case 0x8F:
		return 3, within(data, 1, 3, 0xA1, 0xFE)
	}
	return eucSize(data)
}

func pairSize(data string) (int, bool) { return 2, within(data, 1, 2, 1, 0xFF) }

func shiftJISSize(data string) (int, bool) {
	if within(data, 0, 1, 0xA1, 0xDF) {
		return 1, true
	}
	return 2, within(data, 0, 1, 0x81, 0xFC) && data[0] != 0xA0 && within(data, 1, 2, 0x40, 0xFC) && data[1] != 0x7F
}

func gb18030Size(data string) (int, bool) {
	lead := within(data, 0, 1, 0x81, 0xFE)
	if within(data, 1, 2, '0', '9') {
		return 4, lead && within(data, 2, 3, 0x81, 0xFE) && within(data, 3, 4, '0', '9')
	}
	return 2, lead && within(data, 1, 2, 0x40, 0xFE) && data[1] != 0x7F
}
