package datetime

import "time"

// Quantity is the exact value of a field: Whole + Part/PartsPerWhole.
type Quantity struct{ Whole, Part, PartsPerWhole int64 }

// Float is the nearest float.
func (q Quantity) Float() float64 {
	if abs(q.Whole) < 1<<53/q.PartsPerWhole { // the numerator is exact, so only the division rounds
		return float64(q.Whole*q.PartsPerWhole+q.Part) / float64(q.PartsPerWhole)
	}
	return float64(q.Whole) + float64(q.Part)/float64(q.PartsPerWhole)
}

func whole(n int64) Quantity { return Quantity{n, 0, 1} }

func ratio(n, parts int64) Quantity { return Quantity{n / parts, n % parts, parts} }

// Extract gives a field of a finite date, for a unit from Day to Epoch.
func (d Date) Extract(unit Unit) Quantity { return whole(d.field(unit)) }

func (d Date) field(unit Unit) int64 {
	year, month, day := d.Civil()
	switch unit {
	case Day:
		return day
	case Week:
		return (d.thursday().dayOfYear() + 6) / 7
	case Month:
		return month
	case Quarter:
		return (month + 2) / 3
	case Year:
		return displayYear(year)
	case Decade:
		return floorDiv(year, 10)
	case Century, Millennium:
		return displayYear(floorDiv(year-1, unit.size()/12) + 1)
	case DayOfWeek:
		return d.isoWeekday() % 7
	case ISODayOfWeek:
		return d.isoWeekday()
	case DayOfYear:
		return d.dayOfYear()
	case ISOYear:
		return displayYear(d.thursday().Year())
	case Julian:
		return int64(d) + julianEpoch
	default:
		return int64(d)*secondsPerDay - unixSeconds
	}
}

// Extract gives a field of a time, for a unit up to Hour, or Epoch.
func (t Time) Extract(unit Unit) Quantity {
	switch micros := int64(t); unit {
	case Epoch:
		return ratio(micros, MicrosPerSecond)
	case Hour:
		return whole(micros / MicrosPerHour)
	case Minute:
		return whole(micros / MicrosPerMinute % 60)
	default:
		return ratio(micros%MicrosPerMinute, unit.size())
	}
}

// Extract gives any field of a finite instant, on a zone's wall clock.
func (t Timestamp) Extract(unit Unit, zone *time.Location) Quantity {
	switch {
	case unit == Epoch:
		return Quantity{int64(t)/MicrosPerSecond - unixSeconds, int64(t) % MicrosPerSecond, MicrosPerSecond}
	case unit >= Zone:
		return offsetField(t.Offset(zone), unit)
	case unit == Julian:
		local := t.Local(zone)
		return Quantity{local.Date().field(Julian), int64(local.Clock()), MicrosPerDay}
	case unit < Day:
		return t.Local(zone).Clock().Extract(unit)
	default:
		return t.Local(zone).Date().Extract(unit)
	}
}

// Extract gives a field of an interval, for a unit up to Millennium other than Week, or Epoch.
func (v Interval) Extract(unit Unit) Quantity {
	switch months := int64(v.Months); {
	case unit == Epoch:
		const secondsPerYear = 365.25 * secondsPerDay
		q := ratio(v.Micros, MicrosPerSecond)
		q.Whole += months/12*secondsPerYear + (months%12*daysPerMonth+int64(v.Days))*secondsPerDay
		return q
	case unit < Day:
		return Time(v.Micros).Extract(unit)
	case unit == Day:
		return whole(int64(v.Days))
	case unit == Month:
		return whole(months % 12)
	case unit == Quarter:
		return whole(months%12/3 + 1)
	default:
		return whole(months / unit.size())
	}
}
