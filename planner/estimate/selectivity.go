package estimate

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/types"
)

// The shares of rows assumed to pass where nothing is known.
const (
	defaultSelectivity = 0.33
	rangeSelectivity   = 0.01 // between two unknown values
	nullSelectivity    = 0.01
	matchSelectivity   = 0.01 // of an array or a document
)

// smallTable is a number of rows below which no plan is much worse than another.
const smallTable = 1000

// Selectivity is the share of rows that satisfy all the conditions.
func (e *Estimator) Selectivity(conditions ...expr.Expr) float64 {
	if len(conditions) == 1 {
		return e.single(conditions[0])
	}
	selectivity := 1.0
	var columns []*source
	ranges := map[*source][]expr.Expr{}
	for _, condition := range conditions {
		s := e.rangeColumn(condition)
		if s == nil {
			selectivity *= e.single(condition)
			continue
		}
		if ranges[s] = append(ranges[s], condition); len(ranges[s]) == 1 {
			columns = append(columns, s)
		}
	}
	for _, s := range columns {
		if len(ranges[s]) == 1 {
			selectivity *= e.single(ranges[s][0])
		} else if share, ok := e.sampled(logical.And(ranges[s])); ok {
			selectivity *= share
		} else {
			selectivity *= rangeSelectivity
		}
	}
	return selectivity
}

// rangeColumn returns the table column that an inequality bounds, or nil.
func (e *Estimator) rangeColumn(condition expr.Expr) *source {
	if c, ok := condition.(*expr.Compare); ok && c.Op >= expr.Lt && c.Op <= expr.Ge {
		if s, other := e.sourceOf(c.Left), e.sourceOf(c.Right); other == nil {
			return s
		}
	}
	return nil
}

func (e *Estimator) single(condition expr.Expr) float64 {
	selectivity, ok := e.known[condition]
	if !ok {
		selectivity = min(1, max(0, e.derive(condition)))
		e.known[condition] = selectivity
	}
	return selectivity
}

func (e *Estimator) derive(condition expr.Expr) float64 {
	switch c := condition.(type) {
	case *expr.And:
		return e.Selectivity(c.Args...)
	case *expr.Or:
		none := 1.0
		for _, arg := range c.Args {
			none *= 1 - e.single(arg)
		}
		return 1 - none
	case *expr.Not:
		return max(0.01, 1-e.single(c.Arg))
	case *expr.IsNull:
		return complementIf(c.Not, e.nullShare(c.Arg))
	case *expr.Compare:
		if c.Op == expr.Eq || c.Op == expr.NotDistinct {
			return e.equality(c)
		}
	case *expr.Quantified:
		if c.Op == expr.Eq && !c.All {
			return e.inList(c)
		}
	}
	if share, ok := e.sampled(condition); ok {
		return share
	}
	if c, ok := condition.(*expr.Compare); ok && (c.Op == expr.Ne || c.Op == expr.Distinct) {
		return 1 - 0.5/max(e.Distinct(c.Left), e.Distinct(c.Right))
	}
	if c, ok := condition.(*expr.Call); ok && slices.Contains([]string{"@>", "<@", "&&", "?", "?|", "?&"}, c.Func.Operator) {
		return matchSelectivity
	}
	return defaultSelectivity
}

func (e *Estimator) inList(c *expr.Quantified) float64 {
	// A sample says little about a few of a column's many values.
	if e.sourceOf(c.Left) == nil || e.Distinct(c.Left) <= defaultDistinct {
		if share, ok := e.sampled(c); ok {
			return share
		}
	}
	return e.ArrayLength(c.Array) / e.Distinct(c.Left)
}

func complementIf(complement bool, share float64) float64 {
	if complement {
		return 1 - share
	}
	return share
}

func (e *Estimator) nullShare(x expr.Expr) float64 {
	if s := e.sourceOf(x); s != nil && (s.key != nil || !s.table.Relation.Columns[s.column].NotNull) {
		return max(e.summary(s).NullFraction, nullSelectivity/10)
	}
	return nullSelectivity
}

func (e *Estimator) equality(c *expr.Compare) float64 {
	operand, other := c.Left, c.Right
	if e.sourceOf(operand) == nil {
		operand, other = other, operand
	}
	s := e.sourceOf(operand)
	if s == nil {
		if share, ok := e.sampled(c); ok {
			return share
		}
	}
	if s == nil || s.unique() || !logical.ColumnsOf(other).Empty() {
		return 1 / max(e.Distinct(operand), e.Distinct(other))
	}
	summary := e.summary(s)
	value, ok := e.value(other)
	if !ok || value.Null || len(summary.Common) == 0 {
		return (1 - summary.NullFraction) / summary.Distinct
	}
	const skewed = 10 // times the mean frequency
	if summary.Frequencies[0]*summary.Distinct > skewed || summary.Frequencies[0] > skewed*slices.Min(summary.Frequencies) {
		e.noteParams(s, other)
	}
	rest := 1 - summary.NullFraction
	for i, common := range summary.Common {
		if types.CompareValues(other.Type(), common, value) == 0 {
			return summary.Frequencies[i]
		}
		rest -= summary.Frequencies[i]
	}
	return max(rest/max(1, summary.Distinct-float64(len(summary.Common))), 1/e.rows(s))
}

func (e *Estimator) noteParams(s *source, x expr.Expr) {
	e.usedParams = e.usedParams || e.rows(s) > smallTable && hasParam(x)
}

// sampled tries a condition that reads one table column on a sample of its values.
func (e *Estimator) sampled(condition expr.Expr) (share float64, ok bool) {
	s, over, column := e.onlySource(condition)
	if s == nil || !e.evaluable(condition) || s.table.Visible != nil && !logical.Leakproof(condition) { // The sample has hidden rows.
		return 0, false
	}
	summary := e.summary(s)
	if len(summary.Sample) == 0 {
		return 0, false
	}
	if s.sample == nil {
		s.sample = new(types.Vector)
		s.sample.Reset(s.valueType().Kind, 0)
		for _, value := range summary.Sample {
			s.sample.AppendValue(value)
		}
	}
	program := expr.Compile(over, expr.Layout{Columns: []expr.ColumnID{column}})
	passed, err := program.Filter(e.env, []*types.Vector{s.sample}, types.All(s.sample.Len()))
	if err != nil { // It is raised if execution meets the value.
		return 0, false
	}
	e.noteParams(s, condition)
	step := (1 - summary.NullFraction) / float64(s.sample.Len())
	if len(passed) > 1 {
		return step * float64(len(passed)), true
	}
	return min(step, max(1/e.rows(s), e.narrowRange(s, condition, step/2))), true
}

// narrowRange refines, by the distance between its ends, the share of a range of integers that
// is too narrow for the sample.
func (e *Estimator) narrowRange(s *source, condition expr.Expr, otherwise float64) float64 {
	sample, kind := e.summary(s).Sample, s.sample.Kind
	var ends []float64
	for _, bound := range logical.Conjuncts(condition) {
		if e.rangeColumn(bound) == s {
			if value, ok := e.value(bound.(*expr.Compare).Right); ok {
				ends = append(ends, float64(value.Int))
			}
		}
	}
	if len(ends) != 2 || kind != types.KindInt32 && kind != types.KindInt64 {
		return otherwise
	}
	return (slices.Max(ends) - slices.Min(ends) + 1) / (float64(sample[len(sample)-1].Int) - float64(sample[0].Int) + 1)
}
