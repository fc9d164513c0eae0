package datetime

import (
	"math"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
)

// Timestamp counts microseconds from 2000-01-01 00:00:00.
type Timestamp int64

// The infinite timestamps.
const (
	Earliest Timestamp = math.MinInt64
	Latest   Timestamp = math.MaxInt64
)

const (
	// The range ends eight days short of overflow, so adding a zone's offset is always safe.
	endTimestampDay = 109203528 - julianEpoch // 294277-01-01
	unixSeconds     = unixDay * secondsPerDay
)

// NewTimestamp checks that a count of microseconds is a finite timestamp.
func NewTimestamp(micros int64) (Timestamp, error) {
	if micros < firstDay*MicrosPerDay || micros >= endTimestampDay*MicrosPerDay {
		return 0, outOfRange("timestamp")
	}
	return Timestamp(micros), nil
}

// join is a day and a time, which may be just out of range until a zone's offset is taken off.
func join(days int64, clock Time) (Timestamp, error) {
	if days < firstDay-2 || days > endTimestampDay+2 {
		return 0, outOfRange("timestamp")
	}
	return Timestamp(days*MicrosPerDay + int64(clock)), nil
}

// FromTime converts a reading of the clock.
func FromTime(t time.Time) Timestamp { return Timestamp(t.UnixMicro() + unixSeconds*MicrosPerSecond) }

// Time is the reverse of FromTime.
func (t Timestamp) Time() time.Time { return time.UnixMicro(int64(t) - unixSeconds*MicrosPerSecond) }

// FromUnix is to_timestamp, of seconds since 1970.
func FromUnix(seconds float64) (Timestamp, error) {
	switch {
	case math.IsNaN(seconds):
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, "timestamp cannot be NaN")
	case math.IsInf(seconds, -1):
		return Earliest, nil
	case math.IsInf(seconds, 1):
		return Latest, nil
	}
	var c checked
	t, err := NewTimestamp(c.round((seconds + unixSeconds) * MicrosPerSecond))
	if err != nil || c.overflow {
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, `timestamp out of range: "%.6g"`, seconds)
	}
	return t, nil
}

// Finite reports whether t is neither infinity.
func (t Timestamp) Finite() bool { return t != Earliest && t != Latest }

// Date is the day of t.
func (t Timestamp) Date() Date {
	switch t {
	case Earliest:
		return EarliestDate
	case Latest:
		return LatestDate
	}
	return Date(floorDiv(int64(t), MicrosPerDay))
}

// Clock is the time of day of a finite timestamp.
func (t Timestamp) Clock() Time { return Time(floorMod(int64(t), MicrosPerDay)) }

// Round keeps that many digits of the fraction, or all if precision is negative.
func (t Timestamp) Round(precision int32) Timestamp {
	if !t.Finite() {
		return t
	}
	return Timestamp(roundMicros(new(checked), int64(t), precision))
}

// Add moves t by an interval: months first, then days, on the zone's wall clock; then elapsed time.
// A timestamp without time zone is moved in time.UTC.
func (t Timestamp) Add(span Interval, zone *time.Location) (_ Timestamp, err error) {
	if !t.Finite() {
		return t, nil
	}
	if span.Months != 0 {
		local := t.Local(zone)
		year, month, day := local.Date().Civil()
		months := year*12 + month - 1 + int64(span.Months)
		year, month = floorDiv(months, 12), floorMod(months, 12)+1
		if t, err = Instant(DaysFromCivil(year, month, min(day, DaysInMonth(year, month))), local.Clock(), zone); err != nil {
			return 0, err
		}
	}
	if span.Days != 0 {
		local := t.Local(zone)
		if t, err = Instant(int64(local.Date())+int64(span.Days), local.Clock(), zone); err != nil {
			return 0, err
		}
	}
	var c checked
	micros := c.add(int64(t), span.Micros)
	if c.overflow {
		return 0, outOfRange("timestamp")
	}
	return NewTimestamp(micros)
}

// Instant is the moment at which a zone's clocks show that day and time.
func Instant(days int64, clock Time, zone *time.Location) (Timestamp, error) {
	local, err := join(days, clock)
	if err != nil {
		return 0, err
	}
	return local.UTC(zone)
}

// Sub is the time from other to t, in days of 24 hours and less.
func (t Timestamp) Sub(other Timestamp) (Interval, error) {
	if !t.Finite() || !other.Finite() {
		return Interval{}, pgerr.New(pgerr.DatetimeFieldOverflow, "cannot subtract infinite timestamps")
	}
	var c checked
	micros := c.sub(int64(t), int64(other))
	return c.interval(0, micros/MicrosPerDay, micros%MicrosPerDay)
}

// Age is the time from other to t in calendar months and days, as a zone's clocks show it.
func (t Timestamp) Age(other Timestamp, zone *time.Location) (Interval, error) {
	if !t.Finite() || !other.Finite() {
		return Interval{}, outOfRange("timestamp")
	}
	later, earlier := max(t, other).Local(zone), min(t, other).Local(zone)
	toYear, toMonth, toDay := later.Date().Civil()
	year, month, day := earlier.Date().Civil()
	months, days, micros := (toYear-year)*12+toMonth-month, toDay-day, int64(later.Clock()-earlier.Clock())
	if micros < 0 {
		micros, days = micros+MicrosPerDay, days-1
	}
	for days < 0 {
		days, months = days+DaysInMonth(year, month), months-1
	}
	if t < other {
		months, days, micros = -months, -days, -micros
	}
	return new(checked).interval(months, days, micros)
}

// Bin is date_bin: the start of the stride, counted from origin, that holds t.
func (t Timestamp) Bin(stride Interval, origin Timestamp) (Timestamp, error) {
	var c checked
	step := c.add(c.mul(int64(stride.Days), MicrosPerDay), stride.Micros)
	distance := c.sub(int64(t), int64(origin))
	switch {
	case !t.Finite():
		return t, nil
	case !origin.Finite():
		return 0, outOfRange("origin")
	case stride.Months != 0:
		return 0, pgerr.New(pgerr.FeatureNotSupported, "timestamps cannot be binned into intervals containing months or years")
	case c.overflow:
		return 0, outOfRange("interval")
	case step <= 0:
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, "stride must be greater than zero")
	}
	return t.Add(Interval{Micros: -floorMod(distance, step)}, time.UTC)
}
