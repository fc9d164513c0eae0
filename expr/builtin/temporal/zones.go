package temporal

import (
	"slices"
	"time"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// zoneFuncs declares AT TIME ZONE.
func zoneFuncs() []*expr.Func {
	return []*expr.Func{
		withZoneAt(0, 1159, unaryIn(0, "timezone", timestamptz, timestamp, wallClock), datetime.FindZone),
		withZoneAt(0, 2069, unaryIn(0, "timezone", timestamp, timestamptz, datetime.Timestamp.UTC), datetime.FindZone),
		binary(1026, "timezone", interval, timestamptz, timestamp, displace(1)),
		binary(2070, "timezone", interval, timestamp, timestamptz, displace(-1)),
	}
}

func displace(sign int64) func(datetime.Interval, datetime.Timestamp) (datetime.Timestamp, error) {
	return func(offset datetime.Interval, t datetime.Timestamp) (datetime.Timestamp, error) {
		if t.Finite() && (offset.Months != 0 || offset.Days != 0) {
			return 0, pgerr.New(pgerr.InvalidParameterValue, `interval time zone "%s" must not include months or days`, offset)
		}
		return t.Add(datetime.Interval{Micros: sign * offset.Truncate(datetime.Second).Micros}, time.UTC)
	}
}

type zoneFinder func(name string) (*time.Location, error)

// withZoneArgument declares the overload of f whose last argument names the zone to use in place
// of the session's.
func withZoneArgument(oid types.OID, f *expr.Func, find zoneFinder) *expr.Func {
	return withZoneAt(len(f.Args), oid, f, find)
}

func withZoneAt(position int, oid types.OID, f *expr.Func, find zoneFinder) *expr.Func {
	result := expr.Strict(oid, f.Name, nil, f.Result, slices.Insert(slices.Clone(f.Args), position, types.Text)...)
	result.NewKernel = func(*expr.Call) expr.Kernel {
		zones := zoneCache{find, map[string]*time.Location{}}
		inner := expr.Env{Style: new(types.Style)}
		var others []*types.Vector
		return func(_ *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
			others = append(append(others[:0], args[:position]...), args[position+1:]...)
			return eachRun(args[position], sel, func(name string, rows types.Selection) (err error) {
				if inner.Style.Zone, err = zones.get(name); err != nil {
					return err
				}
				return f.Kernel(&inner, others, rows, out)
			})
		}
	}
	return result
}

// zoneCache spares a call site from reading a zone's file for each row.
type zoneCache struct {
	find  zoneFinder
	zones map[string]*time.Location
}

const maxCachedZones = 64

func (c zoneCache) get(name string) (*time.Location, error) {
	if zone := c.zones[name]; zone != nil {
		return zone, nil
	}
	zone, err := c.find(name)
	if err != nil {
		return nil, err
	}
	if len(c.zones) == maxCachedZones {
		clear(c.zones)
	}
	c.zones[name] = zone
	return zone, nil
}
