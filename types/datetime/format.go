package datetime

import (
	"bytes"
	"strconv"
	"time"
)

// Append appends the date in ISO style.
func (d Date) Append(dst []byte) []byte {
	if !d.Finite() {
		return appendInfinity(dst, d < 0)
	}
	return appendEra(appendDay(dst, d), d)
}

// Append appends the time.
func (t Time) Append(dst []byte) []byte { return appendClock(dst, uint64(t)) }

// Append appends the timestamp in ISO style.
func (t Timestamp) Append(dst []byte) []byte {
	if !t.Finite() {
		return appendInfinity(dst, t < 0)
	}
	return appendEra(appendDayAndClock(dst, t), t.Date())
}

// AppendIn appends the instant in ISO style, as a zone's clocks show it, with their offset.
func (t Timestamp) AppendIn(dst []byte, zone *time.Location) []byte {
	if !t.Finite() {
		return appendInfinity(dst, t < 0)
	}
	offset := t.Offset(zone)
	local := t + Timestamp(offset*MicrosPerSecond)
	return appendEra(appendOffset(appendDayAndClock(dst, local), offset), local.Date())
}

// Append appends the interval in the postgres style.
func (v Interval) Append(dst []byte) []byte {
	start, afterNegative := len(dst), false
	begin := func(n int64) {
		if len(dst) > start {
			dst = append(dst, ' ')
		}
		if n < 0 {
			dst = append(dst, '-')
		} else if afterNegative {
			dst = append(dst, '+')
		}
		afterNegative = n < 0
	}
	counts := [...]int32{v.Months / 12, v.Months % 12, v.Days}
	for i, unit := range [...]string{" year", " mon", " day"} {
		if n := int64(counts[i]); n != 0 {
			begin(n)
			if dst = append(strconv.AppendInt(dst, abs(n), 10), unit...); n != 1 {
				dst = append(dst, 's')
			}
		}
	}
	if v.Micros != 0 || len(dst) == start {
		begin(v.Micros)
		dst = appendClock(dst, uint64(abs(v.Micros)))
	}
	return dst
}

func (v Interval) String() string { return string(v.Append(nil)) }

func appendInfinity(dst []byte, negative bool) []byte {
	if negative {
		dst = append(dst, '-')
	}
	return append(dst, "infinity"...)
}

func appendDay(dst []byte, d Date) []byte {
	year, month, day := d.Civil()
	dst = appendPair(append(appendYear(dst, year), '-'), uint64(month))
	return appendPair(append(dst, '-'), uint64(day))
}

func appendYear(dst []byte, year int64) []byte {
	year = abs(displayYear(year))
	return appendPair(appendPair(dst, uint64(year/100)), uint64(year%100))
}

// displayYear skips year 0, so that 1 BC is -1.
func displayYear(year int64) int64 {
	if year <= 0 {
		return year - 1
	}
	return year
}

// FirstDateAD is 0001-01-01.
const FirstDateAD Date = -730119

func appendEra(dst []byte, d Date) []byte {
	if d < FirstDateAD {
		return append(dst, " BC"...)
	}
	return dst
}

func appendDayAndClock(dst []byte, t Timestamp) []byte {
	return t.Clock().Append(append(appendDay(dst, t.Date()), ' '))
}

func appendClock(dst []byte, micros uint64) []byte {
	dst = appendPair(dst, micros/MicrosPerHour)
	return appendMinutes(dst, micros)
}

// appendMinutes appends what follows the hours.
func appendMinutes(dst []byte, micros uint64) []byte {
	dst = appendPair(append(dst, ':'), micros/MicrosPerMinute%60)
	return appendFraction(appendPair(append(dst, ':'), micros/MicrosPerSecond%60), micros)
}

func appendFraction(dst []byte, micros uint64) []byte {
	if fraction := micros % MicrosPerSecond; fraction != 0 {
		dst = appendPair(appendPair(appendPair(append(dst, '.'), fraction/10000), fraction/100%100), fraction%100)
		return bytes.TrimRight(dst, "0")
	}
	return dst
}

func appendOffset(dst []byte, offset int64) []byte {
	sign, seconds := byte('+'), uint64(abs(offset))
	if offset < 0 {
		sign = '-'
	}
	dst = appendPair(append(dst, sign), seconds/3600)
	if seconds%3600 != 0 {
		dst = appendPair(append(dst, ':'), seconds/60%60)
	}
	if seconds%60 != 0 {
		dst = appendPair(append(dst, ':'), seconds%60)
	}
	return dst
}

// appendPair appends at least two digits.
func appendPair(dst []byte, n uint64) []byte {
	if n >= 100 {
		return strconv.AppendUint(dst, n, 10)
	}
	return append(dst, byte('0'+n/10), byte('0'+n%10))
}
