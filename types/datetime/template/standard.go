package template

import (
	"cmp"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// CompileStandard reads a template by the SQL standard's rules, which allow few characters outside quotes.
func CompileStandard(text string) (Template, error) {
	t, err := Compile(text)
	for _, it := range t.items {
		if it.field < fixedFormat && !it.quoted && !strings.Contains("-./,':; ", it.text) {
			return Template{}, errFormat(`invalid datetime format separator: "%s"`, it.text)
		}
	}
	return t, err
}

// Reading is what a text says. Its template decides which parts it has.
type Reading struct {
	Dated, Timed, Zoned bool
	Date                datetime.Date
	Clock               datetime.Time
	Offset              int64 // in seconds east of Greenwich
}

// ReadStandard reads a text that must match the template exactly.
func (t Template) ReadStandard(text string) (Reading, error) {
	r := reader{text: text, rest: text, fixed: true, standard: true}
	days, clock, err := r.resolve(t.items)
	if err != nil {
		return Reading{}, err
	}
	result := t.parts()
	switch {
	case !result.Dated && !result.Timed:
		return Reading{}, errFormat("datetime format is not dated and not timed")
	case result.Zoned && !result.Timed:
		return Reading{}, errFormat("datetime format is zoned but not timed")
	}
	result.Clock = clock.Round(int32(cmp.Or(r.precision, datetime.MaxPrecision)))
	result.Offset = r.zoneSign * (r.values[zoneHour]*60 + r.values[zoneMinute]) * 60
	if !result.Dated {
		return result, nil
	}
	if result.Clock == datetime.MicrosPerDay {
		days, result.Clock = days+1, 0
	}
	if result.Date, err = datetime.NewDate(days); err != nil {
		return Reading{}, pgerr.New(pgerr.DatetimeFieldOverflow, `date out of range: "%s"`, text)
	}
	return result, nil
}

func (t Template) parts() (has Reading) {
	for i := range t.items {
		switch f := t.items[i].field; {
		case f <= fixedFormat:
		case zoneName <= f && f <= zoneMinute:
			has.Zoned = true
		case f == meridiem || hour12 <= f && f <= fraction:
			has.Timed = true
		default:
			has.Dated = true
		}
	}
	return has
}

func (r *reader) readStandard(items []item) error {
	for i := range items {
		switch it := &items[i]; {
		case r.rest == "":
			return errFormat("input string is too short for datetime format")
		case it.field == fixedFormat:
		case it.field > fixedFormat:
			if err := r.pattern(it); err != nil {
				return err
			}
		case strings.HasPrefix(r.rest, it.text):
			r.skipCharacter()
		case it.field == separator:
			return errFormat(`unmatched format separator "%s"`, it.text)
		default:
			return errFormat(`unmatched format character "%s"`, it.text)
		}
	}
	if strings.TrimLeft(r.rest, spaces) != "" {
		return errFormat("trailing characters remain in input string after datetime format")
	}
	return nil
}
