package types

import (
	"encoding/binary"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
)

type (
	rangeIO      struct{ *RangeFamily }
	multirangeIO struct{ *RangeFamily }
)

const emptyRangeText = "empty"

func cutEmptyRange(s string) (rest string, found bool) {
	if n := len(emptyRangeText); len(s) >= n && strings.EqualFold(s[:n], emptyRangeText) {
		return s[n:], true
	}
	return s, false
}

func (io rangeIO) Parse(style *Style, text string, _ int32) (Value, error) {
	list, err := io.parseRange(style, nil, text)
	if err != nil {
		return Value{}, err
	}
	return io.Encode(new(Arena), list...)
}

// parseRange appends a range to list, unless it is empty.
func (f *RangeFamily) parseRange(style *Style, list []Range, text string) (_ []Range, err error) {
	malformed := func(detail string) ([]Range, error) {
		return nil, pgerr.New(pgerr.InvalidTextRepresentation, `malformed range literal: "%s"`, text).WithDetail("%s", detail)
	}
	s, empty := cutEmptyRange(strings.TrimLeft(text, arrayBlanks))
	switch {
	case empty && trimBlanks(s) == "":
		return list, nil
	case empty:
		return malformed(`Junk after "empty" key word.`)
	case s == "" || s[0] != '[' && s[0] != '(':
		return malformed("Missing left parenthesis or bracket.")
	}
	var bounds [2]Value
	lowerInclusive := s[0] == '['
	for i := range bounds {
		var ok bool
		switch bounds[i], s, ok = cutFieldText(s[1:], ']'); {
		case !ok:
			return malformed("Unexpected end of input.")
		case i == 0 && s[0] != ',':
			return malformed("Missing comma after lower bound.")
		case i == 1 && s[0] == ',':
			return malformed("Too many commas.")
		}
	}
	if trimBlanks(s[1:]) != "" {
		return malformed("Junk after right parenthesis or bracket.")
	}
	for i, b := range bounds {
		if b.Null {
			continue
		}
		if bounds[i], err = f.Subtype.IO.Parse(style, b.Str, NoTypmod); err != nil {
			return nil, err
		}
	}
	return f.Canonical(list, NewRange(bounds[0], bounds[1], lowerInclusive, s[0] == ']'))
}

func (io multirangeIO) Parse(style *Style, text string, _ int32) (_ Value, err error) {
	malformed := func(rest, detail string) (Value, error) {
		if rest == "" {
			detail = "Unexpected end of input."
		}
		return Value{}, pgerr.New(pgerr.InvalidTextRepresentation, `malformed multirange literal: "%s"`, text).WithDetail("%s", detail)
	}
	skip := func(s string) string { return strings.TrimLeft(s, arrayBlanks) }
	s, ok := strings.CutPrefix(skip(text), "{")
	if !ok {
		return malformed("{", "Missing left brace.")
	}
	var list []Range
	for more := !strings.HasPrefix(skip(s), "}"); more; s, more = strings.CutPrefix(skip(s), ",") {
		start := skip(s)
		if s, ok = cutEmptyRange(start); ok {
			continue
		}
		if s == "" || s[0] != '[' && s[0] != '(' {
			return malformed(s, "Expected range start.")
		}
		for ok = true; ok && s[0] != ']' && s[0] != ')'; {
			_, s, ok = cutFieldText(s[1:], ']')
		}
		if !ok {
			return malformed("", "")
		}
		s = s[1:]
		if list, err = io.parseRange(style, list, start[:len(start)-len(s)]); err != nil {
			return Value{}, err
		}
	}
	if s, ok = strings.CutPrefix(skip(s), "}"); !ok {
		return malformed(s, "Expected comma or end of multirange.")
	}
	if skip(s) != "" {
		return malformed(s, "Junk after closing right brace.")
	}
	return io.Encode(new(Arena), io.Normalize(list)...)
}

func (io rangeIO) Format(style *Style, dst []byte, v Value) []byte {
	if v.Str == "" {
		return append(dst, emptyRangeText...)
	}
	return io.formatRanges(style, dst, v.Str)
}

func (io multirangeIO) Format(style *Style, dst []byte, v Value) []byte {
	return append(io.formatRanges(style, append(dst, '{'), v.Str), '}')
}

