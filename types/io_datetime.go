package types

import (
	"encoding/binary"

	"github.com/pgcalf/pgcalf/types/datetime"
)

func (s *Style) datetimeParser() datetime.Parser {
	return datetime.Parser{Zone: s.Zone, Order: s.DateOrder, Now: s.Now}
}

func (s *Style) datetimePrinter() datetime.Printer {
	return datetime.Printer{Format: s.DateFormat, Order: s.DateOrder}
}

type dateIO struct{}

func (dateIO) Parse(style *Style, text string, _ int32) (Value, error) {
	if d, ok := datetime.ISODate(text); ok {
		return IntValue(int64(d)), nil
	}
	d, err := style.datetimeParser().Date(text)
	return IntValue(int64(d)), err
}

func (dateIO) Format(style *Style, dst []byte, v Value) []byte {
	return style.datetimePrinter().AppendDate(dst, datetime.Date(v.Int))
}

func (dateIO) Receive(_ *Style, data string, _ int32) (Value, error) {
	bits, err := receiveBits(data, 4)
	d := datetime.Date(bits)
	if err == nil && d.Finite() {
		d, err = datetime.NewDate(int64(d))
	}
	return IntValue(int64(d)), err
}

func (dateIO) Send(dst []byte, v Value) []byte { return sendBits(dst, uint64(v.Int), 4) }

type timeIO struct{}

func (timeIO) Parse(style *Style, text string, typmod int32) (Value, error) {
	t, err := style.datetimeParser().Time(text)
	return IntValue(int64(t.Round(typmod))), err
}

func (timeIO) Format(_ *Style, dst []byte, v Value) []byte { return datetime.Time(v.Int).Append(dst) }

func (timeIO) Receive(_ *Style, data string, typmod int32) (Value, error) {
	bits, err := receiveBits(data, 8)
	if err != nil {
		return Value{}, err
	}
	t, err := datetime.NewTime(int64(bits))
	return IntValue(int64(t.Round(typmod))), err
}

func (timeIO) Send(dst []byte, v Value) []byte { return sendBits(dst, uint64(v.Int), 8) }

// timetzIO's binary form is the time, and then the offset in seconds west of Greenwich.
type timetzIO struct{}

func (timetzIO) Parse(style *Style, text string, typmod int32) (Value, error) {
	t, err := style.datetimeParser().Timetz(text)
	return IntValue(int64(t.Round(typmod))), err
}

func (timetzIO) Format(_ *Style, dst []byte, v Value) []byte {
	return datetime.Timetz(v.Int).Append(dst)
}

func (timetzIO) Receive(_ *Style, data string, typmod int32) (Value, error) {
	if err := checkBinarySize(data, 12); err != nil {
		return Value{}, err
	}
	micros, west := binary.BigEndian.Uint64([]byte(data[:8])), binary.BigEndian.Uint32([]byte(data[8:]))
	t, err := datetime.NewTimetz(int64(micros), -int64(int32(west)))
	return IntValue(int64(t.Round(typmod))), err
}

func (timetzIO) Send(dst []byte, v Value) []byte {
	t := datetime.Timetz(v.Int)
	return sendBits(sendBits(dst, uint64(t.Clock()), 8), uint64(-t.Offset()), 4)
}

type timestampIO struct{ withZone bool }

func (io timestampIO) Parse(style *Style, text string, typmod int32) (Value, error) {
	parse := datetime.Parser.Timestamp
	if io.withZone {
		parse = datetime.Parser.Timestamptz
	}
	t, err := parse(style.datetimeParser(), text)
	return IntValue(int64(t.Round(typmod))), err
}

func (io timestampIO) Format(style *Style, dst []byte, v Value) []byte {
	if io.withZone {
		return style.datetimePrinter().AppendInstant(dst, datetime.Timestamp(v.Int), style.Zone)
	}
	return style.datetimePrinter().AppendTimestamp(dst, datetime.Timestamp(v.Int))
}

func (timestampIO) Receive(_ *Style, data string, typmod int32) (Value, error) {
	bits, err := receiveBits(data, 8)
	t := datetime.Timestamp(bits)
	if err == nil && t.Finite() {
		t, err = datetime.NewTimestamp(int64(t))
	}
	return IntValue(int64(t.Round(typmod))), err
}

func (timestampIO) Send(dst []byte, v Value) []byte { return sendBits(dst, uint64(v.Int), 8) }

// IntervalValue returns span as a value.
func IntervalValue(span datetime.Interval) Value {
	var buffer [datetime.IntervalSize]byte
	return StringValue(string(span.Encode(buffer[:0])))
}

type intervalIO struct{}

func (intervalIO) Parse(style *Style, text string, typmod int32) (Value, error) {
	span, err := datetime.ParseInterval(text, typmod, style.IntervalStyle)
	return IntervalValue(span), err
}

func (intervalIO) Format(style *Style, dst []byte, v Value) []byte {
	return style.IntervalStyle.Append(dst, datetime.DecodeInterval(v.Str))
}

func (intervalIO) Receive(_ *Style, data string, typmod int32) (Value, error) {
	if err := checkBinarySize(data, datetime.IntervalSize); err != nil {
		return Value{}, err
	}
	span, err := datetime.DecodeInterval(data).Restrict(typmod)
	return IntervalValue(span), err
}

func (intervalIO) Send(dst []byte, v Value) []byte { return append(dst, v.Str...) }

func (intervalIO) Compare(a, b string) int {
	return datetime.DecodeInterval(a).Compare(datetime.DecodeInterval(b))
}

func (intervalIO) AppendSortForm(dst []byte, s string) []byte {
	days, micros := datetime.DecodeInterval(s).Length()
	dst = binary.BigEndian.AppendUint64(dst, uint64(days)^1<<63)
	return binary.BigEndian.AppendUint64(dst, uint64(micros))
}
