package executor

import (
	"slices"

	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/executor/hashtable"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// A subquery is one goroutine's means to evaluate a query in an expression.
type subquery struct {
	*worker
	*expr.Subquery
	sub      *plan.SubPlan
	results  *projection   // of a correlated one, once it has run
	test     *expr.Program // over the result's columns
	scan     spoolScan
	counters *explain.Counters // of the query's top node, for what is spilled of its rows

	// A correlated subquery is not run again for the arguments that it last had.
	lastArgs  []types.Value
	lastValue types.Value
	hasLast   bool

	keys    *hashKeys // of a hashed ANY, over the arguments
	scratch hashtable.Scratch
	present []int32
}

func (w *worker) subqueryKernel(e *expr.Subquery) expr.Kernel {
	s := &subquery{worker: w, Subquery: e, sub: w.plan.SubPlans[e.Body], lastArgs: make([]types.Value, len(e.Args))}
	s.counters = w.countersOf(s.sub.Root)
	if s.scan = w.newSpoolScan(s.counters, len(s.sub.Result)); e.Test != nil {
		s.test = w.compile(e.Test, s.sub.Result)
	}
	w.cleanups = append(w.cleanups, s.forget)
	switch {
	case s.sub.OuterKeys != nil:
		s.keys = w.newHashKeys(s.sub.OuterKeys, e.Params)
		return s.probeHashed
	case len(e.Args) == 0:
		return s.constant
	}
	return s.eachRow
}

func (s *subquery) forget() {
	s.scan.close()
	if s.hasLast = false; s.results != nil {
		s.results.close()
	}
}

func (s *subquery) shared() (*queryResult, error) {
	return s.subPlans[s.sub.Number-1].get(func() (result *queryResult, err error) {
		if s.Kind == expr.AnySubquery {
			if result, err = s.collect(s.sub.Body, s.counters); err == nil && s.keys != nil {
				result.hashed, err = s.hash(&result.rows)
			}
			return result, err
		}
		result = new(queryResult)
		return result, s.alone(s.sub.Body, func(results *projection) (err error) {
			result.value, err = s.run(results)
			return err
		})
	})
}

func (s *subquery) constant(_ *expr.Env, _ []*types.Vector, sel types.Selection, out *types.Vector) error {
	result, err := s.shared()
	if err == nil {
		out.Fill(s.Typ.Kind, result.value, types.Span(sel))
	}
	return err
}

func (s *subquery) eachRow(_ *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) (err error) {
	for _, row := range sel {
		same := s.hasLast && !s.sub.Volatile
		for i, id := range s.Params {
			value := args[i].Get(row)
			same, s.lastArgs[i], s.env.Outer[id] = same && value == s.lastArgs[i], value, value
		}
		if !same {
			if s.lastValue, err = s.forOuterValues(); err != nil {
				return err
			}
			s.hasLast = true
		}
		out.Set(row, s.lastValue)
	}
	return nil
}

func (s *subquery) forOuterValues() (types.Value, error) {
	if s.sub.Correlated {
		if s.results == nil {
			s.forRestarts(func() { s.results = s.worker.results(s.sub.Body) })
		}
		return s.run(s.results)
	}
	result, err := s.shared()
	if err != nil {
		return types.Value{}, err
	}
	s.scan.start(&result.rows)
	return s.anyPasses(&s.scan)
}

func (s *subquery) run(results *projection) (types.Value, error) {
	if err := results.open(); err != nil {
		return types.Value{}, err
	}
	switch s.Kind {
	case expr.ExistsSubquery:
		batch, err := results.next(1)
		return types.BoolValue(batch != nil), err
	case expr.AnySubquery:
		return s.anyPasses(results)
	case expr.ArraySubquery:
		return s.array(results)
	}
	batch, err := results.next(1)
	if batch == nil || err != nil {
		return types.Null(), err
	}
	value := batch.Columns[0].Get(batch.Sel[0])
	if batch, err = results.next(1); batch != nil {
		err = pgerr.New(pgerr.CardinalityViolation, "more than one row returned by a subquery used as an expression")
	}
	return value, err
}

// anyPasses is true if the test is for some row, and otherwise NULL if it is NULL for some.
func (s *subquery) anyPasses(rows source) (types.Value, error) {
	verdict := types.BoolValue(false)
	for {
		batch, err := rows.next(types.BatchSize)
		if batch == nil || err != nil {
			return verdict, err
		}
		passes, err := s.test.Eval(&s.env, batch.Columns, batch.Sel)
		if err != nil {
			return verdict, err
		}
		values := types.Values[bool](passes)
		for _, row := range batch.Sel {
			if passes.IsNull(row) {
				verdict = types.Null()
			} else if values[row] {
				return types.BoolValue(true), nil
			}
		}
	}
}

func (s *subquery) array(results *projection) (types.Value, error) {
	var elements []types.Value
	var copies types.Arena // so that the blocks that were read can go
	for size := 0; size <= types.MaxValueSize; {
		batch, err := results.next(types.BatchSize)
		if err != nil {
			return types.Value{}, err
		}
		if batch == nil {
			break
		}
		for _, row := range batch.Sel {
			element := batch.Columns[0].Get(row)
			if size += 8 + len(element.Str); size <= types.MaxValueSize {
				element.Str = copies.Clone(element.Str)
			}
			elements = append(elements, element)
		}
	}
	if s.typeOf(s.sub.Result[0]).Elem != nil {
		if slices.Contains(elements, types.Null()) {
			return types.Value{}, pgerr.New(pgerr.NullValueNotAllowed, "cannot accumulate null arrays")
		}
		if len(elements) > 0 && elements[0].Str == types.EmptyArray {
			return types.Value{}, pgerr.New(pgerr.ArrayElementError, "cannot accumulate empty arrays")
		}
		return expr.StackArrays(s.Typ.Elem, elements)
	}
	return types.NewArray(elements...).Value(s.Typ.Elem)
}
