package aggregate

import (
	"math"
	"slices"
	"sort"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

func percentileFuncs() []*expr.Func {
	of := func(ofArray bool, between interpolation) *expr.Aggregate {
		return withinGroup(expr.OrderedSet{Direct: 1}, func(sorted []*types.Type, _ []types.Order) sortedReader {
			return &percentiles{t: sorted[0], ofArray: ofArray, between: between}
		})
	}
	mostFrequent := withinGroup(expr.OrderedSet{}, func(sorted []*types.Type, _ []types.Order) sortedReader { return &mode{t: sorted[0]} })
	float, interval, element := types.Float8, types.Interval, types.AnyElement
	return []*expr.Func{
		declare(3972, "percentile_disc", of(false, nil), element, float, element),
		declare(3978, "percentile_disc", of(true, nil), types.AnyArray, float.Array, element),
		declare(3974, "percentile_cont", of(false, betweenFloats), float, float, float),
		declare(3980, "percentile_cont", of(true, betweenFloats), float.Array, float.Array, float),
		declare(3976, "percentile_cont", of(false, betweenIntervals), interval, float, interval),
		declare(3982, "percentile_cont", of(true, betweenIntervals), interval.Array, float.Array, interval),
		declare(3984, "mode", mostFrequent, element, element),
	}
}

// interpolation returns the value that lies so far along the way from low to high.
type interpolation func(low, high types.Value, along float64) (types.Value, error)

func betweenFloats(low, high types.Value, along float64) (types.Value, error) {
	return types.FloatValue(low.Float() + float64(along*(high.Float()-low.Float()))), nil
}

func betweenIntervals(low, high types.Value, along float64) (types.Value, error) {
	start := datetime.DecodeInterval(low.Str)
	way, err := datetime.DecodeInterval(high.Str).Sub(start)
	if err == nil {
		way, err = way.Mul(along)
	}
	if err == nil {
		way, err = way.Add(start)
	}
	return types.StringValue(string(way.Encode(nil))), err
}

// percentiles is percentile_cont or, without an interpolation, percentile_disc.
type percentiles struct {
	t       *types.Type
	ofArray bool
	between interpolation

	rows      int64
	fractions types.Array
	places    []int64       // of the rows that are needed, from 0 and ascending
	found     []types.Value // at the first of those places
}

// place says where the percentile for a fraction lies: along the way from one row to the next.
func (p *percentiles) place(fraction float64) (row int64, along float64) {
	if p.between == nil {
		return max(int64(math.Ceil(fraction*float64(p.rows))), 1) - 1, 0
	}
	whole, along := math.Modf(fraction * float64(p.rows-1))
	return int64(whole), along
}

func (p *percentiles) start(direct []types.Value, rows int64) error {
	p.rows, p.places, p.found = rows, p.places[:0], p.found[:0]
	if p.fractions = (types.Array{Elements: direct}); p.ofArray && rows > 0 {
		p.fractions = types.DecodeArray(types.Float8, direct[0].Str)
	}
	for _, fraction := range p.fractions.Elements {
		if fraction.Null {
			continue
		}
		if f := fraction.Float(); f < 0 || f > 1 || math.IsNaN(f) {
			return pgerr.New(pgerr.NumericValueOutOfRange, "percentile value %.6g is not between 0 and 1", f)
		}
		row, along := p.place(fraction.Float())
		if p.places = append(p.places, row); along > 0 {
			p.places = append(p.places, row+1)
		}
	}
	slices.Sort(p.places)
	return nil
}

func (p *percentiles) read(sorted []*types.Vector, sel types.Selection, before int64) {
	for _, place := range p.places[len(p.found):] {
		if place-before >= int64(len(sel)) {
			return
		}
		p.found = append(p.found, sorted[0].Get(sel[place-before]))
	}
}

func (p *percentiles) at(fraction types.Value) (types.Value, error) {
	if fraction.Null {
		return types.Null(), nil
	}
	row, along := p.place(fraction.Float())
	low, _ := slices.BinarySearch(p.places, row)
	if along == 0 {
		return p.found[low], nil
	}
	high, _ := slices.BinarySearch(p.places, row+1)
	return p.between(p.found[low], p.found[high], along)
}

func (p *percentiles) result() (_ types.Value, err error) {
	switch {
	case p.rows == 0:
		return types.Null(), nil
	case !p.ofArray:
		return p.at(p.fractions.Elements[0])
	}
	results := p.fractions // of the same shape
	for i, fraction := range results.Elements {
		if results.Elements[i], err = p.at(fraction); err != nil {
			return types.Value{}, err
		}
	}
	return results.Value(p.t)
}

// mode finds the first of the longest runs of equal values.
type mode struct {
	t             *types.Type
	best, current run
}

type run struct {
	value  types.Value
	length int64
}

func (m *mode) start([]types.Value, int64) error {
	m.best, m.current = run{value: types.Null()}, run{}
	return nil
}

func (m *mode) read(sorted []*types.Vector, sel types.Selection, _ int64) {
	for len(sel) > 0 {
		value := sorted[0].Get(sel[0])
		if m.current.length == 0 || types.CompareValues(m.t, value, m.current.value) != 0 {
			m.current = run{value: value}
		}
		n := leadingRun(sel, func(row int32) bool { return types.CompareValues(m.t, sorted[0].Get(row), value) == 0 })
		if sel, m.current.length = sel[n:], m.current.length+int64(n); m.current.length > m.best.length {
			m.best = m.current
		}
	}
}

func (m *mode) result() (types.Value, error) { return m.best.value, nil }

// leadingRun counts the first rows, which are like the very first, given that no later one is. It
// looks at few of a long run.
func leadingRun(sel types.Selection, alike func(row int32) bool) int {
	end := 1
	for end < len(sel) && alike(sel[end]) {
		end *= 2
	}
	known := end/2 + 1
	return known + countWhile(sel[known:min(end, len(sel))], alike)
}

// countWhile counts the rows of which something holds, given that they come first.
func countWhile(sel types.Selection, holds func(row int32) bool) int {
	return sort.Search(len(sel), func(i int) bool { return !holds(sel[i]) })
}
