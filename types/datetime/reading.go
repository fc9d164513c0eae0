package datetime

import (
	"strings"
	"time"
)

// parts is a set of the things that a date or time may say, each at most once.
type parts uint16

const (
	yearPart parts = 1 << iota
	monthPart
	dayPart
	clockPart
	zonePart
	weekdayPart
	meridiemPart
	eraPart
	daylightPart
	specialPart // epoch or an infinity

	dateParts = yearPart | monthPart | dayPart
)

// reading gathers the meaning of free-form input, token by token. A bare number takes its meaning
// from the parts seen before it. The first fault sticks, and later steps are harmless.
type reading struct {
	Parser
	zone     NamedZone // the input's own, if it has one, and UTC if that is an offset
	timeOnly bool
	seen     parts
	problem  fault
	badZone  string
	label    string // "t" or "j", until the number that it announces

	year, month, day, ordinalDay int64
	hour, minute, micros, offset int64
	special                      Timestamp

	namedMonth, shortYear, exactYear, bc, pm, summer bool
}

func (p Parser) read(text, typeName string, timeOnly bool) (reading, error) {
	r := reading{Parser: p, zone: NamedZone{Location: p.Zone}, timeOnly: timeOnly}
	var buffer [maxTokens]token
	tokens, problem := lex(buffer[:0], text)
	r.fail(problem)
	if n := len(tokens); timeOnly && n > 1 && tokens[0].shape == joinedShape && (tokens[1].shape == clockShape || tokens[n-1].shape == joinedShape) {
		r.joinedDate(tokens[0].text)
		tokens = tokens[1:]
	}
	for _, next := range tokens {
		if r.problem == noFault {
			r.token(next)
		}
	}
	r.finish()
	switch {
	case r.badZone != "":
		return r, unknownZone(r.badZone)
	case r.problem != noFault:
		return r, r.problem.describe(typeName, text)
	}
	return r, nil
}

func (r *reading) days() int64 { return DaysFromCivil(r.year, r.month, r.day) }
func (r *reading) clock() Time {
	return Time(r.hour*MicrosPerHour + r.minute*MicrosPerMinute + r.micros)
}

func (r *reading) has(all parts) bool { return r.seen&all == all }

func (r *reading) fail(problem fault) {
	if r.problem == noFault {
		r.problem = problem
	}
}

func (r *reading) require(condition bool) {
	if !condition {
		r.fail(badFormat)
	}
}

func (r *reading) supply(p parts) {
	r.require(r.seen&p == 0)
	r.seen |= p
}

// wantsDate reports whether a number may still belong to the date.
func (r *reading) wantsDate() bool { return !r.timeOnly && !r.has(dateParts) }

func (r *reading) token(t token) {
	label := r.label
	r.label = ""
	switch {
	case label == "j":
		r.julianDay(t)
	case t.shape == clockShape:
		r.colonTime(t.text)
	case label == "t":
		r.require(isDigit(t.text[0]))
		r.compactTime(r.cutOffset(t.text))
	case t.shape == signedShape:
		r.zoneOffset(t.text)
	case t.shape == wordShape:
		r.word(t.text)
	case t.shape == numberShape:
		r.number(t.text)
	case !r.timeOnly && !r.has(monthPart|dayPart):
		r.joinedDate(t.text)
	case isDigit(t.text[0]):
		r.require(!r.has(clockPart) && strings.Contains(t.text, "-"))
		r.compactTime(r.cutOffset(t.text))
	case !r.zoneName(t.text):
		r.badZone = t.text
		r.fail(badFormat)
	}
}

func (r *reading) colonTime(s string) {
	var problem fault
	r.hour, r.minute, r.micros, problem = parseClock(s, false)
	r.fail(problem)
	if _, ok := clockTime(r.hour, r.minute, r.micros); !ok {
		r.fail(fieldOverflow)
	}
	r.supply(clockPart)
}

// compactTime reads hhmm or hhmmss, and a fraction.
func (r *reading) compactTime(s string) {
	n, fraction, _ := cutDigits(s)
	micros, problem := parseMicros(fraction)
	r.fail(problem)
	if length := len(s) - len(fraction); length == len("hhmm") {
		n *= 100
	} else {
		r.require(length == len("hhmmss"))
	}
	r.hour, r.minute, r.micros = n/10000, n/100%100, n%100*MicrosPerSecond+micros
	r.supply(clockPart)
}

func (r *reading) julianDay(t token) {
	r.require(isDigit(t.text[0]))
	day, fraction, problem := cutDigits(r.cutOffset(t.text))
	r.fail(problem)
	r.setDate(Date(day - julianEpoch))
	r.supply(dateParts)
	if fraction != "" {
		f, problem := parseFraction(fraction)
		r.fail(problem)
		r.setClock(Time(f * MicrosPerDay))
		r.supply(clockPart)
	}
}

func (r *reading) setDate(d Date) {
	r.year, r.month, r.day = d.Civil()
	r.exactYear = true
}

func (r *reading) setClock(t Time) {
	r.hour, r.minute, r.micros = int64(t/MicrosPerHour), int64(t/MicrosPerMinute%60), int64(t%MicrosPerMinute)
}

// cutOffset takes off a negative offset, which the lexer leaves joined to a number.
func (r *reading) cutOffset(s string) string {
	if at := strings.IndexByte(s, '-'); at >= 0 {
		r.zoneOffset(s[at:])
		return s[:at]
	}
	return s
}

