package datetime

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
)

var epoch = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func mustLoadZone(t testing.TB, name string) *time.Location {
	zone, err := LoadZone(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func TestCalendarAgreesWithGo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	days := []Date{firstDay, endDay - 1, FirstDateAD}
	for i := range 20000 {
		days = append(days, Date(i-10000), Date(firstDay+random.Int64N(endDay-firstDay)))
	}
	for _, d := range days {
		want := time.Unix(epoch.Unix()+int64(d)*secondsPerDay, 0).UTC()
		isoYear, week := want.ISOWeek()
		year, month, day := d.Civil()
		got := [...]int64{year, d.Year(), month, day, d.field(DayOfWeek), d.dayOfYear(), d.thursday().Year(), d.field(Week)}
		for i, n := range [...]int{want.Year(), want.Year(), int(want.Month()), want.Day(), int(want.Weekday()), want.YearDay(), isoYear, week} {
			if got[i] != int64(n) {
				t.Fatalf("%v has the fields %v", want, got)
			}
		}
		if DaysFromCivil(year, month, day) != int64(d) || !validDay(year, month, day) {
			t.Fatalf("%v does not convert back", want)
		}
	}
}

func TestLoadZone(t *testing.T) {
	july := FromTime(epoch.AddDate(24, 6, 0))
	for _, c := range []struct {
		setting, shown string
		offset         int64
	}{
		{"utc", "UTC", 0},
		{"AFRICA/DAR_ES_SALAAM", "Africa/Dar_es_Salaam", 3 * 3600},
		{"us/pacific", "US/Pacific", -7 * 3600},
		{"abc+3:30", "ABC+3:30", -12600},
		{"aaa-1bbb,M3.5.0,M10.5.0/3", "AAA-1BBB,M3.5.0,M10.5.0/3", 2 * 3600},
		{"5.5", "<+05:30>-05:30", 19800},
		{"<+05:30>-05:30", "<+05:30>-05:30", 19800},
		{"INTERVAL '-08:00'", "<-08>+08", -8 * 3600},
	} {
		if zone := mustLoadZone(t, c.setting); zone.String() != c.shown || july.Offset(zone) != c.offset {
			t.Errorf("%q is %q at %d, want %q at %d", c.setting, zone, july.Offset(zone), c.shown, c.offset)
		}
	}
	for _, setting := range []string{"", "Local", "Europe", "../UTC", "NaN", "200", "X+200", "interval '1 day'"} {
		if _, err := LoadZone(setting); !pgerr.Is(err, pgerr.InvalidParameterValue) {
			t.Errorf("%q gave %v", setting, err)
		}
	}
}

func TestISOFormsDoNotAllocate(t *testing.T) {
	p := Parser{Zone: mustLoadZone(t, "Europe/Paris")}
	buffer := make([]byte, 0, 64)
	for _, text := range []string{"2024-02-29", "2024-02-29 13:14:15.5", "2024-02-29T13:14:15Z", "2024-02-29 13:14:15+05:30"} {
		allocations := testing.AllocsPerRun(10, func() {
			instant, err := p.Timestamptz(text)
			if err != nil {
				t.Fatal(err)
			}
			instant.AppendIn(buffer, p.Zone)
		})
		if allocations > 0 {
			t.Errorf("%q costs %v allocations", text, allocations)
		}
	}
}

// checkRoundTrip checks that what was read prints as something that reads the same. The leading
// space keeps the second reading off the fast path, so that the two paths check each other.
func checkRoundTrip[T comparable](t *testing.T, text string, parse func(string) (T, error), format func(T, []byte) []byte) {
	value, err := parse(text)
	if err != nil {
		if pgerr.From(err).Code[:2] != "22" {
			t.Fatalf("%q: %v is no data exception", text, err)
		}
		return
	}
	printed := string(format(value, nil))
	for _, again := range []string{printed, " " + printed} {
		if got, err := parse(again); got != value || err != nil {
			t.Fatalf("%q is %v and prints as %q, which is %v, %v", text, value, again, got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"2024-02-29", "1999-12-31 23:59:60.25-03:30", "Feb 3, 99 BC 4:05 pm EST", "20240229T131415", "J2460370.5", "2024.366",
		"294276-12-31 23:00 Asia/Tokyo", "-infinity", "today", "1-2 -3 4:05:06.7 ago", "1.5 weeks 2ms", "P1Y2.5MT-3S", "P0001-02-03T04:05",
	} {
		f.Add(seed, uint8(0))
	}
	zone := mustLoadZone(f, "America/Sao_Paulo")
	f.Fuzz(func(t *testing.T, text string, order uint8) {
		p := Parser{Zone: zone, Order: Order(order % 3), Now: epoch}
		checkRoundTrip(t, text, p.Date, Date.Append)
		checkRoundTrip(t, text, p.Time, Time.Append)
		checkRoundTrip(t, text, p.Timetz, Timetz.Append)
		checkRoundTrip(t, text, p.Timestamp, Timestamp.Append)
		checkRoundTrip(t, text, p.Timestamptz, func(v Timestamp, dst []byte) []byte { return v.AppendIn(dst, zone) })
		checkRoundTrip(t, text, func(s string) (Interval, error) { return ParseInterval(s, -1, PostgresIntervals) }, Interval.Append)
	})
}

func TestJustifyingKeepsTheLength(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 5000 {
		span := Interval{random.Int64N(1e13) - 5e12, random.Int32N(200) - 100, random.Int32N(20) - 10}
		for _, justify := range []func(Interval) (Interval, error){Interval.Justify, Interval.JustifyDays, Interval.JustifyHours} {
			if got, err := justify(DecodeInterval(string(span.Encode(nil)))); err != nil || got.Compare(span) != 0 {
				t.Fatalf("%v became %v, %v", span, got, err)
			}
		}
	}
}
