package datetime

import (
	"math"

	"github.com/pgcalf/pgcalf/pgerr"
)

// checked does arithmetic and remembers whether any of it overflowed, to be asked once at the end.
type checked struct{ overflow bool }

func (c *checked) add(a, b int64) int64 {
	sum := a + b
	c.overflow = c.overflow || (sum > a) != (b > 0)
	return sum
}

func (c *checked) sub(a, b int64) int64 {
	difference := a - b
	c.overflow = c.overflow || (difference < a) != (b > 0)
	return difference
}

// mul takes a positive factor.
func (c *checked) mul(a, factor int64) int64 {
	product := a * factor
	c.overflow = c.overflow || product/factor != a
	return product
}

func (c *checked) narrow(a int64) int32 {
	c.overflow = c.overflow || int64(int32(a)) != a
	return int32(a)
}

func (c *checked) truncate(f float64) int64 {
	c.overflow = c.overflow || math.IsNaN(f) || f < -(1<<63) || f >= 1<<63
	return int64(f)
}

func (c *checked) round(f float64) int64 { return c.truncate(math.RoundToEven(f)) }

// interval is the result of a computation, unless a step or a field overflowed.
func (c *checked) interval(months, days, micros int64) (Interval, error) {
	result := Interval{Months: c.narrow(months), Days: c.narrow(days), Micros: micros}
	if c.overflow {
		return Interval{}, outOfRange("interval")
	}
	return result, nil
}

func outOfRange(typeName string) error {
	return pgerr.New(pgerr.DatetimeFieldOverflow, "%s out of range", typeName)
}

// floorDiv and floorMod take a positive divisor.
func floorDiv(a, b int64) int64 { return a/b + (a%b)>>63 }
func floorMod(a, b int64) int64 { return a - floorDiv(a, b)*b }

func abs(a int64) int64 { return max(a, -a) }
