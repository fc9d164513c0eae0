package sysviews

import (
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

type pgTimezoneAbbrevs struct {
	Abbrev   string
	Offset   interval `sql:"utc_offset"`
	Daylight bool     `sql:"is_dst"`
}

func listZoneAbbreviations(s *source, add func(pgTimezoneAbbrevs)) {
	for state := range datetime.Abbreviations(datetime.FromTime(s.env.Style.Now)) {
		add(pgTimezoneAbbrevs{state.Abbreviation, offsetOf(state), state.Daylight})
	}
}

type pgTimezoneNames struct {
	Name, Abbrev string
	Offset       interval `sql:"utc_offset"`
	Daylight     bool     `sql:"is_dst"`
}

func listZones(s *source, add func(pgTimezoneNames)) {
	for zone := range datetime.Zones() {
		state := datetime.FromTime(s.env.Style.Now).State(zone)
		add(pgTimezoneNames{zone.String(), state.Abbreviation, offsetOf(state), state.Daylight})
	}
}

func offsetOf(state datetime.ZoneState) interval {
	return interval(types.IntervalValue(datetime.Interval{Micros: state.Offset * datetime.MicrosPerSecond}).Str)
}