func (r *reading) zoneOffset(s string) {
	offset, problem := parseOffset(s)
	r.fail(problem)
	r.setOffset(offset)
	r.supply(zonePart)
}

func (r *reading) setOffset(offset int64) {
	r.zone, r.offset = NamedZone{Location: time.UTC}, offset
}

func (r *reading) zoneName(name string) (found bool) {
	zone := namedZone(name)
	if zone != nil {
		r.zone = NamedZone{Location: zone}
		r.supply(zonePart)
	}
	return zone != nil
}

func (r *reading) number(s string) {
	whole, _, hasPoint := strings.Cut(s, ".")
	switch noDate := r.seen&dateParts == 0; {
	case hasPoint && noDate && !r.timeOnly:
		r.joinedDate(s)
	case !r.wantsDate() || hasPoint && len(whole) > 2:
		r.compactTime(s)
	case len(s) >= len("yymmdd") && !hasPoint && (noDate || !r.has(clockPart)):
		r.compactDate(s)
	default:
		r.dateNumber(s)
	}
}

func (r *reading) word(word string) {
	if a, ok := abbreviations()[word]; ok {
		r.abbreviation(word, a)
	} else if month := monthNames[word]; month != 0 && !r.timeOnly {
		if r.seen&(monthPart|dayPart) == monthPart && !r.namedMonth && r.month >= 1 && r.month <= 31 {
			r.day, r.seen = r.month, r.seen&^monthPart|dayPart // what looked like a month was the day
		}
		r.month, r.namedMonth = month, true
		r.supply(monthPart)
	} else if supplied, ok := keywords[word]; ok {
		r.require(!r.timeOnly || supplied&clockPart != 0 || supplied&(dateParts|weekdayPart|specialPart) == 0)
		r.supply(supplied)
		r.keyword(word)
	} else {
		r.require(r.zoneName(word))
	}
}

func (r *reading) abbreviation(word string, a abbreviation) {
	if r.setOffset(a.minutes * 60); a.zone != "" {
		r.zone = a.resolve(word)
	}
	if r.supply(zonePart); a.daylight {
		r.supply(daylightPart)
	}
}

func (r *reading) keyword(word string) {
	now := FromTime(r.Now)
	switch local := now.Local(r.Zone); word {
	case "now":
		r.setDate(local.Date())
		r.setClock(local.Clock())
		r.setOffset(now.Offset(r.Zone))
	case "yesterday":
		r.setDate(local.Date() - 1)
	case "today":
		r.setDate(local.Date())
	case "tomorrow":
		r.setDate(local.Date() + 1)
	case "allballs":
		r.setOffset(0)
	case "epoch":
		r.special = unixDay * MicrosPerDay
	case "infinity", "+infinity":
		r.special = Latest
	case "-infinity":
		r.special = Earliest
	case "dst":
		r.summer = true
	case "pm":
		r.pm = true
	case "bc":
		r.bc = true
	case "t":
		r.require(!r.wantsDate())
		r.label = "t"
	case "j", "jd", "julian":
		r.label = "j"
	case "y", "m", "d", "h", "mm", "s":
		r.fail(badFormat)
	}
}

// finish applies the modifiers and checks that the parts make a whole.
func (r *reading) finish() {
	r.require(r.label == "")
	if r.has(specialPart) {
		r.require(r.seen&(dateParts|clockPart|zonePart) == 0)
		return
	}
	r.finishYear()
	switch {
	case r.ordinalDay != 0 && DaysFromCivil(r.year, 1, r.ordinalDay) < endDay:
		r.setDate(Date(max(DaysFromCivil(r.year, 1, r.ordinalDay), firstDay-1)))
	case r.has(monthPart) && (r.month < 1 || r.month > 12), r.has(dayPart) && (r.day < 1 || r.day > 31):
		r.fail(orderOverflow)
	case r.has(dateParts) && !validDay(r.year, r.month, r.day):
		r.fail(fieldOverflow)
	}
	r.finishClock()
	if r.summer {
		r.require(r.has(zonePart) && r.zone.Location == time.UTC)
		r.offset += 3600
	}
	if !r.timeOnly {
		r.require(r.has(dateParts))
		return
	}
	r.require(r.has(clockPart))
	if r.has(zonePart) && !r.has(dateParts) && r.zone.abbreviation == "" { // a zone that has changed means nothing without a date
		start, end := r.Now.In(r.zone.Location).ZoneBounds()
		r.require(start.IsZero() && end.IsZero())
	}
}

func (r *reading) finishYear() {
	switch {
	case !r.has(yearPart) || r.exactYear:
	case r.shortYear && !r.bc:
		r.year = 1970 + (r.year+30)%100
	case r.year == 0:
		r.fail(fieldOverflow)
	case r.bc:
		r.year = 1 - r.year
	}
}

func (r *reading) finishClock() {
	if r.has(meridiemPart) {
		if r.hour > 12 {
			r.fail(fieldOverflow)
		}
		if r.hour %= 12; r.pm {
			r.hour += 12
		}
	}
	if _, ok := clockTime(r.hour, r.minute, r.micros); r.timeOnly && !ok {
		r.fail(fieldOverflow)
	}
}
