package datetime

import (
	"math"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
)

// Date counts days from 2000-01-01.
type Date int32

// The infinite dates.
const (
	EarliestDate Date = math.MinInt32
	LatestDate   Date = math.MaxInt32
)

const (
	julianEpoch = 2451545                  // the Julian day of 2000-01-01
	firstDay    = -julianEpoch             // 4714-11-24 BC
	endDay      = 2147483494 - julianEpoch // 5874898-01-01
	unixDay     = -10957                   // 1970-01-01

	// The conversions count years from March, so that a leap day ends its year, in eras of 400 years.
	daysPerEra = 146097
	marchEpoch = 730425 // days from 0000-03-01 to 2000-01-01
	erasBC     = 13     // enough to make every valid day positive
)

// NewDate checks that a count of days is a finite date.
func NewDate(days int64) (Date, error) {
	if days < firstDay || days >= endDay {
		return 0, outOfRange("date")
	}
	return Date(days), nil
}

// MakeDate is make_date, whose negative years are BC.
func MakeDate(year, month, day int32) (Date, error) {
	y := int64(year)
	if y < 0 {
		y++
	}
	if year == 0 || year == math.MinInt32 || !validDay(y, int64(month), int64(day)) {
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, "date field value out of range: %d-%02d-%02d", y, month, day)
	}
	d, err := NewDate(DaysFromCivil(y, int64(month), int64(day)))
	if err != nil {
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, "date out of range: %d-%02d-%02d", y, month, day)
	}
	return d, nil
}

// Finite reports whether d is neither infinity.
func (d Date) Finite() bool { return d != EarliestDate && d != LatestDate }

// AddDays moves a date. An infinite one stays as it is.
func (d Date) AddDays(days int64) (Date, error) {
	if !d.Finite() {
		return d, nil
	}
	return NewDate(int64(d) + days)
}

// Sub counts the days from other to d.
func (d Date) Sub(other Date) (int32, error) {
	if !d.Finite() || !other.Finite() {
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, "cannot subtract infinite dates")
	}
	return int32(d - other), nil
}

// FitsTimestamp reports whether d is a finite date that timestamps reach.
func (d Date) FitsTimestamp() bool { return d >= firstDay && d < endTimestampDay }

// Midnight is the start of a day for which FitsTimestamp holds.
func (d Date) Midnight() Timestamp { return Timestamp(d) * MicrosPerDay }

// Timestamp is the start of the day.
func (d Date) Timestamp() (Timestamp, error) {
	switch {
	case d.FitsTimestamp():
		return d.Midnight(), nil
	case d == EarliestDate:
		return Earliest, nil
	case d == LatestDate:
		return Latest, nil
	}
	return 0, errDateForTimestamp()
}

// At joins a date and a time of day.
func (d Date) At(clock Time) (Timestamp, error) {
	midnight, err := d.Timestamp()
	if err != nil || !midnight.Finite() {
		return midnight, err
	}
	return NewTimestamp(int64(midnight) + int64(clock))
}

// Instant is the moment at which a zone's clocks show a time on that day.
func (d Date) Instant(clock Time, zone *time.Location) (Timestamp, error) {
	if !d.Finite() {
		return d.Timestamp()
	}
	t, err := Instant(int64(d), clock, zone)
	if err != nil || !d.FitsTimestamp() {
		return 0, errDateForTimestamp()
	}
	return t, nil
}

func errDateForTimestamp() error {
	return pgerr.New(pgerr.DatetimeFieldOverflow, "date out of range for timestamp")
}

// Civil splits a finite date into year, month and day.
func (d Date) Civil() (year, month, day int64) {
	year, dayOfYear := d.marchYear()
	month = (5*dayOfYear + 2) / 153
	day = dayOfYear - (153*month+2)/5 + 1
	if month >= 10 {
		return year + 1, month - 9, day
	}
	return year, month + 3, day
}

// Year is the year of a finite date.
func (d Date) Year() int64 {
	year, dayOfYear := d.marchYear()
	return year + (dayOfYear+512-306)>>9 // January is 306 days after March; no branch to mispredict
}

func (d Date) marchYear() (year, dayOfYear int64) {
	quarterDays := 4*uint64(int64(d)+marchEpoch+erasBC*daysPerEra) + 3
	inCentury := uint32(quarterDays%daysPerEra) | 3
	return int64(quarterDays/daysPerEra*100) + int64(inCentury/1461) - erasBC*400, int64(inCentury % 1461 / 4)
}

// isoWeekday is 1 for Monday and 7 for Sunday.
func (d Date) isoWeekday() int64 { return floorMod(int64(d)+5, 7) + 1 }

func (d Date) dayOfYear() int64 { return int64(d) - DaysFromCivil(d.Year(), 1, 1) + 1 }

// thursday is the day that decides which ISO year the week of d belongs to.
func (d Date) thursday() Date { return d + Date(4-d.isoWeekday()) }

// DaysFromCivil counts the days from 2000-01-01. The day may lie beyond its month.
func DaysFromCivil(year, month, day int64) int64 {
	if month <= 2 {
		year, month = year-1, month+12
	}
	era, y := floorDiv(year, 400), floorMod(year, 400)
	return era*daysPerEra + y*365 + y/4 - y/100 + (153*(month-3)+2)/5 + day - 1 - marchEpoch
}

func validDay(year, month, day int64) bool {
	return month >= 1 && month <= 12 && day >= 1 && day <= DaysInMonth(year, month)
}

// DaysInMonth is the length of a month.
func DaysInMonth(year, month int64) int64 {
	switch {
	case month != 2:
		return 30 + (month+month/8)%2
	case year%4 == 0 && (year%100 != 0 || year%400 == 0):
		return 29
	}
	return 28
}
