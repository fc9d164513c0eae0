package template

import (
	"strings"
	"time"
)

// field is what an item stands for.
type field uint8

const (
	character field = iota
	separator
	fixedFormat

	meridiem
	era
	monthName
	dayName
	romanMonth
	zoneName
	zoneOffset
	zoneHour

	zoneMinute
	hour12
	hour24
	minute
	second
	secondOfDay
	millisecond
	microsecond
	fraction
	year
	commaYear
	century
	quarter
	month
	weekOfYear
	weekOfMonth
	dayOfYear
	dayOfMonth
	dayOfWeek
	julianDay
	fieldCount

	firstNumber = zoneMinute
)

// calendar is the way of counting that a pattern belongs to, if any.
type calendar uint8

const (
	gregorian calendar = iota + 1
	isoWeeks
)

type pattern struct {
	name     string
	field    field
	width    int // a number's digits, or the letters of a name that is shortened
	calendar calendar
}

// patterns has each name before those that it starts with.
var patterns = [...]pattern{
	{"A.D.", era, 0, 0}, {"A.M.", meridiem, 0, 0}, {"AD", era, 0, 0}, {"AM", meridiem, 0, 0},
	{"B.C.", era, 0, 0}, {"BC", era, 0, 0}, {"CC", century, 2, 0},
	{"DAY", dayName, 0, 0}, {"DDD", dayOfYear, 3, gregorian}, {"DD", dayOfMonth, 2, gregorian}, {"DY", dayName, 3, 0}, {"D", dayOfWeek, 1, gregorian},
	{"FF1", fraction, 1, 0}, {"FF2", fraction, 2, 0}, {"FF3", fraction, 3, 0}, {"FF4", fraction, 4, 0}, {"FF5", fraction, 5, 0}, {"FF6", fraction, 6, 0},
	{"FX", fixedFormat, 0, 0}, {"HH24", hour24, 2, 0}, {"HH12", hour12, 2, 0}, {"HH", hour12, 2, 0},
	{"IDDD", dayOfYear, 3, isoWeeks}, {"ID", dayOfWeek, 1, isoWeeks}, {"IW", weekOfYear, 2, isoWeeks},
	{"IYYY", year, 4, isoWeeks}, {"IYY", year, 3, isoWeeks}, {"IY", year, 2, isoWeeks}, {"I", year, 1, isoWeeks},
	{"J", julianDay, 1, 0}, {"MI", minute, 2, 0}, {"MM", month, 2, gregorian},
	{"MONTH", monthName, 0, gregorian}, {"MON", monthName, 3, gregorian}, {"MS", millisecond, 3, 0},
	{"OF", zoneOffset, 2, 0}, {"P.M.", meridiem, 0, 0}, {"PM", meridiem, 0, 0}, {"Q", quarter, 1, 0}, {"RM", romanMonth, 0, gregorian},
	{"SSSSS", secondOfDay, 5, 0}, {"SSSS", secondOfDay, 4, 0}, {"SS", second, 2, 0},
	{"TZH", zoneHour, 2, 0}, {"TZM", zoneMinute, 2, 0}, {"TZ", zoneName, 0, 0}, {"US", microsecond, 6, 0},
	{"WW", weekOfYear, 2, gregorian}, {"W", weekOfMonth, 1, gregorian},
	{"Y,YYY", commaYear, 4, gregorian}, {"YYYY", year, 4, gregorian}, {"YYY", year, 3, gregorian}, {"YY", year, 2, gregorian}, {"Y", year, 1, gregorian},
}

// findPattern returns the pattern that text starts with, if any. It is all in one case, except that
// the name of a month or a day may be capitalised.
func findPattern(text string) (pattern, letterCase) {
	for _, p := range &patterns {
		if len(text) < len(p.name) || text[0]&^0x20 != p.name[0] {
			continue
		}
		switch written, small := text[:len(p.name)], strings.ToLower(p.name); {
		case written == p.name:
			return p, upper
		case written == small:
			return p, lower
		case written[1:] == small[1:] && (p.field == monthName || p.field == dayName):
			return p, capitalised
		}
	}
	return pattern{}, 0
}

var romanMonths = [...]string{"I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"}

// choices is how many words a pattern has.
func (p *pattern) choices() int64 {
	switch p.field {
	case meridiem, era:
		return 2
	case dayName:
		return 7
	default:
		return 12
	}
}

// word gives one of a pattern's words, counting from AM, AD, Sunday or January.
func (p *pattern) word(n int64) (word string) {
	plain := len(p.name) == len("AM")
	switch {
	case p.field == meridiem && plain:
		return [...]string{"AM", "PM"}[n]
	case p.field == meridiem:
		return [...]string{"A.M.", "P.M."}[n]
	case p.field == era && plain:
		return [...]string{"AD", "BC"}[n]
	case p.field == era:
		return [...]string{"A.D.", "B.C."}[n]
	case p.field == romanMonth:
		return romanMonths[n]
	case p.field == dayName:
		word = time.Weekday(n).String()
	default:
		word = time.Month(n + 1).String()
	}
	if p.width > 0 {
		return word[:p.width]
	}
	return word
}

var powersOfTen = [...]int64{1, 10, 100, 1000, 10_000, 100_000, 1_000_000}
