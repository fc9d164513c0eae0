package datetime

import (
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
)

// Order is the field order of DateStyle, which settles ambiguous input.
type Order uint8

// The field orders.
const (
	MDY Order = iota
	DMY
	YMD
)

// Parser reads dates and times. Its fields are what their meaning depends on.
type Parser struct {
	Zone  *time.Location
	Order Order
	Now   time.Time // for 'now' and 'today'
}

// Date reads a date. A time and a zone are checked and dropped.
func (p Parser) Date(text string) (Date, error) {
	if d, ok := ISODate(text); ok {
		return d, nil
	}
	r, err := p.read(text, "date", false)
	if err != nil || r.has(specialPart) {
		return r.special.Date(), err
	}
	d, err := NewDate(r.days())
	if err != nil {
		return 0, textOutOfRange("date", text)
	}
	return d, nil
}

// Time reads a time of day. A date and a zone are checked and dropped.
func (p Parser) Time(text string) (Time, error) {
	if clock, rest, ok := cutISOTime(text); ok && rest == "" {
		return clock, nil
	}
	r, err := p.read(text, "time", true)
	return r.clock(), err
}

// Timetz reads a time with time zone. A zone's offset is that of the date given, or else of today.
func (p Parser) Timetz(text string) (Timetz, error) {
	if clock, rest, ok := cutISOTime(text); ok {
		if offset, problem := parseOffset(rest); problem == noFault {
			return clock.WithOffset(offset), nil
		}
	}
	r, err := p.read(text, "time with time zone", true)
	if err != nil {
		return 0, err
	}
	days := int64(FromTime(p.Now).Local(p.Zone).Date())
	if r.has(dateParts) {
		days = min(max(r.days(), firstDay), endTimestampDay)
	}
	local := Date(days).Midnight() + Timestamp(r.clock())
	return r.clock().WithOffset(r.offset + r.zone.offsetOfLocal(local)), nil
}

// Timestamp reads a timestamp without time zone. A zone is checked and dropped.
func (p Parser) Timestamp(text string) (Timestamp, error) {
	if t, rest, ok := cutISOTimestamp(text); ok && rest == "" {
		return t, nil
	}
	r, err := p.read(text, "timestamp", false)
	if err != nil {
		return 0, err
	}
	return r.instant(NamedZone{Location: time.UTC}, 0, text)
}

// Timestamptz reads a timestamp with time zone.
func (p Parser) Timestamptz(text string) (Timestamp, error) {
	if t, rest, ok := cutISOTimestamp(text); ok {
		if rest == "" {
			return t.UTC(p.Zone)
		}
		if offset, problem := parseOffset(rest); problem == noFault || rest == "Z" {
			return t - Timestamp(offset*MicrosPerSecond), nil
		}
	}
	r, err := p.read(text, "timestamp with time zone", false)
	if err != nil {
		return 0, err
	}
	return r.instant(r.zone, r.offset, text)
}

func (r *reading) instant(zone NamedZone, offset int64, text string) (Timestamp, error) {
	if r.has(specialPart) {
		return r.special, nil
	}
	t, err := join(r.days(), r.clock()-Time(offset*MicrosPerSecond))
	if err == nil {
		t, err = zone.UTC(t)
	}
	if err != nil {
		return 0, textOutOfRange("timestamp", text)
	}
	return t, nil
}

func textOutOfRange(typeName, text string) error {
	return pgerr.New(pgerr.DatetimeFieldOverflow, `%s out of range: "%s"`, typeName, text)
}

// ISODate reads exactly yyyy-mm-dd, which means the same in every style.
func ISODate(s string) (d Date, ok bool) {
	if len(s) != len("yyyy-mm-dd") || s[4] != '-' || s[7] != '-' {
		return 0, false
	}
	year, month, day := twoDigits(s, 0)*100+twoDigits(s, 2), twoDigits(s, 5), twoDigits(s, 8)
	return Date(DaysFromCivil(year, month, day)), year > 0 && validDay(year, month, day)
}

// cutISOTime reads hh:mm:ss and up to six digits of a fraction.
func cutISOTime(s string) (clock Time, rest string, ok bool) {
	if len(s) < len("hh:mm:ss") || s[2] != ':' || s[5] != ':' {
		return 0, s, false
	}
	micros, rest := twoDigits(s, 6)*MicrosPerSecond, s[len("hh:mm:ss"):]
	if startsWith(rest, ".") {
		rest = rest[1:]
		for place := int64(MicrosPerSecond / 10); place > 0 && rest != "" && isDigit(rest[0]); place /= 10 {
			micros, rest = micros+int64(rest[0]-'0')*place, rest[1:]
		}
	}
	clock, ok = clockTime(twoDigits(s, 0), twoDigits(s, 3), micros)
	return clock, rest, ok
}

func cutISOTimestamp(s string) (t Timestamp, rest string, ok bool) {
	const dateLength = len("yyyy-mm-dd")
	d, ok := ISODate(s[:min(dateLength, len(s))])
	if !ok || len(s) == dateLength {
		return d.Midnight(), "", ok
	}
	clock, rest, ok := cutISOTime(s[dateLength+1:])
	return d.Midnight() + Timestamp(clock), rest, ok && (s[dateLength] == ' ' || s[dateLength] == 'T')
}

// twoDigits gives, for anything else, a number so negative that every check of a range fails.
func twoDigits(s string, at int) int64 {
	tens, ones := s[at]-'0', s[at+1]-'0'
	if tens > 9 || ones > 9 {
		return -1_000_000
	}
	return int64(tens*10 + ones)
}
