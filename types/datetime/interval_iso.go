package datetime

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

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
