package datetime

import (
	_ "embed"
	"encoding/binary"
	"fmt"
	"iter"
	"regexp"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // zones work on a machine that has no zone files
)

// zoneNames lists the IANA database, which Go can neither list nor search without case.
//
//go:embed zones.txt
var zoneNames string

// database has, by its name in lower case, a function that loads each zone once.
var database = sync.OnceValue(func() map[string]func() (*time.Location, error) {
	zones := map[string]func() (*time.Location, error){}
	for name := range strings.FieldsSeq(zoneNames) {
		zones[strings.ToLower(name)] = sync.OnceValues(func() (*time.Location, error) { return time.LoadLocation(name) })
	}
	return zones
})

func databaseZone(name string) *time.Location {
	if load := database()[strings.ToLower(name)]; load != nil {
		if zone, err := load(); err == nil {
			return zone
		}
	}
	return nil
}

// Zones yields the zones of the IANA database.
func Zones() iter.Seq[*time.Location] {
	return func(yield func(*time.Location) bool) {
		for name := range strings.FieldsSeq(zoneNames) {
			if zone := databaseZone(name); zone != nil && !yield(zone) {
				return
			}
		}
	}
}

// namedZone returns a zone of the IANA database or of POSIX's notation, or nil.
func namedZone(name string) *time.Location {
	const maxName = 255
	switch {
	case len(name) > maxName:
		return nil
	case strings.EqualFold(name, "UTC"): // the default, which should not cost the building of an index
		return time.UTC
	}
	if zone := databaseZone(name); zone != nil {
		return zone
	}
	return posixZone(strings.ToUpper(name))
}

// posixSpec captures the standard name; the offset's sign, hours, minutes and seconds; and the name
// and the rules of daylight-saving time.
var posixSpec = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(<[^<>]*>|[^-+,<>\d]*)([+-]?)(\d+)(?::([0-5]?\d)(?::([0-5]?\d))?)?` +
		`(?:(<[^<>]*>|[^-+,<>:\d]+)((?:[+-]?\d+(?::\d+){0,2})?(?:(?:,(?:J?\d+|M\d+\.\d\.\d)(?:/[+-]?\d+(?::\d+){0,2})?){2})?))?$`)
})

func posixZone(spec string) *time.Location {
	match := posixSpec().FindStringSubmatch(spec)
	if match == nil {
		return nil
	}
	standard, sign, daylight, rules := strings.Trim(match[1], "<>"), match[2], match[6], match[7]
	var west int64
	for _, field := range match[3:6] {
		n, _, _ := cutDigits(field)
		west = west*60 + min(n, maxOffset)
	}
	if west >= maxOffset {
		return nil
	}
	if daylight != "" {
		rules = fmt.Sprintf("<%s>%s%d:%02d:%02d<%s>%s", standard, sign, west/3600, west/60%60, west%60, strings.Trim(daylight, "<>"), rules)
	}
	if sign == "-" {
		west = -west
	}
	return makeZone(spec, standard, -west, rules)
}

// makeZone makes a zone with one offset, or with POSIX's rules. Go takes those, and an abbreviation
// that differs from the name, only from a zone file (RFC 8536), so it writes one with no transitions.
func makeZone(name, abbreviation string, offset int64, rules string) *time.Location {
	block := []byte("TZif2" + strings.Repeat("\x00", 31))
	for _, n := range [...]int64{1, int64(len(abbreviation)) + 1, offset} { // one local time type, and its name's size
		block = binary.BigEndian.AppendUint32(block, uint32(n))
	}
	block = fmt.Appendf(block, "\x00\x00%s\x00", abbreviation)
	zone, err := time.LoadLocationFromTZData(name, fmt.Appendf(nil, "%s%[1]s\n%s\n", block, rules))
	if err != nil {
		return nil
	}
	return zone
}
