package template

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/datetime"
)

func mustCompile(t *testing.T, text string) Template {
	compiled, err := Compile(text)
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	for _, text := range []string{
		"YYYY-MM-DD BC HH24:MI:SS.US", "J SSSS FF6", "IYYY IW ID AD HH:MI:SS.US am", "FMDay, FMDDth FMMonth Y,YYY b.c. SSSSS US TZH:TZM", "YYYY DDD BC SSSS US",
	} {
		compiled := mustCompile(t, text)
		for want := datetime.Timestamp(-1e17); want < 1e17; want += 1e14 + 1234567 {
			written := string(compiled.AppendTimestamp(nil, want, time.UTC))
			if got, err := compiled.Timestamp(written, time.UTC); got != want || err != nil {
				t.Fatalf("%q by %q is %s, %v", written, text, got.Append(nil), err)
			}
		}
	}
}

func TestWritingDoesNotAllocate(t *testing.T) {
	compiled, buffer := mustCompile(t, "DAY, DDth month YYYY HH:MI:SS.MS TZ"), make([]byte, 0, 64)
	if n := testing.AllocsPerRun(10, func() { compiled.AppendTimestamp(buffer, 1e15, time.UTC) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestLengthIsBounded(t *testing.T) {
	if _, err := Compile(strings.Repeat("D", maxLength+1)); !pgerr.Is(err, pgerr.ProgramLimitExceeded) {
		t.Errorf("got %v", err)
	}
}

func FuzzTemplate(f *testing.F) {
	f.Add(`FXYYYY-MM-DD"T"HH24:MI:SS.FF3 TZH:TZM`, "2020-02-29T13:14:15.678 -03:30", int64(0))
	f.Add(`Y,YYYth RM FMDay CC W WW DDD \"é`, "2,020th xi monday 21 1 2 3", int64(-1e17))
	f.Add("IYYY IDDD IW J Q p.m. BC", "-2147483648 2147483647", int64(1e18))
	f.Fuzz(func(t *testing.T, source, text string, n int64) {
		if !utf8.ValidString(source) || len(source) > maxLength {
			return
		}
		compiled := mustCompile(t, source)
		written, _ := compiled.AppendInterval(nil, datetime.Interval{Micros: n, Days: int32(n), Months: int32(n >> 32)})
		if instant, err := datetime.NewTimestamp(n); err == nil {
			written = compiled.AppendTimestamp(written, instant, time.UTC)
		}
		if !utf8.Valid(written) {
			t.Fatalf("%q wrote %q", source, written)
		}
		day, dayErr := compiled.Date(text)
		instant, err := compiled.Timestamp(text, time.UTC)
		if err == nil && (!instant.Finite() || dayErr == nil && max(day-instant.Date(), instant.Date()-day) > 1) {
			t.Fatalf("%q by %q is both %s and %s", text, source, day.Append(nil), instant.Append(nil))
		}
	})
}
