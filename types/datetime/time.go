package datetime

import (
	"math"

	"github.com/pgcalf/pgcalf/pgerr"
)

// Time counts microseconds from midnight, up to and including 24:00:00.
type Time int64

// Lengths of time, in microseconds.
const (
	MicrosPerSecond = 1_000_000
	MicrosPerMinute = 60 * MicrosPerSecond
	MicrosPerHour   = 60 * MicrosPerMinute
	MicrosPerDay    = 24 * MicrosPerHour
)

const secondsPerDay = MicrosPerDay / MicrosPerSecond

// MaxPrecision is the most digits that a fraction of a second has.
const MaxPrecision = 6

// NewTime checks that a count of microseconds is a time of day.
func NewTime(micros int64) (Time, error) {
	if micros < 0 || micros > MicrosPerDay {
		return 0, outOfRange("time")
	}
	return Time(micros), nil
}

// MakeTime is make_time.
func MakeTime(hour, minute int32, seconds float64) (Time, error) {
	var c checked
	t, ok := clockTime(int64(hour), int64(minute), c.round(seconds*MicrosPerSecond))
	if !ok || c.overflow {
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, "time field value out of range: %d:%02d:%02.6g", hour, minute, seconds)
	}
	return t, nil
}

// clockTime allows a leap second, which runs into the next minute.
func clockTime(hour, minute, micros int64) (t Time, ok bool) {
	t = Time(hour*MicrosPerHour + minute*MicrosPerMinute + micros)
	return t, uint64(hour) <= 24 && uint64(minute) < 60 && uint64(micros) <= MicrosPerMinute && t <= MicrosPerDay
}

// Add moves a time around the clock.
func (t Time) Add(span Interval) Time {
	return Time(floorMod(int64(t)+span.Micros%MicrosPerDay, MicrosPerDay))
}

// Round keeps that many digits of the fraction, or all if precision is negative.
func (t Time) Round(precision int32) Time {
	return Time(roundMicros(new(checked), int64(t), precision))
}

// roundMicros rounds halves away from zero.
func roundMicros(c *checked, micros int64, precision int32) int64 {
	if precision < 0 || precision >= MaxPrecision {
		return micros
	}
	step := int64(math.Pow10(MaxPrecision - int(precision)))
	if micros < 0 {
		return c.sub(micros, step/2) / step * step
	}
	return c.add(micros, step/2) / step * step
}
