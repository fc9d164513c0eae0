package template

import (
	"strconv"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// moment is a timestamp or an interval, taken apart. An interval's fields may be negative.
type moment struct {
	year, month, day     int64
	hour, minute, micros int64
	date                 datetime.Date
	zone                 datetime.ZoneState
	interval             bool
}

// AppendTimestamp appends a finite timestamp. The zone is nil for one without time zone.
func (t Template) AppendTimestamp(dst []byte, value datetime.Timestamp, zone *time.Location) []byte {
	var m moment
	if zone != nil {
		m.zone = value.State(zone)
		value += datetime.Timestamp(m.zone.Offset * datetime.MicrosPerSecond)
	}
	clock := int64(value.Clock())
	m.date = value.Date()
	m.year, m.month, m.day = m.date.Civil()
	m.hour, m.minute, m.micros = clock/datetime.MicrosPerHour, clock/datetime.MicrosPerMinute%60, clock%datetime.MicrosPerMinute
	return t.write(dst, &m)
}

// AppendInterval appends an interval.
func (t Template) AppendInterval(dst []byte, value datetime.Interval) ([]byte, error) {
	for i := range t.items {
		switch t.items[i].field {
		case era, monthName, dayName, dayOfWeek, zoneName, zoneOffset, zoneHour, zoneMinute:
			return nil, pgerr.New(pgerr.InvalidDatetimeFormat, "invalid format specification for an interval value").
				WithHint("Intervals are not tied to specific calendar dates.")
		}
	}
	f := value.Fields()
	m := moment{year: f[0], month: f[1], day: f[2], hour: f[3], minute: f[4], micros: f[5], interval: true}
	m.date = datetime.Date(datetime.DaysFromCivil(m.year, m.month, m.day))
	return t.write(dst, &m), nil
}

func (t Template) write(dst []byte, m *moment) []byte {
	for i := range t.items {
		switch it := &t.items[i]; {
		case it.field <= separator:
			dst = append(dst, it.text...)
		case it.field == quarter && m.month == 0:
		case it.field >= firstNumber:
			dst = it.appendNumber(dst, m)
		default:
			dst = it.appendOther(dst, m)
		}
	}
	return dst
}

func (it *item) appendOther(dst []byte, m *moment) []byte {
	switch it.field {
	case meridiem:
		return it.appendWord(dst, max(m.hour, 0)%24/12, 0)
	case era:
		return it.appendWord(dst, 1-min(max(m.year, 0), 1), 0)
	case monthName:
		return it.appendWord(dst, m.month-1, len("September"))
	case dayName:
		return it.appendWord(dst, m.date.Extract(datetime.DayOfWeek).Whole, len("Wednesday"))
	case romanMonth:
		if months := m.year*12 + m.month; m.interval && months < 0 { // counted back from December
			return it.appendWord(dst, (m.month+12)%12, len("VIII"))
		} else if !m.interval || months > 0 {
			return it.appendWord(dst, (m.month+11)%12, len("VIII"))
		}
	case zoneName:
		return appendCased(dst, m.zone.Abbreviation, it.letters)
	case zoneHour, zoneOffset:
		sign, seconds, width := byte('+'), m.zone.Offset, 2
		if seconds < 0 {
			sign, seconds = '-', -seconds
		}
		if it.fill && it.field == zoneOffset {
			width = 0
		}
		if dst = appendPadded(append(dst, sign), seconds/3600, width); it.field == zoneOffset && seconds%3600 != 0 {
			dst = appendPadded(append(dst, ':'), seconds/60%60, 2)
		}
	}
	return dst
}

func (it *item) appendWord(dst []byte, n int64, width int) []byte {
	word := it.word(n)
	dst = appendCased(dst, word, it.letters)
	if it.width == 0 && !it.fill && (!it.translated || it.field == romanMonth) {
		for range width - len(word) {
			dst = append(dst, ' ')
		}
	}
	return dst
}

func appendCased(dst []byte, word string, letters letterCase) []byte {
	for _, c := range []byte(word) {
		if letters == upper && 'a' <= c && c <= 'z' || letters == lower && 'A' <= c && c <= 'Z' {
			c ^= 0x20
		}
		dst = append(dst, c)
	}
	return dst
}

func (it *item) appendNumber(dst []byte, m *moment) []byte {
	n, negative := it.number(m)
	start, width := len(dst), it.width
	switch it.field {
	case commaYear:
		dst, n, width = append(strconv.AppendInt(dst, n/1000, 10), ','), n%1000, 3
	case secondOfDay:
		width = 0
	case millisecond, microsecond, fraction, zoneMinute:
	default:
		if it.fill {
			width = 0
		} else if negative && width > 1 {
			width++
		}
	}
	if dst = appendPadded(dst, n, width); it.ordinal != 0 && it.field != zoneMinute {
		dst = appendCased(dst, ordinalSuffix(dst[start:]), it.ordinal)
	}
	return dst
}

// number also says whether the padding leaves room for a sign.
func (it *item) number(m *moment) (n int64, negative bool) {
	iso := it.calendar == isoWeeks
	switch it.field {
	case zoneMinute:
		return max(m.zone.Offset, -m.zone.Offset) / 60 % 60, false
	case hour12:
		if n = m.hour % 12; n == 0 {
			n = 12
		}
		return n, m.hour < 0
	case hour24:
		n = m.hour
	case minute:
		n = m.minute
	case second:
		n = m.micros / datetime.MicrosPerSecond
	case secondOfDay:
		n = m.hour*3600 + m.minute*60 + m.micros/datetime.MicrosPerSecond
	case millisecond, microsecond, fraction:
		n = m.micros % datetime.MicrosPerSecond / powersOfTen[datetime.MaxPrecision-it.width]
	case year, commaYear:
		if n = m.shownYear(iso); it.width < 4 {
			n %= powersOfTen[it.width]
		}
		return n, m.interval && m.year < 0
	case century:
		if n = m.year / 100; !m.interval {
			n = m.date.Extract(datetime.Century).Whole
		}
	case quarter:
		n = (m.month-1)/3 + 1
	case month:
		n = m.month
	default:
		return it.dayCount(m), false
	}
	return n, n < 0
}

func (it *item) dayCount(m *moment) int64 {
	of := func(unit datetime.Unit) int64 { return m.date.Extract(unit).Whole }
	switch iso := it.calendar == isoWeeks; {
	case it.field == dayOfMonth:
		return m.day
	case it.field == weekOfMonth:
		return (m.day-1)/7 + 1
	case it.field == julianDay:
		return of(datetime.Julian)
	case it.field == dayOfWeek && iso:
		return of(datetime.ISODayOfWeek)
	case it.field == dayOfWeek:
		return of(datetime.DayOfWeek) + 1
	case it.field == weekOfYear && iso:
		return of(datetime.Week)
	case iso:
		return (of(datetime.Week)-1)*7 + of(datetime.ISODayOfWeek)
	}
	days := (m.year*12+m.month)*30 + m.day
	if !m.interval {
		days = of(datetime.DayOfYear)
	}
	if it.field == weekOfYear {
		return (days-1)/7 + 1
	}
	return days
}

// shownYear has no sign, unless it is an interval's.
func (m *moment) shownYear(iso bool) int64 {
	year := m.year
	if iso {
		if year = m.date.Extract(datetime.ISOYear).Whole; year < 0 {
			year++
		}
	}
	if year <= 0 && !m.interval {
		return 1 - year
	}
	return year
}

// appendPadded pads with zeros to a width that includes the sign.
func appendPadded(dst []byte, n int64, width int) []byte {
	if n < 0 {
		dst, n, width = append(dst, '-'), -n, width-1
	}
	for ; width > 1 && n < powersOfTen[width-1]; width-- {
		dst = append(dst, '0')
	}
	return strconv.AppendInt(dst, n, 10)
}

func ordinalSuffix(digits []byte) string {
	last := digits[len(digits)-1] - '0'
	if last > 3 || len(digits) > 1 && digits[len(digits)-2] == '1' {
		return "th"
	}
	return [...]string{"th", "st", "nd", "rd"}[last]
}
