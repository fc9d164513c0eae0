package types

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// The types of the system columns, and of transaction ids.
var (
	// Xid is the low half of a transaction's id. It has equality, but no order.
	Xid = scalar(28, 1011, "xid", "xid", KindInt64, 4, CategoryUser, ordinary, uint32IO{name: "xid"})
	// Cid numbers the commands of a transaction.
	Cid = scalar(29, 1012, "cid", "cid", KindInt64, 4, CategoryUser, ordinary, uint32IO{name: "cid"})
	// Xid8 is a whole id. Values are held as those of LSN are: use Xid8Value and Value.Xid8.
	Xid8 = scalar(5069, 271, "xid8", "xid8", KindInt64, 8, CategoryUser, ordinary, xid8IO{})
	// Tid is the place of a row. A value is storage's row id, whose slots start at 0 where a tid's
	// offsets start at 1.
	Tid = scalar(27, 1010, "tid", "tid", KindInt64, 6, CategoryUser, ordinary, tidIO{})
)

// Xid8Value returns a value of type xid8.
func Xid8Value(id uint64) Value { return LSNValue(id) }

// Xid8 returns the id that a value of type xid8 stands for.
func (v Value) Xid8() uint64 { return v.LSN() }

type uint32IO struct {
	oidIO
	name string
}

func (io uint32IO) Parse(_ *Style, text string, _ int32) (Value, error) {
	return parseUint32(io.name, text)
}

type xid8IO struct{}

// Parse follows C's strtoul, as that of oid does.
func (xid8IO) Parse(_ *Style, text string, _ int32) (Value, error) {
	digits, negative := strings.CutPrefix(trimBlanks(text), "-")
	if !negative {
		digits = strings.TrimPrefix(digits, "+")
	}
	id, err := strconv.ParseUint(digits, 0, 64)
	if strings.ContainsAny(text, "_oO") {
		err = strconv.ErrSyntax
	}
	if negative {
		id = -id
	}
	return Xid8Value(id), integerError(err, "xid8", text)
}

func (xid8IO) Format(_ *Style, dst []byte, v Value) []byte {
	return strconv.AppendUint(dst, v.Xid8(), 10)
}

func (xid8IO) Receive(_ *Style, data string, _ int32) (Value, error) {
	id, err := receiveBits(data, 8)
	return Xid8Value(id), err
}

func (xid8IO) Send(dst []byte, v Value) []byte { return sendBits(dst, v.Xid8(), 8) }

type tidIO struct{}

func (tidIO) Parse(_ *Style, text string, _ int32) (Value, error) {
	_, rest, _ := strings.Cut(text, "(")
	inside, _, closed := strings.Cut(rest, ")")
	first, second, _ := strings.Cut(inside, ",")
	block, blockErr := strconv.ParseInt(strings.TrimLeft(first, " "), 10, 64)
	offset, offsetErr := strconv.ParseUint(strings.TrimLeft(second, " "), 10, 16)
	if !closed || cmp.Or(blockErr, offsetErr) != nil || block < math.MinInt32 || block > math.MaxUint32 {
		return Value{}, errInputSyntax("tid", text)
	}
	return IntValue(int64(uint32(block))<<16 + int64(offset) - 1), nil
}

func (tidIO) Format(_ *Style, dst []byte, v Value) []byte {
	return fmt.Appendf(dst, "(%d,%d)", (v.Int+1)>>16, uint16(v.Int+1))
}

func (tidIO) Receive(_ *Style, data string, _ int32) (Value, error) {
	bits, err := receiveBits(data, 6)
	return IntValue(int64(bits) - 1), err
}

func (tidIO) Send(dst []byte, v Value) []byte { return sendBits(dst, uint64(v.Int+1), 6) }