func (f *RangeFamily) formatRanges(style *Style, dst []byte, s string) []byte {
	value := func(dst []byte, b Bound) []byte {
		if b.Null {
			return dst
		}
		return quoteField(f.Subtype.IO.Format(style, dst, b.Value), len(dst))
	}
	for s != "" && len(dst) < hopelessText {
		var r Range
		r, s = f.cut(s)
		dst = value(append(dst, "(["[BoolValue(r.Lower.Inclusive).Int]), r.Lower)
		dst = append(value(append(dst, ','), r.Upper), ")]"[BoolValue(r.Upper.Inclusive).Int])
		if s != "" {
			dst = append(dst, ',')
		}
	}
	return dst
}

// A range's binary form is these flags, then each bound that it has after its size.
// That of a multirange is the number of ranges, then each after its size.
const (
	EmptyRangeFlag = 1 << iota
	lowerInclusiveFlag
	upperInclusiveFlag
	noLowerFlag
	noUpperFlag
)

// Flags describes r's bounds as its binary form does.
func (r Range) Flags() byte {
	return byte(lowerInclusiveFlag*BoolValue(r.Lower.Inclusive).Int | upperInclusiveFlag*BoolValue(r.Upper.Inclusive).Int |
		noLowerFlag*BoolValue(r.Lower.Null).Int | noUpperFlag*BoolValue(r.Upper.Null).Int)
}

func (io rangeIO) Send(dst []byte, v Value) []byte {
	if v.Str == "" {
		return append(dst, EmptyRangeFlag)
	}
	r, _ := io.cut(v.Str)
	dst = append(dst, r.Flags())
	for _, b := range [...]Bound{r.Lower, r.Upper} {
		if !b.Null {
			dst = sendSized(dst, io.Subtype, b.Value)
		}
	}
	return dst
}

func (io multirangeIO) Send(dst []byte, v Value) []byte {
	start, count := len(dst), uint32(0)
	dst = appendInt32s(dst, 0)
	for s := v.Str; s != ""; count++ {
		_, rest := io.cut(s)
		dst, s = sendSized(dst, io.Range, StringValue(s[:len(s)-len(rest)])), rest
	}
	binary.BigEndian.PutUint32(dst[start:], count)
	return dst
}

func sendSized(dst []byte, t *Type, v Value) []byte {
	start := len(dst)
	dst = t.IO.Send(appendInt32s(dst, 0), v)
	binary.BigEndian.PutUint32(dst[start:], uint32(len(dst)-start-4))
	return dst
}

func receiveSized(style *Style, t *Type, data string) (v Value, rest string, err error) {
	var size int32
	if data, err = cutInt32s(data, &size); err != nil {
		return v, "", err
	}
	if size < 0 || int(size) > len(data) {
		return v, "", checkBinarySize("", 1)
	}
	v, err = t.IO.Receive(style, data[:size], NoTypmod)
	return v, data[size:], err
}

func (io rangeIO) Receive(style *Style, data string, _ int32) (_ Value, err error) {
	if data == "" {
		return Value{}, checkBinarySize(data, 1)
	}
	flags, data := data[0], data[1:]
	if flags&EmptyRangeFlag != 0 {
		return Value{}, checkBinarySize(data, 0)
	}
	bounds := [...]Value{{Null: flags&noLowerFlag != 0}, {Null: flags&noUpperFlag != 0}}
	for i, b := range bounds {
		if b.Null {
			continue
		}
		if bounds[i], data, err = receiveSized(style, io.Subtype, data); err != nil {
			return Value{}, err
		}
	}
	if err := checkBinarySize(data, 0); err != nil {
		return Value{}, err
	}
	list, err := io.Canonical(nil, NewRange(bounds[0], bounds[1], flags&lowerInclusiveFlag != 0, flags&upperInclusiveFlag != 0))
	if err != nil {
		return Value{}, err
	}
	return io.Encode(new(Arena), list...)
}

func (io multirangeIO) Receive(style *Style, data string, _ int32) (_ Value, err error) {
	var count int32
	if data, err = cutInt32s(data, &count); err != nil {
		return Value{}, err
	}
	var list []Range
	for range uint32(count) {
		var member Value
		if member, data, err = receiveSized(style, io.Range, data); err != nil {
			return Value{}, err
		}
		list = io.Decode(list, member.Str)
	}
	if err := checkBinarySize(data, 0); err != nil {
		return Value{}, err
	}
	return io.Encode(new(Arena), io.Normalize(list)...)
}
