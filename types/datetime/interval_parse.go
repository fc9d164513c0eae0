package datetime

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
)

// ParseInterval reads an interval in PostgreSQL's, SQL's or ISO 8601's spelling. The type modifier
// gives a bare number its unit, and is then applied.
func ParseInterval(text string, typmod int32, style IntervalStyle) (Interval, error) {
	fields, _ := splitTypmod(typmod)
	sum, problem := parseSpelledInterval(text, fields, style)
	if problem == badFormat {
		sum, problem = parseISOInterval(text)
	}
	switch problem {
	case noFault:
	case fieldOverflow:
		return Interval{}, pgerr.New(pgerr.IntervalFieldOverflow, `interval field value out of range: "%s"`, text)
	default:
		return Interval{}, problem.describe("interval", text)
	}
	v, err := sum.interval(sum.years*12+sum.months, sum.days, sum.micros)
	if err != nil {
		return Interval{}, err
	}
	return v.Restrict(typmod)
}

// intervalSum adds up quantities of units.
type intervalSum struct {
	checked
	years, months, days, micros int64
}

func (s *intervalSum) fault() fault {
	if s.overflow {
		return fieldOverflow
	}
	return noFault
}

// addUnits adds a quantity, whose fraction spills into smaller units.
func (s *intervalSum) addUnits(whole int64, fraction float64, unit Unit) {
	switch size := unit.size(); {
	case unit >= Year:
		s.addSmall(&s.years, s.mul(whole, size/12))
		s.addSmall(&s.months, s.round(fraction*float64(size/12)*12))
	case unit == Month:
		s.addSmall(&s.months, whole)
		s.addDays(fraction * daysPerMonth)
	case unit >= Day:
		s.addSmall(&s.days, s.mul(whole, size/MicrosPerDay))
		s.addDays(fraction * float64(size/MicrosPerDay))
	default:
		s.micros = s.add(s.micros, s.mul(whole, size))
		s.addMicros(fraction * float64(size))
	}
}

func (s *intervalSum) addSmall(field *int64, n int64) {
	*field = int64(s.narrow(*field + int64(s.narrow(n))))
}

func (s *intervalSum) addDays(days float64) {
	whole, fraction := math.Modf(days)
	s.addSmall(&s.days, int64(whole))
	s.addMicros(fraction * MicrosPerDay)
}

func (s *intervalSum) addMicros(micros float64) {
	whole, fraction := math.Modf(micros)
	s.micros = s.add(s.micros, int64(whole+math.RoundToEven(fraction)))
}

// spelledInterval reads tokens from the right, so that it meets a unit before its number.
type spelledInterval struct {
	intervalSum
	fields        int32
	unit          Unit   // of the next number
	seen          uint32 // a bit for each Unit
	ago, negative bool
}

func parseSpelledInterval(text string, fields int32, style IntervalStyle) (intervalSum, fault) {
	var buffer [maxTokens]token
	tokens, problem := lex(buffer[:0], text)
	s := spelledInterval{fields: fields, unit: cmp.Or(qualifiers[fields].last, Second)}
	signed := func(t token) bool { return startsWith(t.text, "+-") }
	// In SQL, a sign that stands alone at the start applies to every field.
	s.negative = style == SQLStandardIntervals && len(tokens) > 0 && tokens[0].text[0] == '-' && !slices.ContainsFunc(tokens[1:], signed)
	for _, next := range slices.Backward(tokens) {
		if problem == noFault {
			problem = cmp.Or(s.token(next), s.fault())
		}
	}
	if problem == noFault && s.seen == 0 {
		problem = badFormat
	}
	if s.ago {
		s.micros = s.sub(0, s.micros)
		for _, field := range []*int64{&s.years, &s.months, &s.days} {
			*field = int64(s.narrow(-*field))
		}
	}
	return s.intervalSum, cmp.Or(problem, s.fault())
}

func (s *spelledInterval) token(t token) fault {
	switch {
	case t.text == "ago":
		s.ago, s.unit = true, 0
	case t.shape == wordShape:
		if s.unit = ParseUnit(t.text); s.unit == 0 || s.unit > Millennium {
			return badFormat
		}
	case t.shape == clockShape:
		return s.clock(t.text, s.negative)
	case t.shape == signedShape && strings.Contains(t.text, ":"):
		if s.clock(t.text[1:], t.text[0] == '-') != noFault {
			return badFormat
		}
	default:
		return s.number(t.text)
	}
	return noFault
}

// supply notes the units from first to last, each of which may be given only once.
func (s *spelledInterval) supply(first, last Unit) fault {
	units := uint32(2<<last - 1<<first)
	if s.seen&units != 0 {
		return badFormat
	}
	s.seen |= units
	return noFault
}

func (s *spelledInterval) clock(text string, negative bool) fault {
	hour, minute, micros, problem := parseClock(text, s.fields == minuteField|secondField)
	s.micros, s.unit = s.add(s.mul(hour, MicrosPerHour), minute*MicrosPerMinute+micros), Day
	if negative {
		s.micros = -s.micros
	}
	return cmp.Or(problem, s.fault(), s.supply(Microsecond, Hour))
}

func (s *spelledInterval) number(text string) fault {
	rest := strings.TrimLeft(strings.TrimLeft(text, "+-"), digits)
	whole, err := strconv.ParseInt(text[:len(text)-len(rest)], 10, 64)
	if errors.Is(err, strconv.ErrRange) {
		return fieldOverflow
	}
	sign := int64(1)
	if text[0] == '-' || s.negative {
		sign, whole = -1, min(whole, -whole)
	}
	if startsWith(rest, "-") { // SQL's years-months
		months, after, _ := cutDigits(rest[1:])
		if months >= 12 {
			return fieldOverflow
		}
		whole, rest, s.unit = s.add(s.mul(whole, 12), sign*months), "", Month
		if after != "" {
			return badFormat
		}
	}
	fraction, problem := parseFraction(rest)
	unit := s.unit
	if problem != noFault || unit == 0 || unit == Quarter {
		return badFormat
	}
	s.addUnits(whole, float64(sign)*fraction, unit)
	if unit == Hour {
		s.unit = Day
	}
	if unit == Second && fraction != 0 {
		return cmp.Or(s.fault(), s.supply(Microsecond, Second))
	}
	return cmp.Or(s.fault(), s.supply(unit, unit))
}
