package datetime

import "strings"

func (r *reading) compactDate(s string) {
	split := len(s) - len("mmdd")
	r.year, _, _ = cutDigits(s[:split])
	r.month, r.day, r.shortYear = twoDigits(s, split), twoDigits(s, split+2), split == 2
	r.supply(dateParts)
}

// joinedDate reads a whole date from one token. A month's name goes first, as it settles the numbers.
func (r *reading) joinedDate(s string) {
	var numbers []string
	for s != "" {
		s = strings.TrimLeft(s, "+-/_.:")
		rest := strings.TrimLeft(s, digits)
		if len(rest) < len(s) {
			numbers = append(numbers, s[:len(s)-len(rest)])
		} else {
			rest = strings.TrimLeft(s, letters)
			r.month, r.namedMonth = monthNames[s[:len(s)-len(rest)]], true
			r.require(r.month != 0)
			r.supply(monthPart)
		}
		s = rest[min(1, len(rest)):]
	}
	for _, number := range numbers {
		r.dateNumber(number)
	}
	r.require(r.seen&^zonePart == dateParts)
}

// dateNumber reads a year, a month, a day, or a day of the year.
func (r *reading) dateNumber(s string) {
	n, fraction, problem := cutDigits(s)
	r.fail(problem)
	r.require(fraction == "" && !r.has(dateParts))
	long := len(s) > 2
	if len(s) == 3 && r.seen&dateParts == yearPart && n >= 1 && n <= 366 {
		r.ordinalDay = n
		r.supply(monthPart | dayPart)
		return
	}
	if r.seen&dateParts == yearPart|monthPart && r.namedMonth && long && r.shortYear {
		r.year, r.day, r.shortYear = n, r.year, false // what looked like a year was the day
		r.supply(dayPart)
		return
	}
	part := r.nextDatePart(long)
	switch r.supply(part); part {
	case yearPart:
		r.year, r.shortYear = n, !long
	case monthPart:
		r.month = n
	default:
		r.day = n
	}
}

func (r *reading) nextDatePart(long bool) parts {
	likelyYear := long || r.Order == YMD
	switch r.seen & dateParts {
	case 0:
		if likelyYear {
			return yearPart
		}
		if r.Order == DMY {
			return dayPart
		}
		return monthPart
	case monthPart:
		if r.namedMonth && likelyYear {
			return yearPart
		}
		return dayPart
	case yearPart, dayPart:
		return monthPart
	case monthPart | dayPart:
		return yearPart
	default:
		return dayPart
	}
}
