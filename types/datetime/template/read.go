package template

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/pgerr"
)

// reader matches a text with a template. As in PostgreSQL, a field that is zero counts as absent.
type reader struct {
	text, rest string
	fixed      bool // FX has been met
	standard   bool // the text must match exactly
	skipped    int  // how many more spaces have been passed than the template has separators

	values     [fieldCount]int64
	calendar   calendar
	twelveHour bool
	yearDigits int
	precision  int   // of FF1 to FF6
	zoneSign   int64 // 0 if there is no offset
}

func (r *reader) read(items []item) error {
	if r.standard {
		return r.readStandard(items)
	}
	for i := 0; i < len(items) && r.rest != ""; i++ {
		it := &items[i]
		if it.field > fixedFormat || i == 0 && it.field != fixedFormat {
			r.skipSpaces()
		}
		switch {
		case it.field == fixedFormat:
			r.fixed = true
		case it.field > fixedFormat:
			if err := r.pattern(it); err != nil {
				return err
			}
			r.skipped = 0
			r.skipSpaces()
		case r.fixed:
			r.skipCharacter()
		case it.field == separator && r.rest != "" && isSeparator(r.rest[0]):
			r.skipCharacter()
		case it.field == separator || r.skipped > 0:
			r.skipped--
		default:
			r.skipCharacter()
		}
	}
	return nil
}

func (r *reader) skipSpaces() {
	if !r.fixed {
		rest := strings.TrimLeft(r.rest, spaces)
		r.rest, r.skipped = rest, r.skipped+len(r.rest)-len(rest)
	}
}

func (r *reader) skipCharacter() {
	_, size := utf8.DecodeRuneInString(r.rest)
	r.rest = r.rest[size:]
}

func errFormat(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidDatetimeFormat, format, args...)
}

func (r *reader) pattern(it *item) error {
	if it.calendar != 0 {
		if r.calendar != 0 && r.calendar != it.calendar {
			return errFormat("invalid combination of date conventions").
				WithHint("Do not mix Gregorian and ISO week date conventions in a formatting template.")
		}
		r.calendar = it.calendar
	}
	r.twelveHour = r.twelveHour || it.field == meridiem || it.field == hour12
	switch it.field {
	case zoneName, zoneOffset:
		return pgerr.New(pgerr.FeatureNotSupported, `formatting field "%s" is only supported in to_char`, it.text)
	case meridiem, era, monthName, dayName, romanMonth:
		return r.word(it)
	case zoneHour:
		r.readZoneSign()
	case zoneMinute:
		if r.zoneSign == 0 {
			r.zoneSign = 1
		}
	}
	err := r.number(it)
	if it.ordinal != 0 {
		r.skipCharacter()
		r.skipCharacter()
	}
	return err
}

func (r *reader) readZoneSign() {
	r.zoneSign = 1
	if r.rest != "" && strings.IndexByte("+- ", r.rest[0]) >= 0 {
		r.rest = r.rest[1:]
	} else if r.skipped <= 0 {
		return
	}
	if r.text[len(r.text)-len(r.rest)-1] == '-' { // perhaps it was taken for a separator
		r.zoneSign = -1
	}
}

func (r *reader) word(it *item) error {
	found, length := int64(0), 0
	for n := range it.choices() {
		if word := it.word(n); len(word) > length && len(word) <= len(r.rest) && strings.EqualFold(word, r.rest[:len(word)]) {
			found, length = n, len(word)
		}
	}
	if length == 0 {
		end := strings.IndexAny(r.rest+" ", spaces)
		return errFormat(`invalid value "%s" for "%s"`, r.rest[:end], it.text).
			WithDetail("The given value did not match any of the allowed values for this field.")
	}
	switch r.rest = r.rest[length:]; it.field {
	case dayName:
		return r.set(it, dayOfWeek, found+1)
	case monthName, romanMonth:
		return r.set(it, month, found+1)
	default:
		return r.set(it, it.field, found)
	}
}

func (r *reader) set(it *item, f field, n int64) error {
	if r.values[f] != 0 && r.values[f] != n {
		return errFormat(`conflicting values for "%s" field in formatting string`, it.text).
			WithDetail("This value contradicts a previous setting for the same field type.")
	}
	r.values[f] = n
	return nil
}

