package settings

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// A unit's size is in bytes or nanoseconds.
type unit struct {
	name string
	size int64
}

// A dimension has its units from the largest down.
type dimension struct {
	units []unit
	hint  string
}

var (
	memory = &dimension{
		[]unit{{"TB", 1 << 40}, {"GB", 1 << 30}, {"MB", 1 << 20}, {"kB", 1 << 10}, {"B", 1}},
		`Valid units for this parameter are "B", "kB", "MB", "GB", and "TB".`,
	}
	duration = &dimension{
		[]unit{
			{"d", int64(24 * time.Hour)}, {"h", int64(time.Hour)}, {"min", int64(time.Minute)},
			{"s", int64(time.Second)}, {"ms", int64(time.Millisecond)}, {"us", int64(time.Microsecond)},
		},
		`Valid units for this parameter are "us", "ms", "s", "min", "h", and "d".`,
	}

	baseUnits = map[string]struct {
		*dimension
		size int64
	}{
		"":    {&dimension{}, 1},
		"B":   {memory, 1},
		"kB":  {memory, 1 << 10},
		"8kB": {memory, 8 << 10},
		"MB":  {memory, 1 << 20},
		"ms":  {duration, int64(time.Millisecond)},
		"s":   {duration, int64(time.Second)},
	}
)

// parseQuantity reads a number with an optional unit, and rounds it to a whole number of base units.
func parseQuantity(name, value, baseUnit string) (int, error) {
	if n, err := strconv.ParseInt(strings.TrimSpace(value), 0, 32); err == nil {
		return int(n), nil
	}
	x, err := parseReal(name, value, baseUnit)
	if err != nil {
		return 0, err
	}
	if x = math.RoundToEven(x); x < math.MinInt32 || x > math.MaxInt32 {
		return 0, errInvalidValue(name, value).WithHint("Value exceeds integer range.")
	}
	return int(x), nil
}

// parseReal reads a number with an optional unit, as a number of base units.
func parseReal(name, value, baseUnit string) (float64, error) {
	trimmed := strings.TrimSpace(value)
	end := strings.LastIndexAny(trimmed, "0123456789.") + 1
	x, err := strconv.ParseFloat(trimmed[:end], 64)
	if err != nil {
		return 0, errInvalidValue(name, value)
	}
	if suffix := strings.TrimSpace(trimmed[end:]); suffix != "" {
		base := baseUnits[baseUnit]
		size, ok := base.sizeOf(suffix)
		if !ok {
			return 0, errInvalidValue(name, value).WithHint("%s", base.hint)
		}
		x = x * float64(size) / float64(base.size)
	}
	return x, nil
}

func (d *dimension) sizeOf(name string) (size int64, ok bool) {
	for _, u := range d.units {
		if u.name == name {
			return u.size, true
		}
	}
	return 0, false
}

// withUnit rewrites a count of base units in the largest unit that divides it.
func withUnit(count, baseUnit string) string {
	x, err := strconv.ParseFloat(count, 64)
	if err != nil || x <= 0 {
		return count
	}
	base := baseUnits[baseUnit]
	total := int64(math.Round(x * float64(base.size)))
	for _, u := range base.units {
		if total%u.size == 0 {
			return strconv.FormatInt(total/u.size, 10) + u.name
		}
	}
	return count + baseUnit
}
