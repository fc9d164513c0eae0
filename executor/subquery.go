package executor

import (
	"slices"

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
	sub     *plan.SubPlan
	results *projection   // of a correlated one, once it has run
	test    *expr.Program // over the result's columns
	reader  storeReader

	// A correlated subquery is not run again for the arguments that it last had.
	lastArgs  []types.Value
	lastValue types.Value
	hasLast   bool

	keys    *hashKeys // of a hashed ANY, over the arguments
	scratch hashtable.Scratch
	present []int32
}

// hashedRows indexes the rows of an ANY that only tests for equality.
type hashedRows struct {
	groups  *hashtable.Groups // of the rows without a NULL
	hasNull bool
}

func (w *worker) subqueryKernel(e *expr.Subquery) expr.Kernel {
	s := &subquery{worker: w, Subquery: e, sub: w.plan.SubPlans[e.Body], lastArgs: make([]types.Value, len(e.Args))}
	if e.Test != nil {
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
	if s.hasLast = false; s.results != nil {
		s.results.close()
	}
}

func (s *subquery) shared() (*queryResult, error) {
	return s.subPlans[s.sub.Number-1].get(func() (result *queryResult, err error) {
		if s.Kind == expr.AnySubquery {
			if result, err = s.collect(s.sub.Body); err == nil && s.keys != nil {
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
			s.results = s.worker.results(s.sub.Body)
		}
		return s.run(s.results)
	}
	result, err := s.shared()
	if err != nil {
		return types.Value{}, err
	}
	s.reader.read = 0
	return s.anyPasses(func(wanted int) (*types.Batch, error) {
		return s.reader.next(&result.rows, wanted), s.env.Interrupted()
	})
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
		return s.anyPasses(results.next)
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
func (s *subquery) anyPasses(next func(wanted int) (*types.Batch, error)) (types.Value, error) {
	verdict := types.BoolValue(false)
	for {
		batch, err := next(types.BatchSize)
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
	for size := 0; size <= types.MaxValueSize; {
		batch, err := results.next(types.BatchSize)
		if err != nil {
			return types.Value{}, err
		}
		if batch == nil {
			break
		}
		for _, row := range batch.Sel {
			elements = append(elements, batch.Columns[0].Get(row))
			size += 8 + len(elements[len(elements)-1].Str)
		}
	}
	if s.typeOf(s.sub.Result[0]).Elem != nil {
		return expr.StackArrays(s.Typ.Elem, elements)
	}
	return types.NewArray(elements...).Value(s.Typ.Elem)
}

func (s *subquery) hash(rows *store) (*hashedRows, error) {
	inner := s.newHashKeys(s.sub.InnerKeys, s.sub.Result)
	h := &hashedRows{groups: hashtable.NewGroups(inner.kinds(), false)}
	var reader storeReader
	for batch := reader.next(rows, types.BatchSize); batch != nil; batch = reader.next(rows, types.BatchSize) {
		keys, err := inner.eval(batch.Columns, batch.Sel)
		if err != nil {
			return nil, err
		}
		whole := s.withoutNulls(keys, batch.Sel)
		h.groups.Insert(keys, whole, &s.scratch)
		h.hasNull = h.hasNull || len(whole) < len(batch.Sel)
	}
	return h, nil
}

func (s *subquery) withoutNulls(keys []*types.Vector, sel types.Selection) types.Selection {
	s.present = resized(s.present, len(sel))
	return hashtable.WithoutNulls(keys, sel, s.present)
}

func (s *subquery) probeHashed(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
	result, err := s.shared()
	if err != nil {
		return err
	}
	keys, err := s.keys.eval(args, sel)
	if err != nil {
		return err
	}
	found, whole := types.Values[bool](out), s.withoutNulls(keys, sel)
	clear(found)
	for i, number := range result.hashed.groups.Find(keys, whole, &s.scratch) {
		found[whole[i]] = number != hashtable.Absent
	}
	if result.rows.rows == 0 || !result.hashed.hasNull && len(whole) == len(sel) {
		return nil
	}
	for _, row := range sel {
		switch {
		case found[row] || !result.hashed.hasNull && !slices.ContainsFunc(keys, func(v *types.Vector) bool { return v.IsNull(row) }):
		case len(keys) == 1:
			out.SetNull(row)
		default: // The other columns decide between NULL and false.
			if err := s.eachRow(env, args, types.Only(row), out); err != nil {
				return err
			}
		}
	}
	return nil
}
