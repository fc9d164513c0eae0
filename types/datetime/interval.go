package datetime

import (
	"cmp"
	"encoding/binary"
	"math"

	"github.com/pgcalf/pgcalf/pgerr"
)

// Interval is a span of time. Its fields are independent, as months and days vary in length.
type Interval struct {
	Micros       int64
	Days, Months int32
}

// IntervalSize is the length of an encoded interval.
const IntervalSize = 16

// daysPerMonth is the length of a month wherever no date says which month it is.
const daysPerMonth = 30

// DecodeInterval is the inverse of Encode.
func DecodeInterval(encoded string) Interval {
	b := []byte(encoded[:IntervalSize])
	return Interval{int64(binary.BigEndian.Uint64(b)), int32(binary.BigEndian.Uint32(b[8:])), int32(binary.BigEndian.Uint32(b[12:]))}
}

// Encode appends the form that is stored, which is also that of the wire protocol.
func (v Interval) Encode(dst []byte) []byte {
	dst = binary.BigEndian.AppendUint64(dst, uint64(v.Micros))
	dst = binary.BigEndian.AppendUint32(dst, uint32(v.Days))
	return binary.BigEndian.AppendUint32(dst, uint32(v.Months))
}

// MakeInterval is make_interval.
func MakeInterval(years, months, weeks, days, hours, minutes int32, seconds float64) (Interval, error) {
	var c checked
	micros := c.add(int64(hours)*MicrosPerHour+int64(minutes)*MicrosPerMinute, c.round(seconds*MicrosPerSecond))
	return c.interval(int64(years)*12+int64(months), int64(weeks)*7+int64(days), micros)
}

// Length is what intervals are compared by: whole days, with 30 to a month, and the rest of a day,
// which is never negative.
func (v Interval) Length() (days, micros int64) {
	return int64(v.Months)*daysPerMonth + int64(v.Days) + floorDiv(v.Micros, MicrosPerDay), floorMod(v.Micros, MicrosPerDay)
}

// Compare orders intervals by Length.
func (v Interval) Compare(other Interval) int {
	days, micros := v.Length()
	otherDays, otherMicros := other.Length()
	return cmp.Or(cmp.Compare(days, otherDays), cmp.Compare(micros, otherMicros))
}

// Add adds field to field.
func (v Interval) Add(other Interval) (Interval, error) {
	var c checked
	return c.interval(int64(v.Months)+int64(other.Months), int64(v.Days)+int64(other.Days), c.add(v.Micros, other.Micros))
}

// Sub subtracts field from field.
func (v Interval) Sub(other Interval) (Interval, error) {
	var c checked
	return c.interval(int64(v.Months)-int64(other.Months), int64(v.Days)-int64(other.Days), c.sub(v.Micros, other.Micros))
}

// Negate changes the sign of each field.
func (v Interval) Negate() (Interval, error) { return Interval{}.Sub(v) }

// Mul multiplies each field. Fractions of months become days, and fractions of days become time.
func (v Interval) Mul(factor float64) (Interval, error) {
	return scaled(float64(v.Months)*factor, float64(v.Days)*factor, float64(v.Micros)*factor)
}

// Div divides each field, with fractions as in Mul.
func (v Interval) Div(divisor float64) (Interval, error) {
	if divisor == 0 {
		return Interval{}, pgerr.New(pgerr.DivisionByZero, "division by zero")
	}
	return scaled(float64(v.Months)/divisor, float64(v.Days)/divisor, float64(v.Micros)/divisor)
}

func scaled(months, days, micros float64) (Interval, error) {
	// Rounding to millionths keeps a third of a month from becoming 9.999... days.
	tidy := func(f float64) float64 { return math.RoundToEven(f*1e6) / 1e6 }
	var c checked
	wholeMonths, wholeDays := c.narrow(c.truncate(months)), c.narrow(c.truncate(days))
	spilledDays := tidy((months - float64(wholeMonths)) * daysPerMonth)
	seconds := tidy((days - float64(wholeDays) + spilledDays - math.Trunc(spilledDays)) * secondsPerDay)
	carry := math.Trunc(seconds / secondsPerDay)
	micros += float64((seconds - carry*secondsPerDay) * MicrosPerSecond)
	return c.interval(int64(wholeMonths), int64(wholeDays)+int64(carry)+int64(spilledDays), c.round(micros))
}

// JustifyHours turns each 24 hours into a day.
func (v Interval) JustifyHours() (Interval, error) {
	days, micros := carry(int64(v.Days), v.Micros, MicrosPerDay)
	return new(checked).interval(int64(v.Months), days, micros)
}

// JustifyDays turns each 30 days into a month.
func (v Interval) JustifyDays() (Interval, error) {
	months, days := carry(int64(v.Months), int64(v.Days), daysPerMonth)
	return new(checked).interval(months, days, v.Micros)
}

// Justify does both, and gives all fields the same sign.
func (v Interval) Justify() (Interval, error) {
	days, micros := carry(int64(v.Months)*daysPerMonth+int64(v.Days), v.Micros, MicrosPerDay)
	return new(checked).interval(days/daysPerMonth, days%daysPerMonth, micros)
}

// carry moves whole units from low to high, and leaves the two with the same sign.
func carry(high, low, unit int64) (int64, int64) {
	switch high, low = high+low/unit, low%unit; {
	case high > 0 && low < 0:
		return high - 1, low + unit
	case high < 0 && low > 0:
		return high + 1, low - unit
	}
	return high, low
}
