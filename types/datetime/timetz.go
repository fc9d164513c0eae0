package datetime

import "github.com/pgcalf/pgcalf/pgerr"

// Timetz is a time of day with an offset. It is stored as one integer, which orders as PostgreSQL
// orders them: first by the time in UTC, and then from east to west.
//
//	bits 63-21  the time less the offset, in microseconds, signed; it does not wrap at midnight
//	bits 20-0   2^20 less the offset in seconds
type Timetz int64

const (
	offsetBits = 21
	offsetBias = 1 << (offsetBits - 1)
)

// WithOffset joins a time and the offset of some zone.
func (t Time) WithOffset(offset int64) Timetz {
	return Timetz((int64(t)-offset*MicrosPerSecond)<<offsetBits | (offsetBias - offset))
}

// NewTimetz checks the fields of the binary form.
func NewTimetz(micros, offset int64) (Timetz, error) {
	clock, err := NewTime(micros)
	if err == nil && abs(offset) >= 16*3600 {
		err = errDisplacement()
	}
	return clock.WithOffset(offset), err
}

func errDisplacement() error {
	return pgerr.New(pgerr.InvalidTimeZoneDisplacementValue, "time zone displacement out of range")
}

// Offset is in seconds east of Greenwich.
func (t Timetz) Offset() int64 { return offsetBias - int64(t)&(1<<offsetBits-1) }

// UTC is the time less the offset, which may lie outside the day.
func (t Timetz) UTC() Time { return Time(t >> offsetBits) }

// Clock is the local time.
func (t Timetz) Clock() Time { return t.UTC() + Time(t.Offset()*MicrosPerSecond) }

// Append appends the time and its offset.
func (t Timetz) Append(dst []byte) []byte { return appendOffset(t.Clock().Append(dst), t.Offset()) }

// Add moves a time around the clock.
func (t Timetz) Add(span Interval) Timetz { return t.Clock().Add(span).WithOffset(t.Offset()) }

// Round keeps that many digits of the fraction, or all if precision is negative.
func (t Timetz) Round(precision int32) Timetz {
	return t.Clock().Round(precision).WithOffset(t.Offset())
}

// Rotate gives the same moment at another offset.
func (t Timetz) Rotate(offset int64) (Timetz, error) {
	if abs(offset) >= offsetBias {
		return 0, errDisplacement()
	}
	return t.UTC().Add(Interval{Micros: offset * MicrosPerSecond}).WithOffset(offset), nil
}

// Extract gives a field, for a unit up to Hour or from Epoch on.
func (t Timetz) Extract(unit Unit) Quantity {
	switch {
	case unit == Epoch:
		return t.UTC().Extract(unit)
	case unit >= Zone:
		return offsetField(t.Offset(), unit)
	}
	return t.Clock().Extract(unit)
}

func offsetField(offset int64, unit Unit) Quantity {
	switch unit {
	case ZoneHour:
		return whole(offset / 3600)
	case ZoneMinute:
		return whole(offset / 60 % 60)
	default:
		return whole(offset)
	}
}
