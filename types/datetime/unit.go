package datetime

import (
	"strings"
	"time"
)

// Unit is a field of a date, time or interval. The zero Unit is none.
type Unit uint8

// The units. Those up to Millennium are lengths of time, in ascending order.
const (
	Microsecond Unit = iota + 1
	Millisecond
	Second
	Minute
	Hour
	Day
	Week
	Month
	Quarter
	Year
	Decade
	Century
	Millennium

	DayOfWeek
	ISODayOfWeek
	DayOfYear
	ISOYear
	Julian
	Epoch
	Zone
	ZoneHour
	ZoneMinute
)

// significantLetters is how much of a unit's name counts.
const significantLetters = 10

var unitNames = map[string]Unit{
	"us": Microsecond, "usec": Microsecond, "usecs": Microsecond, "usecond": Microsecond, "useconds": Microsecond, "microsecon": Microsecond,
	"ms": Millisecond, "msec": Millisecond, "msecs": Millisecond, "msecond": Millisecond, "mseconds": Millisecond, "millisecon": Millisecond,
	"s": Second, "sec": Second, "secs": Second, "second": Second, "seconds": Second,
	"m": Minute, "min": Minute, "mins": Minute, "minute": Minute, "minutes": Minute,
	"h": Hour, "hr": Hour, "hrs": Hour, "hour": Hour, "hours": Hour,
	"d": Day, "day": Day, "days": Day,
	"w": Week, "week": Week, "weeks": Week,
	"mon": Month, "mons": Month, "month": Month, "months": Month,
	"qtr": Quarter, "quarter": Quarter,
	"y": Year, "yr": Year, "yrs": Year, "year": Year, "years": Year,
	"dec": Decade, "decs": Decade, "decade": Decade, "decades": Decade,
	"c": Century, "cent": Century, "century": Century, "centuries": Century,
	"mil": Millennium, "mils": Millennium, "millennium": Millennium, "millennia": Millennium,
	"dow": DayOfWeek, "isodow": ISODayOfWeek, "doy": DayOfYear, "isoyear": ISOYear,
	"j": Julian, "jd": Julian, "julian": Julian, "epoch": Epoch,
	"timezone": Zone, "timezone_h": ZoneHour, "timezone_m": ZoneMinute,
}

// ParseUnit returns the unit with that name, in any case, or 0.
func ParseUnit(name string) Unit {
	return unitNames[strings.ToLower(name[:min(len(name), significantLetters)])]
}

var unitSizes = [...]int64{
	Microsecond: 1, Millisecond: 1000, Second: MicrosPerSecond, Minute: MicrosPerMinute, Hour: MicrosPerHour,
	Day: MicrosPerDay, Week: 7 * MicrosPerDay,
	Month: 1, Quarter: 3, Year: 12, Decade: 120, Century: 1200, Millennium: 12000,
}

// size is the length of a unit: in microseconds up to Week, and in months from Month on.
func (u Unit) size() int64 { return unitSizes[u] }

// Truncate is date_trunc, for a unit up to Millennium, on a zone's wall clock.
func (t Timestamp) Truncate(unit Unit, zone *time.Location) (Timestamp, error) {
	if !t.Finite() {
		return t, nil
	}
	local := t.Local(zone)
	if unit < Day { // the offset stays, so that a repeated hour is not mistaken for its twin
		return NewTimestamp(int64(t) - floorMod(int64(local), unit.size()))
	}
	return Instant(local.Date().startOf(unit), 0, zone)
}

func (d Date) startOf(unit Unit) (days int64) {
	switch unit {
	case Day:
		return int64(d)
	case Week:
		return int64(d) - d.isoWeekday() + 1
	}
	year, month, _ := d.Civil()
	months := year*12 + month - 1
	if unit >= Century { // these start in a year that ends in 1
		months -= floorMod(months-12, unit.size())
	} else {
		months -= floorMod(months, unit.size())
	}
	return DaysFromCivil(floorDiv(months, 12), floorMod(months, 12)+1, 1)
}

// Truncate is date_trunc, for a unit up to Millennium other than Week.
func (v Interval) Truncate(unit Unit) Interval {
	switch {
	case unit >= Month:
		return Interval{Months: v.Months - v.Months%int32(unit.size())}
	case unit == Day:
		v.Micros = 0
	default:
		v.Micros -= v.Micros % unit.size()
	}
	return v
}
