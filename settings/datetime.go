package settings

import (
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/types/datetime"
)

var (
	dateFormats = []string{datetime.ISO: "ISO", datetime.SQL: "SQL", datetime.Postgres: "Postgres", datetime.German: "German"}
	dateOrders  = map[string]datetime.Order{
		"mdy": datetime.MDY, "us": datetime.MDY, "noneuro": datetime.MDY, "noneuropean": datetime.MDY,
		"dmy": datetime.DMY, "euro": datetime.DMY, "european": datetime.DMY,
		"ymd": datetime.YMD,
	}
)

// assignDateStyle keeps the format or the order, if the value names none.
func assignDateStyle(v *Values, value string) (string, error) {
	words, ok := SplitIdentifiers(value)
	if !ok {
		return "", errInvalidValue("DateStyle", value).WithDetail("List syntax is invalid.")
	}
	var formatted, ordered, conflict bool
	for _, word := range words {
		order, isOrder := dateOrders[strings.ToLower(word)]
		format := slices.IndexFunc(dateFormats, func(name string) bool { return strings.EqualFold(name, word) })
		switch {
		case isOrder:
			conflict = conflict || ordered && order != v.DateOrder
			v.DateOrder, ordered = order, true
		case format >= 0:
			conflict = conflict || formatted && datetime.Format(format) != v.DateFormat
			if v.DateFormat, formatted = datetime.Format(format), true; v.DateFormat == datetime.German && !ordered {
				v.DateOrder = datetime.DMY
			}
		case strings.EqualFold(word, "default"):
			if !formatted {
				v.DateFormat = datetime.ISO
			}
			if !ordered {
				v.DateOrder = datetime.MDY
			}
		default:
			return "", errInvalidValue("DateStyle", value).WithDetail(`Unrecognized key word: "%s".`, word)
		}
	}
	if conflict {
		return "", errInvalidValue("DateStyle", value).WithDetail(`Conflicting "datestyle" specifications.`)
	}
	return dateFormats[v.DateFormat] + ", " + [...]string{datetime.MDY: "MDY", datetime.DMY: "DMY", datetime.YMD: "YMD"}[v.DateOrder], nil
}

func intervalStyle() *Setting {
	styles := []string{
		datetime.PostgresIntervals: "postgres", datetime.VerboseIntervals: "postgres_verbose",
		datetime.SQLStandardIntervals: "sql_standard", datetime.ISO8601Intervals: "iso_8601",
	}
	return enum("IntervalStyle", styles[0], styles, "The format of intervals.", nil).then(func(v *Values, choice string) error {
		v.IntervalStyle = datetime.IntervalStyle(slices.Index(styles, choice))
		return nil
	})
}

func assignTimeZone(v *Values, value string) (string, error) {
	zone, err := datetime.LoadZone(value)
	if err != nil {
		return "", err
	}
	v.Zone = zone
	return zone.String(), nil
}
