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
func ParseInterval(text string, typmod int32) (Interval, error) {
	fields, _ := splitTypmod(typmod)
	sum, problem := parseSpelledInterval(text, fields)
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
	fields int32
	unit   Unit   // of the next number
	seen   uint32 // a bit for each Unit
	ago    bool
}

func parseSpelledInterval(text string, fields int32) (intervalSum, fault) {
	var buffer [maxTokens]token
	tokens, problem := lex(buffer[:0], text)
	s := spelledInterval{fields: fields, unit: cmp.Or(qualifiers[fields].last, Second)}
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
		return s.clock(t.text)
	case t.shape == signedShape && strings.Contains(t.text, ":"):
		if s.clock(t.text[1:]) != noFault {
			return badFormat
		}
		if t.text[0] == '-' {
			s.micros = -s.micros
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

func (s *spelledInterval) clock(text string) fault {
	hour, minute, micros, problem := parseClock(text, s.fields == minuteField|secondField)
	s.micros, s.unit = s.add(s.mul(hour, MicrosPerHour), minute*MicrosPerMinute+micros), Day
	return cmp.Or(problem, s.fault(), s.supply(Microsecond, Hour))
}

func (s *spelledInterval) number(text string) fault {
	rest := strings.TrimLeft(strings.TrimLeft(text, "+-"), digits)
	whole, err := strconv.ParseInt(text[:len(text)-len(rest)], 10, 64)
	if errors.Is(err, strconv.ErrRange) {
		return fieldOverflow
	}
	sign := int64(1)
	if text[0] == '-' {
		sign = -1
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

// isoSection describes the date or the time of an ISO 8601 duration.
type isoSection struct {
	designators string
	units       []Unit // for each designator; the first three are also the positional fields
	separator   string
	compactSize int
}

var (
	isoDateSection = isoSection{"YMDW", []Unit{Year, Month, Day, Week}, "-", len("yyyymmdd")}
	isoTimeSection = isoSection{"HMS", []Unit{Hour, Minute, Second}, ":", len("hhmmss")}
)

// parseISOInterval reads P1Y2M3DT4H5M6S, P0001-02-03T04:05:06 or P00010203T040506.
func parseISOInterval(text string) (sum intervalSum, problem fault) {
	body, ok := strings.CutPrefix(text, "P")
	if !ok || body == "" {
		return sum, badFormat
	}
	date, clock, _ := strings.Cut(body, "T")
	problem = cmp.Or(isoDateSection.addTo(&sum, date), isoTimeSection.addTo(&sum, clock))
	return sum, cmp.Or(problem, sum.fault())
}

func (section isoSection) addTo(sum *intervalSum, text string) fault {
	positional := !strings.ContainsAny(text, section.designators)
	for place := 0; text != ""; place++ {
		whole, fraction, rest, problem := cutISONumber(text)
		if problem != noFault {
			return problem
		}
		unsigned := strings.TrimPrefix(text, "-")
		switch {
		case !positional && startsWith(rest, section.designators):
			sum.addUnits(whole, fraction, section.units[strings.IndexByte(section.designators, rest[0])])
		case !positional:
			return badFormat
		case place == 0 && rest == "" && len(unsigned)-len(strings.TrimLeft(unsigned, digits)) == section.compactSize:
			sum.addUnits(whole/10000, 0, section.units[0])
			sum.addUnits(whole/100%100, 0, section.units[1])
			sum.addUnits(whole%100, fraction, section.units[2])
		case rest == "" || place < 2 && len(rest) > 1 && startsWith(rest, section.separator):
			sum.addUnits(whole, fraction, section.units[place])
		default:
			return badFormat
		}
		text = rest[min(1, len(rest)):]
	}
	return noFault
}

func cutISONumber(text string) (whole int64, fraction float64, rest string, problem fault) {
	rest = strings.TrimLeft(strings.TrimPrefix(text, "-"), digits+".")
	if startsWith(rest, "eE") {
		rest = strings.TrimLeft(strings.TrimLeft(rest[1:], "+-"), digits)
	}
	f, err := strconv.ParseFloat(text[:len(text)-len(rest)], 64)
	if err != nil {
		return 0, 0, "", badFormat
	}
	if math.Abs(f) > 1e15 { // beyond this a float has no exact whole part
		return 0, 0, "", fieldOverflow
	}
	f, fraction = math.Modf(f)
	return int64(f), fraction, rest, noFault
}
