package types

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// LSN is pg_lsn, a position in the log. Values are held with the top bit flipped, so that they order
// as signed integers do: use LSNValue and Value.LSN.
var LSN = scalar(3220, 3221, "pg_lsn", "pg_lsn", KindInt64, 8, CategoryUser, ordinary, lsnIO{})

const lsnBias = 1 << 63

// LSNValue returns a value of type pg_lsn.
func LSNValue(position uint64) Value { return IntValue(int64(position ^ lsnBias)) }

// LSN returns the position that a value of type pg_lsn stands for.
func (v Value) LSN() uint64 { return uint64(v.Int) ^ lsnBias }

type lsnIO struct{}

func (lsnIO) Parse(_ *Style, text string, _ int32) (Value, error) {
	const maxDigits = 8
	upper, lower, _ := strings.Cut(text, "/")
	high, highErr := strconv.ParseUint(upper, 16, 32)
	low, lowErr := strconv.ParseUint(lower, 16, 32)
	if cmp.Or(highErr, lowErr) != nil || max(len(upper), len(lower)) > maxDigits {
		return Value{}, errInputSyntax("pg_lsn", text)
	}
	return LSNValue(high<<32 | low), nil
}

func (lsnIO) Format(_ *Style, dst []byte, v Value) []byte {
	return fmt.Appendf(dst, "%X/%X", v.LSN()>>32, uint32(v.LSN()))
}

func (lsnIO) Receive(_ *Style, data string, _ int32) (Value, error) {
	position, err := receiveBits(data, 8)
	return LSNValue(position), err
}

func (lsnIO) Send(dst []byte, v Value) []byte { return sendBits(dst, v.LSN(), 8) }
