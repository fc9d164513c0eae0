package datetime

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
)

// Stored SQL has its intervals in the postgres style, and is read under any.
func TestIntervalsReadBack(t *testing.T) {
	for _, months := range []int32{0, 1, -1, 14, -14, 24} {
		for _, days := range []int32{0, 1, -3, math.MaxInt32} {
			for _, micros := range []int64{0, 1, -MicrosPerSecond, 100*MicrosPerHour + 61_500_000, -math.MaxInt64} {
				want := Interval{micros, days, months}
				for style := range ISO8601Intervals + 1 {
					for _, text := range []string{string(style.Append(nil, want)), want.String()} {
						if got, err := ParseInterval(text, -1, style); got != want || err != nil {
							t.Errorf("%q in style %d is %v, %v; want %v", text, style, got, err, want)
						}
					}
				}
			}
		}
	}
}

func TestInstantsReadBack(t *testing.T) {
	random, zone := rand.New(rand.NewPCG(3, 3)), mustLoadZone(t, "America/New_York")
	for range 2000 {
		want := Timestamp(random.Int64N(4e15) - 15e14) // from 1952, after the wartime abbreviations
		printer := Printer{Format(random.IntN(4)), DMY}
		text := string(printer.AppendInstant(nil, want, zone))
		if got, err := (Parser{Zone: zone, Order: DMY}).Timestamptz(text); got != want || err != nil {
			t.Fatalf("%q is %s, %v", text, got.Append(nil), err)
		}
	}
}

func TestEveryZoneLoads(t *testing.T) {
	loaded := 0
	for range Zones() {
		loaded++
	}
	if loaded != len(database()) {
		t.Errorf("%d of %d zones load", loaded, len(database()))
	}
	for name, a := range abbreviations() {
		if a.resolve(name).Location == nil {
			t.Errorf("%s has no zone", name)
		}
	}
}

func FuzzZone(f *testing.F) {
	for _, seed := range []string{"msk", "Europe/Paris", "<+03>-3<x>,J60/-1,300/26", "a1b", "-7.5", "interval '1:30'"} {
		f.Add(seed, int64(0))
	}
	f.Fuzz(func(t *testing.T, name string, micros int64) {
		at, _ := NewTimestamp(micros)
		if zone, err := FindZone(name); err == nil && abs(zone.Offset(at)) >= offsetBias {
			t.Fatalf("%q has the offset %d", name, zone.Offset(at))
		}
		zone, err := LoadZone(name)
		if err != nil {
			if pgerr.From(err).Code[:2] != "22" {
				t.Fatalf("%q: %v is no data exception", name, err)
			}
		} else if again := mustLoadZone(t, zone.String()); at.Offset(again) != at.Offset(zone) {
			t.Fatalf("%q is shown as %q, which differs", name, zone)
		}
	})
}
