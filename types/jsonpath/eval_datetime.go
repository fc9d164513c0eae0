package jsonpath

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/datetime"
	"github.com/pgcalf/pgcalf/types/datetime/template"
	"github.com/pgcalf/pgcalf/types/json"
)

// momentForm is the SQL type of an item that .datetime() has made. Each converts to the later ones of its family.
type momentForm uint8

const (
	noMoment momentForm = iota
	timeForm
	timetzForm
	dateForm
	timestampForm
	timestamptzForm
)

var momentNames = [...]struct{ short, long string }{
	timeForm:        {"time", "time without time zone"},
	timetzForm:      {"timetz", "time with time zone"},
	dateForm:        {"date", "date"},
	timestampForm:   {"timestamp", "timestamp without time zone"},
	timestamptzForm: {"timestamptz", "timestamp with time zone"},
}

// family is the same for forms that can be compared.
func (f momentForm) family() momentForm {
	if f >= dateForm {
		return dateForm
	}
	return min(f, timeForm)
}

// isoTemplates are tried in turn when none is given.
var isoTemplates = sync.OnceValue(func() (list []template.Template) {
	texts := []string{"yyyy-mm-dd"}
	for _, day := range []string{"", "yyyy-mm-dd ", `yyyy-mm-dd"T"`} {
		for _, rest := range []string{".USTZH:TZM", ".USTZH", "TZH:TZM", "TZH", ".US", ""} {
			texts = append(texts, day+"HH24:MI:SS"+rest)
		}
	}
	for _, text := range texts {
		t, _ := template.CompileStandard(text) // they are valid
		list = append(list, t)
	}
	return list
})

func (p *Path) datetime(n *node, it Item) error {
	if !it.is(json.String) {
		return p.refuse(n, pgerr.InvalidArgumentForSQLJSONDatetimeFunction, "a string")
	}
	text := it.Value.Str()
	if n.left == nil {
		for _, t := range isoTemplates() {
			if reading, err := t.ReadStandard(text); err == nil {
				return p.emitMoment(n, reading)
			}
		}
		return p.failAs(pgerr.New(pgerr.InvalidArgumentForSQLJSONDatetimeFunction, `datetime format is not recognized: "%s"`, text).
			WithHint("Use a datetime template argument to specify the input data format."))
	}
	if n.template == nil {
		t, err := template.CompileStandard(n.left.value.Str())
		if err != nil {
			return err
		}
		n.template = &t
	}
	reading, err := n.template.ReadStandard(text)
	if err != nil {
		return p.failAs(err)
	}
	return p.emitMoment(n, reading)
}

func (p *Path) emitMoment(n *node, r template.Reading) error {
	it, err := momentOf(r)
	if err != nil {
		return p.failAs(err)
	}
	p.builder.AddString(isoText(r))
	if it.Value, err = p.built(); err != nil {
		return err
	}
	return p.emit(n, it)
}

func momentOf(r template.Reading) (Item, error) {
	switch {
	case !r.Timed:
		return Item{form: dateForm, moment: int64(r.Date)}, nil
	case !r.Dated && r.Zoned:
		return Item{form: timetzForm, moment: int64(r.Clock.WithOffset(r.Offset))}, nil
	case !r.Dated:
		return Item{form: timeForm, moment: int64(r.Clock)}, nil
	}
	local, err := r.Date.At(r.Clock)
	if err != nil || !r.Zoned {
		return Item{form: timestampForm, moment: int64(local)}, err
	}
	instant, err := datetime.NewTimestamp(int64(local) - r.Offset*datetime.MicrosPerSecond)
	return Item{form: timestamptzForm, moment: int64(instant)}, err
}

// isoText keeps the offset that was read.
func isoText(r template.Reading) string {
	var text []byte
	era := ""
	if r.Dated {
		year, month, day := r.Date.Civil()
		if year <= 0 {
			year, era = 1-year, " BC"
		}
		if text = fmt.Appendf(text, "%04d-%02d-%02d", year, month, day); r.Timed {
			text = append(text, 'T')
		}
	}
	if r.Timed {
		text = r.Clock.Append(text)
	}
	if r.Zoned {
		sign, minutes := '+', r.Offset/60
		if minutes < 0 {
			sign, minutes = '-', -minutes
		}
		text = fmt.Appendf(text, "%c%02d:%02d", sign, minutes/60, minutes%60)
	}
	return string(text) + era
}

// compareMoments orders two items of one family.
func (p *Path) compareMoments(a, b Item) (int, error) {
	switch {
	case a.form == b.form:
		return cmp.Compare(a.moment, b.moment), nil
	case a.form > b.form:
		order, err := p.compareMoments(b, a)
		return -order, err
	case b.form != timestampForm && p.Zone == nil:
		return 0, pgerr.New(pgerr.FeatureNotSupported, "cannot convert value from %s to %s without time zone usage",
			momentNames[a.form].short, momentNames[b.form].short).WithHint("Use *_tz() function for time zone support.")
	case a.form == timeForm:
		offset := datetime.FromTime(p.Now).Offset(p.Zone)
		return cmp.Compare(int64(datetime.Time(a.moment).WithOffset(offset)), b.moment), nil
	}
	stamp, err := datetime.Timestamp(a.moment), error(nil)
	if a.form == dateForm {
		stamp, err = datetime.Date(a.moment).Timestamp()
	}
	if err == nil && b.form == timestamptzForm {
		stamp, err = stamp.UTC(p.Zone)
	}
	if err != nil { // it is beyond every timestamp, on one side or the other
		return cmp.Compare(a.moment, 0), nil
	}
	return cmp.Compare(int64(stamp), b.moment), nil
}
