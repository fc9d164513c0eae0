package datetime

import (
	"strconv"

	"github.com/pgcalf/pgcalf/pgerr"
)

// An interval's type modifier has a set of fields in its high half and a precision in its low half.
const (
	monthField  = 1 << 1
	yearField   = 1 << 2
	dayField    = 1 << 3
	hourField   = 1 << 10
	minuteField = 1 << 11
	secondField = 1 << 12

	allFields     = 0x7FFF
	fullPrecision = 0xFFFF
)

// qualifier is a range of fields, as in INTERVAL DAY TO SECOND.
type qualifier struct {
	sql  string
	last Unit
}

var qualifiers = map[int32]qualifier{
	allFields:                             {"", Second},
	yearField:                             {" year", Year},
	monthField:                            {" month", Month},
	dayField:                              {" day", Day},
	hourField:                             {" hour", Hour},
	minuteField:                           {" minute", Minute},
	secondField:                           {" second", Second},
	yearField | monthField:                {" year to month", Month},
	dayField | hourField:                  {" day to hour", Hour},
	dayField | hourField | minuteField:    {" day to minute", Minute},
	hourField | minuteField:               {" hour to minute", Minute},
	hourField | minuteField | secondField: {" hour to second", Second},
	minuteField | secondField:             {" minute to second", Second},

	dayField | hourField | minuteField | secondField: {" day to second", Second},
}

func splitTypmod(typmod int32) (fields, precision int32) {
	if typmod < 0 {
		return allFields, fullPrecision
	}
	return typmod >> 16, typmod & fullPrecision
}

// IntervalTypmod encodes the modifiers that the grammar gives: a set of fields, and perhaps a precision.
func IntervalTypmod(mods []int32) (int32, error) {
	switch {
	case len(mods) == 0 || len(mods) > 2 || qualifiers[mods[0]].last == 0:
		return 0, invalidIntervalTypmod()
	case len(mods) == 1 && mods[0] == allFields:
		return -1, nil
	case len(mods) == 1:
		return mods[0]<<16 | fullPrecision, nil
	case mods[1] < 0:
		return 0, pgerr.New(pgerr.InvalidParameterValue, "INTERVAL(%d) precision must not be negative", mods[1])
	}
	return mods[0]<<16 | min(mods[1], MaxPrecision), nil
}

func invalidIntervalTypmod() error {
	return pgerr.New(pgerr.InvalidParameterValue, "invalid INTERVAL type modifier")
}

// FormatIntervalTypmod gives what follows "interval" in the name of a type.
func FormatIntervalTypmod(typmod int32) string {
	fields, precision := splitTypmod(typmod)
	if precision == fullPrecision {
		return qualifiers[fields].sql
	}
	return qualifiers[fields].sql + "(" + strconv.Itoa(int(precision)) + ")"
}

// Restrict drops what is finer than a type modifier allows.
func (v Interval) Restrict(typmod int32) (Interval, error) {
	fields, precision := splitTypmod(typmod)
	switch last := qualifiers[fields].last; last {
	case 0:
		return Interval{}, invalidIntervalTypmod()
	case Second:
		var c checked
		return c.interval(int64(v.Months), int64(v.Days), roundMicros(&c, v.Micros, precision))
	default:
		return v.Truncate(last), nil
	}
}
