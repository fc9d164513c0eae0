package executor

import (
	"slices"

	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// sets runs set-returning calls side by side for each input row. Those that end early give NULL.
type sets struct {
	rationer
	env        *expr.Env
	calls      []*setCall
	ordinality *types.Vector // or nil
	inputs     []*types.Vector
	all        []*types.Vector // inputs, then the calls' columns and the ordinality
	output     picker
	batch      types.Batch

	row     *types.Batch // the input row whose sets are being given, or nil
	ordinal int64
}

type setCall struct {
	strict  bool
	args    *programs
	source  expr.RowSource
	kinds   []types.Kind
	columns []*types.Vector
	ended   bool
}

func (w *worker) newSets(n *plan.Sets, counters *explain.Counters) *sets {
	layout := n.Input().Info().Output
	s := &sets{rationer: rationer{input: w.build(n.Input())}, env: &w.env, inputs: types.NewVectors(len(layout))}
	s.all = slices.Clone(s.inputs)
	for _, call := range n.Calls {
		c := &setCall{columns: types.NewVectors(len(call.Columns))}
		if f := call.Call.Func; f.NewRows != nil {
			c.strict, c.args, c.source = f.Strict, w.compileAll(call.Call.Args, layout), f.NewRows(call.Call)
		} else {
			c.args, c.source = w.compileAll([]expr.Expr{call.Call}, layout), &singleRow{kind: call.Call.Typ.Kind}
		}
		if call.Packed != nil {
			c.source = &packer{c.source, call.Packed, types.NewVectors(len(call.Packed.Fields))}
		}
		if call.Unpacked != nil {
			c.source = &unpacker{RowSource: c.source, shape: call.Unpacked, records: types.NewVectors(1)}
		}
		if n.Alias != "" && w.restarted && worthReplaying(call.Call) {
			c.source = w.newReplay(c.source, counters, len(call.Columns))
		}
		for _, id := range call.Columns {
			c.kinds = append(c.kinds, w.typeOf(id).Kind)
		}
		s.calls, s.all = append(s.calls, c), append(s.all, c.columns...)
	}
	if n.Ordinality != nil {
		s.ordinality = new(types.Vector)
		s.all = append(s.all, s.ordinality)
	}
	s.output = newPicker(n.Output, slices.Concat(layout, logical.SetColumns(n.Calls, n.Ordinality)))
	return s
}

func (s *sets) open() error {
	s.row = nil
	return s.rationer.open()
}

func (s *sets) next(wanted int) (*types.Batch, error) {
	for {
		if err := s.env.Interrupted(); err != nil {
			return nil, err
		}
		if s.row == nil {
			if err := s.startRow(); s.row == nil || err != nil {
				return nil, err
			}
		}
		n, err := s.advance(wanted)
		if err != nil {
			return nil, err
		}
		if n > 0 {
			s.batch = types.Batch{Columns: s.output.pick(s.all), Sel: types.All(n)}
			return &s.batch, nil
		}
		s.row = nil
	}
}

func (s *sets) startRow() (err error) {
	if s.row, err = s.rationer.next(1); s.row == nil || err != nil {
		return err
	}
	s.ordinal = 0
	for _, call := range s.calls {
		vectors, err := call.args.eval(s.row.Columns, s.row.Sel)
		if err != nil {
			return err
		}
		args := make([]types.Value, len(vectors))
		for i, v := range vectors {
			args[i] = v.Get(s.row.Sel[0])
		}
		if call.ended = call.strict && slices.ContainsFunc(args, func(v types.Value) bool { return v.Null }); call.ended {
			continue
		}
		if err := call.source.Start(s.env, args); err != nil {
			return err
		}
	}
	return nil
}

// advance fills s.all with the next rows of the current input row.
func (s *sets) advance(wanted int) (longest int, err error) {
	if len(s.calls) > 1 { // Calls may give fewer rows than asked for, and must stay in step.
		wanted = 1
	}
	for _, call := range s.calls {
		n := 0
		if !call.ended {
			if n, err = call.source.Next(s.env, wanted, call.columns); err != nil {
				return 0, err
			}
		}
		if call.ended, longest = n == 0, max(longest, n); call.ended {
			for i, v := range call.columns {
				v.Fill(call.kinds[i], types.Null(), 1)
			}
		}
	}
	for i, v := range s.inputs {
		v.Repeat(s.row.Columns[i], s.row.Sel[0], longest)
	}
	if s.ordinality != nil {
		s.ordinality.Reset(types.KindInt64, longest)
		for i, ordinals := 0, types.Values[int64](s.ordinality); i < longest; i++ {
			s.ordinal++
			ordinals[i] = s.ordinal
		}
	}
	return longest, nil
}

// singleRow is the set of an ordinary function in FROM: the one value that it is started with.
type singleRow struct {
	kind  types.Kind
	value []types.Value
}

func (s *singleRow) Start(_ *expr.Env, args []types.Value) error {
	s.value = args
	return nil
}

func (s *singleRow) Next(_ *expr.Env, _ int, out []*types.Vector) (int, error) {
	if s.value == nil {
		return 0, nil
	}
	out[0].Fill(s.kind, s.value[0], 1)
	s.value = nil
	return 1, nil
}
