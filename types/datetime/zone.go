package datetime

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // zones work on a machine that has no zone files

	"github.com/pgcalf/pgcalf/pgerr"
)

// maxOffset bounds the offset of a made-up zone, in seconds.
const maxOffset = 7 * secondsPerDay

// LoadZone resolves a value of the TimeZone setting: a zone's name in any case, a POSIX
// specification such as "UTC+3", or an offset east of Greenwich as a number of hours or as
// "INTERVAL '...'". The result's String is the value as SHOW prints it.
func LoadZone(name string) (*time.Location, error) {
	if seconds, ok := settingOffset(name); ok {
		if math.Abs(seconds) < maxOffset {
			return offsetZone(int64(seconds)), nil
		}
	} else if zone := namedZone(name); zone != nil {
		return zone, nil
	}
	return nil, pgerr.New(pgerr.InvalidParameterValue, `invalid value for parameter "TimeZone": "%s"`, name)
}

func settingOffset(name string) (seconds float64, ok bool) {
	if literal, found := strings.CutPrefix(strings.ToLower(name), "interval"); found {
		span, err := ParseInterval(strings.Trim(literal, " '"), -1)
		return float64(span.Micros) / MicrosPerSecond, err == nil && span.Months == 0 && span.Days == 0
	}
	hours, err := strconv.ParseFloat(name, 64)
	return hours * 3600, err == nil
}

// offsetZone names a fixed offset as POSIX would, whose sign is the opposite of ISO's.
func offsetZone(offset int64) *time.Location {
	digits := appendOffset(nil, abs(offset))[1:]
	if offset > 0 {
		return time.FixedZone(fmt.Sprintf("<+%s>-%[1]s", digits), int(offset))
	}
	return time.FixedZone(fmt.Sprintf("<-%s>+%[1]s", digits), int(offset))
}

// FindZone resolves the zone of AT TIME ZONE and its like: an abbreviation, or else a name.
func FindZone(name string) (*time.Location, error) {
	if zone := zoneOfWord(strings.ToLower(name)); zone != nil {
		return zone, nil
	}
	return nil, unknownZone(name)
}

func zoneOfWord(word string) *time.Location {
	if minutes, ok := abbreviations[word]; ok {
		return time.FixedZone(word, minutes*60)
	}
	if word == "msk" { // it has stood for more than one offset
		return namedZone("Europe/Moscow")
	}
	return namedZone(word)
}

// FindZoneOrOffset is FindZone for make_timestamptz, which reads "+02" as ISO does.
func FindZoneOrOffset(name string) (*time.Location, error) {
	if name != "" && isDigit(name[0]) {
		return nil, pgerr.New(pgerr.InvalidParameterValue, `invalid input syntax for type numeric time zone: "%s"`, name).
			WithHint(`Numeric time zones must have "-" or "+" as first character.`)
	}
	switch offset, problem := parseOffset(name); problem {
	case noFault:
		return time.FixedZone(name, int(offset)), nil
	case offsetOverflow:
		return nil, pgerr.New(pgerr.InvalidParameterValue, `numeric time zone "%s" out of range`, name)
	default:
		return FindZone(name)
	}
}

func unknownZone(name string) error {
	return pgerr.New(pgerr.InvalidParameterValue, `time zone "%s" not recognized`, name)
}

var (
	zoneWord = regexp.MustCompile(`[a-z]+`)
	// posixSpec captures the offset's sign, hours, minutes and seconds, and the daylight-saving part.
	posixSpec = regexp.MustCompile(`^(?:[A-Z]*|<[^<>]*>)([+-]?)(\d+)(?::([0-5]?\d)(?::([0-5]?\d))?)?` +
		`(?:(?:[A-Z]+|<[^<>]*>)((?:[+-]?\d+(?::\d+){0,2})?(?:(?:,(?:J?\d+|M\d+\.\d\.\d)(?:/[+-]?\d+(?::\d+){0,2})?){2})?))?$`)
)

// namedZone returns a zone of the IANA database or of POSIX's notation, or nil.
func namedZone(name string) *time.Location {
	const maxName = 255
	if name == "" || len(name) > maxName {
		return nil
	}
	// The database can be neither listed nor searched without case, but its spelling is regular.
	spelled := zoneWord.ReplaceAllStringFunc(strings.ToLower(name), func(word string) string {
		for _, irregular := range irregularZoneWords {
			if strings.EqualFold(word, irregular) {
				return irregular
			}
		}
		return strings.ToUpper(word[:1]) + word[1:]
	})
	if spelled != "Local" { // Go's name for the host's zone
		if zone, err := time.LoadLocation(spelled); err == nil {
			return zone
		}
	}
	return posixZone(strings.ToUpper(name))
}

func posixZone(spec string) *time.Location {
	match := posixSpec.FindStringSubmatchIndex(spec)
	if match == nil {
		return nil
	}
	group := func(i int) string { return spec[max(match[2*i], 0):max(match[2*i+1], 0)] }
	var west int64
	for i := 2; i <= 4; i++ {
		n, _, _ := cutDigits(group(i))
		west = west*60 + min(n, maxOffset)
	}
	if west >= maxOffset {
		return nil
	}
	if group(1) == "-" {
		west = -west
	}
	if hasDaylight := match[2*5] >= 0; !hasDaylight {
		return time.FixedZone(spec, int(-west))
	}
	// Go reads daylight-saving rules only from the footer of a zone file (RFC 8536), so make an
	// empty one: two headers, each with one local time type and one byte of names.
	header := "TZif2" + strings.Repeat("\x00", 31) + "\x00\x00\x00\x01\x00\x00\x00\x01" + strings.Repeat("\x00", 7)
	file := fmt.Appendf(nil, "%s%[1]s\nSTD%s%d:%02d:%02dDST%s\n", header, group(1), abs(west)/3600, abs(west)/60%60, abs(west)%60, group(5))
	zone, err := time.LoadLocationFromTZData(spec, file)
	if err != nil {
		return nil
	}
	return zone
}

// Offset is the offset that a zone has at the finite instant t.
func (t Timestamp) Offset(zone *time.Location) int64 {
	if zone == time.UTC {
		return 0
	}
	_, offset := time.Unix(floorDiv(int64(t), MicrosPerSecond)-unixSeconds, 0).In(zone).Zone()
	return int64(offset)
}

// Local is what a zone's clocks show at the instant t. It may be just out of range.
func (t Timestamp) Local(zone *time.Location) Timestamp {
	if !t.Finite() {
		return t
	}
	return t + Timestamp(t.Offset(zone)*MicrosPerSecond)
}

// UTC is the instant at which a zone's clocks show t. A time that they skip takes the offset from
// before the change, and one that they repeat the offset from after it.
func (t Timestamp) UTC(zone *time.Location) (Timestamp, error) {
	if !t.Finite() {
		return t, nil
	}
	offset := (t + MicrosPerDay).Offset(zone)
	if (t - Timestamp(offset*MicrosPerSecond)).Offset(zone) != offset {
		offset = (t - MicrosPerDay).Offset(zone)
	}
	return NewTimestamp(int64(t) - offset*MicrosPerSecond)
}
