package datetime

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
)

// maxOffset bounds the offset of a made-up zone, in seconds.
const maxOffset = 7 * secondsPerDay

// LoadZone resolves a value of the TimeZone setting: a zone's name in any case, a POSIX
// specification such as "UTC+3", or an offset east of Greenwich as a number of hours or as
// "INTERVAL '...'". The result's String is the value as SHOW prints it.
func LoadZone(name string) (*time.Location, error) {
	invalid := func() *pgerr.Error {
		return pgerr.New(pgerr.InvalidParameterValue, `invalid value for parameter "TimeZone": "%s"`, name)
	}
	hours, err := strconv.ParseFloat(name, 64)
	seconds := hours * 3600
	if literal, found := strings.CutPrefix(strings.ToLower(name), "interval"); found {
		span, err := ParseInterval(strings.Trim(literal, " '"), -1, PostgresIntervals)
		switch seconds = float64(span.Micros) / MicrosPerSecond; {
		case err != nil:
			return nil, err
		case span.Months != 0:
			return nil, invalid().WithDetail("Cannot specify months in time zone interval.")
		case span.Days != 0:
			return nil, invalid().WithDetail("Cannot specify days in time zone interval.")
		}
	} else if err != nil {
		if zone := namedZone(name); zone != nil {
			return zone, nil
		}
		return nil, invalid()
	}
	if math.IsNaN(seconds) || math.Abs(seconds) >= maxOffset {
		return nil, invalid().WithDetail("UTC timezone offset is out of range.")
	}
	return offsetZone(int64(seconds)), nil
}

// offsetZone names a fixed offset as POSIX would, whose sign is the opposite of ISO's.
func offsetZone(offset int64) *time.Location {
	iso, opposite := string(appendOffset(nil, offset)), '-'
	if offset < 0 {
		opposite = '+'
	}
	return makeZone(fmt.Sprintf("<%s>%c%s", iso, opposite, iso[1:]), iso, offset, "")
}

// FindZone resolves the zone of AT TIME ZONE and its like: an abbreviation, or else a name.
func FindZone(name string) (NamedZone, error) {
	word := strings.ToLower(name)
	if a, ok := abbreviations()[word]; ok {
		return a.resolve(word), nil
	}
	if zone := namedZone(name); zone != nil {
		return NamedZone{Location: zone}, nil
	}
	return NamedZone{}, unknownZone(name)
}

// FindZoneOrOffset is FindZone for make_timestamptz, which reads "+02" as ISO does.
func FindZoneOrOffset(name string) (NamedZone, error) {
	if name != "" && isDigit(name[0]) {
		return NamedZone{}, pgerr.New(pgerr.InvalidParameterValue, `invalid input syntax for type numeric time zone: "%s"`, name).
			WithHint(`Numeric time zones must have "-" or "+" as first character.`)
	}
	switch offset, problem := parseOffset(name); problem {
	case noFault:
		return NamedZone{Location: time.FixedZone(name, int(offset))}, nil
	case offsetOverflow:
		return NamedZone{}, pgerr.New(pgerr.InvalidParameterValue, `numeric time zone "%s" out of range`, name)
	default:
		return FindZone(name)
	}
}

func unknownZone(name string) error {
	return pgerr.New(pgerr.InvalidParameterValue, `time zone "%s" not recognized`, name)
}

// Offset is the offset that a zone has at the finite instant t.
func (t Timestamp) Offset(zone *time.Location) int64 {
	if zone == time.UTC {
		return 0
	}
	_, offset := t.in(zone).Zone()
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
	return NewTimestamp(int64(t) - t.offsetOfLocal(zone)*MicrosPerSecond)
}

func (t Timestamp) offsetOfLocal(zone *time.Location) int64 {
	offset := (t + MicrosPerDay).Offset(zone)
	if (t - Timestamp(offset*MicrosPerSecond)).Offset(zone) != offset {
		offset = (t - MicrosPerDay).Offset(zone)
	}
	return offset
}

func (t Timestamp) in(zone *time.Location) time.Time {
	return time.Unix(floorDiv(int64(t), MicrosPerSecond)-unixSeconds, 0).In(zone)
}
