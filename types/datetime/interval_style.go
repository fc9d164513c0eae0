package datetime

import "strconv"

// IntervalStyle says how intervals are written, and how far a leading sign reaches in input.
type IntervalStyle uint8

// The styles.
const (
	PostgresIntervals IntervalStyle = iota
	VerboseIntervals
	SQLStandardIntervals
	ISO8601Intervals
)

// Append appends an interval.
func (style IntervalStyle) Append(dst []byte, v Interval) []byte {
	switch style {
	case VerboseIntervals:
		return v.appendVerbose(dst)
	case SQLStandardIntervals:
		return v.appendSQLStandard(dst)
	case ISO8601Intervals:
		return v.appendISO8601(dst)
	default:
		return v.Append(dst)
	}
}

// Fields splits v into years, months, days, hours, minutes and microseconds.
func (v Interval) Fields() [6]int64 {
	return [...]int64{
		int64(v.Months / 12), int64(v.Months % 12), int64(v.Days),
		v.Micros / MicrosPerHour, v.Micros / MicrosPerMinute % 60, v.Micros % MicrosPerMinute,
	}
}

const hoursAt, microsAt = 3, 5 // in Fields

func appendField(dst []byte, at int, n int64) []byte {
	if at != microsAt {
		return strconv.AppendInt(dst, n, 10)
	}
	if n < 0 {
		dst = append(dst, '-')
	}
	return appendFraction(strconv.AppendInt(dst, abs(n)/MicrosPerSecond, 10), uint64(abs(n)))
}

func (v Interval) appendVerbose(dst []byte) []byte {
	dst = append(dst, '@')
	var sign int64 // of the first field
	for at, n := range v.Fields() {
		if n == 0 {
			continue
		}
		if sign == 0 {
			sign = n / abs(n)
		}
		dst = append(appendField(append(dst, ' '), at, n*sign), [...]string{" year", " mon", " day", " hour", " min", " sec"}[at]...)
		if singular := at != microsAt && n*sign == 1 || at == microsAt && abs(n) == MicrosPerSecond; !singular {
			dst = append(dst, 's')
		}
	}
	return append(dst, [...]string{" ago", " 0", ""}[sign+1]...)
}

func (v Interval) appendISO8601(dst []byte) []byte {
	if v == (Interval{}) {
		return append(dst, "PT0S"...)
	}
	dst = append(dst, 'P')
	for at, n := range v.Fields() {
		if at == hoursAt && v.Micros != 0 {
			dst = append(dst, 'T')
		}
		if n != 0 {
			dst = append(appendField(dst, at, n), "YMDHMS"[at])
		}
	}
	return dst
}

// appendSQLStandard gives each part its own sign if the standard has no form for the value.
func (v Interval) appendSQLStandard(dst []byte) []byte {
	months, days := int64(v.Months), int64(v.Days)
	negative, positive := min(months, days, v.Micros) < 0, max(months, days, v.Micros) > 0
	mixed := negative && positive || months != 0 && (days != 0 || v.Micros != 0)
	sign := func(n int64) {
		if mixed && n < 0 {
			dst = append(dst, '-')
		} else if mixed {
			dst = append(dst, '+')
		}
	}
	if !negative && !positive {
		return append(dst, '0')
	}
	if negative && !mixed {
		dst = append(dst, '-')
	}
	if mixed || months != 0 {
		sign(months)
		dst = strconv.AppendInt(append(strconv.AppendInt(dst, abs(months)/12, 10), '-'), abs(months)%12, 10)
		if !mixed {
			return dst
		}
		dst = append(dst, ' ')
	}
	if mixed || days != 0 {
		sign(days)
		dst = append(strconv.AppendInt(dst, abs(days), 10), ' ')
	}
	sign(v.Micros)
	micros := uint64(abs(v.Micros))
	return appendMinutes(strconv.AppendUint(dst, micros/MicrosPerHour, 10), micros)
}
