package template

import (
	"cmp"
	"math"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// Date is to_date.
func (t Template) Date(text string) (datetime.Date, error) {
	r := reader{text: text, rest: text}
	days, _, err := r.resolve(t.items)
	if err != nil {
		return 0, err
	}
	d, err := datetime.NewDate(days)
	if err != nil {
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, `date out of range: "%s"`, text)
	}
	return d, nil
}

// Timestamp is to_timestamp. The zone is for a text that gives no offset.
func (t Template) Timestamp(text string, zone *time.Location) (datetime.Timestamp, error) {
	r := reader{text: text, rest: text}
	days, clock, err := r.resolve(t.items)
	if err != nil {
		return 0, err
	}
	if r.zoneSign != 0 {
		clock -= datetime.Time(r.zoneSign * (r.values[zoneHour]*60 + r.values[zoneMinute]) * datetime.MicrosPerMinute)
		zone = time.UTC
	}
	instant, err := datetime.Instant(days, clock, zone)
	return instant.Round(int32(cmp.Or(r.precision, datetime.MaxPrecision))), err
}

// resolve reads the text, and makes a day and a time of its fields.
func (r *reader) resolve(items []item) (days int64, clock datetime.Time, err error) {
	if err := r.read(items); err != nil {
		return 0, 0, err
	}
	clock, clockFits, err := r.clock()
	if err != nil {
		return 0, 0, err
	}
	days, dayFits, err := r.day()
	switch v := &r.values; {
	case err != nil:
	case !clockFits || !dayFits:
		err = pgerr.New(pgerr.DatetimeFieldOverflow, `date/time field value out of range: "%s"`, r.text)
	case !within(v[zoneHour], 0, 15) || !within(v[zoneMinute], 0, 59):
		err = pgerr.New(pgerr.InvalidTimeZoneDisplacementValue, `time zone displacement out of range: "%s"`, r.text)
	}
	return days, clock, err
}

func within(n, least, most int64) bool { return least <= n && n <= most }

func (r *reader) clock() (_ datetime.Time, fits bool, err error) {
	v := &r.values
	hours, minutes, seconds := cmp.Or(v[hour24], v[secondOfDay]/3600), cmp.Or(v[minute], v[secondOfDay]/60%60), cmp.Or(v[second], v[secondOfDay]%60)
	if r.twelveHour {
		if !within(hours, 1, 12) {
			return 0, false, errFormat(`hour "%d" is invalid for the 12-hour clock`, hours).
				WithHint("Use the 24-hour clock, or give an hour between 1 and 12.")
		}
		hours = hours%12 + 12*v[meridiem]
	}
	micros := v[millisecond]*1000 + v[microsecond]
	fits = within(hours, 0, 23) && within(minutes, 0, 59) && within(seconds, 0, 59) && within(micros, 0, datetime.MicrosPerSecond-1)
	return datetime.Time(((hours*60+minutes)*60+seconds)*datetime.MicrosPerSecond + micros), fits, nil
}

// year is astronomical: with no year given it is 0, which is 1 BC.
func (r *reader) year() int64 {
	y, c := r.values[year], r.values[century]
	sign := 1 - 2*r.values[era]
	if c == 0 || y != 0 && r.yearDigits > 2 {
		if y *= sign; y < 0 {
			y++
		}
		return y
	}
	switch c *= sign; {
	case y == 0 && c > 0:
		return (c-1)*100 + 1
	case c > 0:
		return (c-1)*100 + cmp.Or(y%100, 100)
	}
	return (c+1)*100 - cmp.Or(y%100, 100) + 1
}

func (r *reader) day() (days int64, fits bool, err error) {
	v := &r.values
	y, m, d, ordinal := r.year(), int64(1), int64(1), v[dayOfYear]
	dated := v[year] != 0 || v[century] != 0 || v[julianDay] != 0
	set := func(days int64) {
		date, err := datetime.NewDate(days)
		if y, m, d = date.Civil(); err != nil {
			y = math.MaxInt32 // out of range still
		}
	}
	if v[julianDay] != 0 {
		set(v[julianDay] - datetime.Date(0).Extract(datetime.Julian).Whole)
	}
	if week := v[weekOfYear]; week != 0 && r.calendar == isoWeeks {
		set(firstMonday(y) + (week-1)*7 + (cmp.Or(v[dayOfWeek], 2)+5)%7)
	} else if week != 0 {
		ordinal = (week-1)*7 + 1
	}
	if m, d = cmp.Or(v[month], m), cmp.Or(v[dayOfMonth], d); v[weekOfMonth] != 0 {
		d = (v[weekOfMonth]-1)*7 + 1
	}
	switch {
	case ordinal == 0 || m > 1 && d > 1:
	case y == 0 && v[era] == 0:
		return 0, false, errFormat("cannot calculate day of year without year information")
	case r.calendar == isoWeeks:
		set(firstMonday(y) + ordinal - 1)
	default:
		of := int64(1)
		for ; of <= 12 && ordinal > datetime.DaysInMonth(y, of); of++ {
			ordinal -= datetime.DaysInMonth(y, of)
		}
		if m <= 1 {
			m = of
		}
		if d <= 1 {
			d = ordinal
		}
	}
	// With no year to check it by, a day may run over into the next month.
	fits = within(m, 1, 12) && within(d, 1, 31) && (!dated || d <= datetime.DaysInMonth(y, m))
	return datetime.DaysFromCivil(y, m, d), fits, nil
}

// firstMonday starts an ISO year, whose first week holds January 4th.
func firstMonday(year int64) int64 {
	fourth := datetime.DaysFromCivil(year, 1, 4)
	return fourth - datetime.Date(fourth%7).Extract(datetime.ISODayOfWeek).Whole + 1
}
