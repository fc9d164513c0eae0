package datetime

import "time"

// Format is the half of DateStyle that says how dates are written.
type Format uint8

// The formats.
const (
	ISO Format = iota
	SQL
	Postgres
	German
)

// Printer writes dates and timestamps in a DateStyle.
type Printer struct {
	Format Format
	Order  Order
}

// AppendDate appends a date.
func (p Printer) AppendDate(dst []byte, d Date) []byte {
	if p.Format == ISO || !d.Finite() {
		return d.Append(dst)
	}
	return appendEra(p.appendDay(dst, d), d)
}

func (p Printer) appendDay(dst []byte, d Date) []byte {
	year, first, second := d.Civil()
	if p.Format == German || p.Order == DMY {
		first, second = second, first
	}
	separator := [...]byte{SQL: '/', Postgres: '-', German: '.'}[p.Format]
	dst = append(appendPair(dst, uint64(first)), separator)
	return appendYear(append(appendPair(dst, uint64(second)), separator), year)
}

// AppendTimestamp appends a timestamp without time zone.
func (p Printer) AppendTimestamp(dst []byte, t Timestamp) []byte {
	if p.Format == ISO || !t.Finite() {
		return t.Append(dst)
	}
	return appendEra(p.appendDayAndClock(dst, t), t.Date())
}

// AppendInstant appends an instant as a zone's clocks show it.
func (p Printer) AppendInstant(dst []byte, t Timestamp, zone *time.Location) []byte {
	if p.Format == ISO || !t.Finite() {
		return t.AppendIn(dst, zone)
	}
	const maxAbbreviation = 10
	local := t.Local(zone)
	dst = append(p.appendDayAndClock(dst, local), ' ')
	for i, r := range t.State(zone).Abbreviation {
		if i < maxAbbreviation {
			dst = append(dst, string(r)...)
		}
	}
	return appendEra(dst, local.Date())
}

func (p Printer) appendDayAndClock(dst []byte, t Timestamp) []byte {
	d := t.Date()
	if p.Format != Postgres {
		return t.Clock().Append(append(p.appendDay(dst, d), ' '))
	}
	year, month, day := d.Civil()
	name := time.Month(month).String()[:3]
	dst = append(append(dst, time.Weekday(d.isoWeekday() % 7).String()[:3]...), ' ')
	if p.Order == DMY {
		dst = append(append(appendPair(dst, uint64(day)), ' '), name...)
	} else {
		dst = appendPair(append(append(dst, name...), ' '), uint64(day))
	}
	return appendYear(append(t.Clock().Append(append(dst, ' ')), ' '), year)
}
