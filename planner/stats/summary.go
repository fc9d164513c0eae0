package stats

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/types"
)

const maxCommon, maxHistogram = 100, 1000

// unknown describes a column of which no value has been seen.
func unknown(t *types.Type, rows float64) *Column {
	return &Column{Distinct: max(rows, 1), Width: float64(t.Kind.Width())}
}

// group is a value and how often the sample has it.
type group struct {
	value types.Value
	count int
}

// summarize describes a column of a table that has the given number of rows.
func (s *survey) summarize(t *types.Type, rows float64) *Column {
	column := unknown(t, rows)
	if s.rows == 0 {
		return column
	}
	column.NullFraction = float64(s.nulls) / float64(s.rows)
	if s.nulls < s.rows {
		column.Width = float64(s.bytes) / float64(s.rows-s.nulls)
	}
	order, groups := s.sort(t)
	column.Correlation = correlation(order)
	column.Distinct = float64(len(groups) + s.tooLong)
	if s.halves != nil {
		column.Distinct = max(math.Round(s.sketchedDistinct()), float64(len(groups)))
		// Within the sketch's error of being a key, it is taken for one.
		if values := rows * (1 - column.NullFraction); column.Distinct > 0.97*values {
			column.Distinct = values
		}
	}
	column.Distinct = max(column.Distinct, 1)

	taken := float64(len(s.sample) + s.tooLong)
	for _, g := range common(groups, taken, column.Distinct) {
		column.Common = append(column.Common, g.value)
		column.Frequencies = append(column.Frequencies, float64(g.count)/taken*(1-column.NullFraction))
	}
	column.Sample = make([]types.Value, min(len(order), maxHistogram))
	for i := range column.Sample {
		column.Sample[i] = s.sample[order[i*(len(order)-1)/max(len(column.Sample)-1, 1)]]
	}
	return column
}

// sort returns the places of the sample's values in ascending order, and its distinct values.
func (s *survey) sort(t *types.Type) (order []int, groups []group) {
	order = make([]int, len(s.sample))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(types.CompareValues(t, s.sample[a], s.sample[b]), a-b) })
	for _, i := range order {
		if len(groups) == 0 || types.CompareValues(t, groups[len(groups)-1].value, s.sample[i]) != 0 {
			groups = append(groups, group{value: s.sample[i]})
		}
		groups[len(groups)-1].count++
	}
	return order, groups
}

// correlation is Spearman's, between the places of values and their ranks.
func correlation(order []int) float64 {
	if len(order) < 2 {
		return 1
	}
	var squares float64
	for rank, place := range order {
		squares += float64(rank-place) * float64(rank-place)
	}
	n := float64(len(order))
	return 1 - 6*squares/(n*(n*n-1))
}

// common keeps all of a few groups, and of many those too large to be chance, the largest first.
func common(groups []group, taken, distinct float64) []group {
	if len(groups) > maxCommon {
		mean := taken / distinct
		groups = slices.DeleteFunc(groups, func(g group) bool { return float64(g.count) < mean+4*math.Sqrt(mean)+3 })
	}
	slices.SortStableFunc(groups, func(a, b group) int { return b.count - a.count })
	return groups[:min(len(groups), maxCommon)]
}

// detach copies a value, which would otherwise keep its block's memory alive.
func detach(v types.Value) types.Value {
	v.Str = strings.Clone(v.Str)
	return v
}