func (r *reader) number(it *item) error {
	if it.field == commaYear {
		return r.commaYear(it)
	}
	before := len(r.rest)
	n, err := r.integer(it)
	if err != nil {
		return err
	}
	f, length := it.field, before-len(r.rest)
	switch f {
	case quarter: // it would not say which day is meant
		return nil
	case hour12:
		f = hour24
	case millisecond:
		n *= powersOfTen[max(3-length, 0)]
	case fraction, microsecond:
		if f == fraction {
			r.precision = it.width
		}
		f, n = microsecond, n*powersOfTen[max(6-length, 0)]
	case dayOfWeek:
		if it.calendar == isoWeeks { // counted from Sunday, as the names are
			if n++; n > 7 {
				n = 1
			}
		}
	case year:
		if r.yearDigits = it.width; it.width < 4 && length < 4 {
			n = nearestYear(n)
		}
	}
	return r.set(it, f, n)
}

// nearestYear completes a year to the one that is nearest to 2020.
func nearestYear(n int64) int64 {
	switch {
	case n < 70, n >= 100 && n < 520:
		return n + 2000
	case n < 100:
		return n + 1900
	}
	return n + 1000
}

func (r *reader) commaYear(it *item) error {
	thousands, length := leadingInteger(r.rest)
	rest, hasComma := strings.CutPrefix(r.rest[length:], ",")
	rest = strings.TrimLeft(rest, spaces)
	units, unitsLength := leadingInteger(rest[:min(3, len(rest))])
	if length == 0 || !hasComma || unitsLength == 0 {
		return errFormat(`invalid input string for "Y,YYY"`)
	}
	if max(thousands, -thousands) > math.MaxInt32/1000 {
		return pgerr.New(pgerr.DatetimeFieldOverflow, `value for "Y,YYY" in source string is out of range`)
	}
	r.rest, r.yearDigits = rest[unitsLength:], it.width
	return r.set(it, year, thousands*1000+units)
}

// integer reads as many digits as there are, or just the pattern's if another number adjoins it.
func (r *reader) integer(it *item) (int64, error) {
	const hint = `If your source string is not fixed-width, try using the "FM" modifier.`
	trimmed := strings.TrimLeft(r.rest, spaces)
	head := trimmed[:min(it.width, len(trimmed))]
	invalid := func() *pgerr.Error {
		return errFormat(`invalid value "%s" for "%s"`, strings.ToValidUTF8(head, ""), it.text)
	}
	n, length := leadingInteger(r.rest)
	rest := r.rest[length:]
	if !it.fill && !it.delimited {
		n, length = leadingInteger(head)
		switch rest = trimmed[length:]; {
		case len(head) < it.width:
			return 0, errFormat(`source string too short for "%s" formatting field`, it.text).
				WithDetail("Field requires %d characters, but only %d remain.", it.width, len(head)).WithHint(hint)
		case length > 0 && length < it.width:
			return 0, invalid().WithDetail("Field requires %d characters, but only %d could be parsed.", it.width, length).WithHint(hint)
		}
	}
	switch {
	case len(rest) == len(r.rest):
		return 0, invalid().WithDetail("Value must be an integer.")
	case n < math.MinInt32 || n > math.MaxInt32:
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, `value for "%s" in source string is out of range`, it.text).
			WithDetail("Value must be in the range %d to %d.", math.MinInt32, math.MaxInt32)
	}
	r.rest = rest
	return n, nil
}

// leadingInteger reads spaces, a sign and digits. Its length is 0 if there are no digits.
func leadingInteger(s string) (n int64, length int) {
	start := len(s) - len(strings.TrimLeft(s, spaces))
	first := start
	if first < len(s) && (s[first] == '+' || s[first] == '-') {
		first++
	}
	for length = first; length < len(s) && isDigit(s[length]); {
		length++
	}
	if length == first {
		return 0, 0
	}
	n, _ = strconv.ParseInt(s[start:length], 10, 62) // too many digits give a limit, which no caller accepts
	return n, length
}
