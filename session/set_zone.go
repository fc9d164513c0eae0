package session

import (
	"fmt"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/types/datetime"
)

// intervalSetting spells the interval of SET TIME ZONE, read by its fields as in INTERVAL '2' HOUR.
// One that is not valid is left for the setting to refuse.
func intervalSetting(cast *pg_query.TypeCast) string {
	text := constantText(cast.Arg)
	var mods []int32
	for _, mod := range cast.TypeName.Typmods {
		mods = append(mods, mod.GetAConst().GetIval().GetIval())
	}
	if typmod, err := datetime.IntervalTypmod(mods); err == nil {
		if span, err := datetime.ParseInterval(text, typmod, datetime.PostgresIntervals); err == nil {
			text = span.String()
		}
	}
	return fmt.Sprintf("INTERVAL '%s'", text)
}
