package sysviews

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// sequenceCatalogs describe sequences.
func sequenceCatalogs() []definition {
	return []definition{
		declare(2224, "pg_sequence", listSequenceDefinitions),
		declare(12048, "pg_sequences", listSequences),
	}
}

type pgSequence struct {
	SeqRelID, SeqTypID                               oid
	SeqStart, SeqIncrement, SeqMax, SeqMin, SeqCache int64
	SeqCycle                                         bool
}

func listSequenceDefinitions(s *source, add func(pgSequence)) {
	for r := range s.relations("seqrelid", "") {
		if d := r.Sequence; d != nil {
			add(pgSequence{r.OID, d.Type, d.Start, d.Increment, d.Max, d.Min, d.Cache, d.Cycle})
		}
	}
}

type pgSequences struct {
	SchemaName, SequenceName, SequenceOwner name
	DataType                                regtype `sql:"data_type"`
	Start                                   int64   `sql:"start_value"`
	Min                                     int64   `sql:"min_value"`
	Max                                     int64   `sql:"max_value"`
	Increment                               int64   `sql:"increment_by"`
	Cycle                                   bool
	Cache                                   int64  `sql:"cache_size"`
	Last                                    *int64 `sql:"last_value"`
}

func listSequences(s *source, add func(pgSequences)) {
	for r := range s.relations("", "sequencename") {
		d := r.Sequence
		if d == nil {
			continue
		}
		row := pgSequences{s.schemaName(r), name(r.Name), s.roleName(r.Owner), regtype(d.Type), d.Start, d.Min, d.Max, d.Increment, d.Cycle, d.Cache, nil}
		state, err := s.env.Session.Sequences().State(r.OID)
		if state.Called && s.mayReadSequence(r) {
			row.Last = &state.Last
		}
		if err == nil {
			add(row)
		} else if !pgerr.Is(err, pgerr.UndefinedTable) {
			s.err = err
			return
		}
	}
}

// sequenceRow is the one row that a sequence reads as.
func sequenceRow(env *expr.Env, sequence *catalog.Relation) ([]*types.Vector, error) {
	state, err := env.Session.Sequences().State(sequence.OID)
	vectors := types.NewVectors(len(sequence.Columns))
	for i, value := range []types.Value{types.IntValue(state.Last), types.IntValue(0), types.BoolValue(state.Called)} {
		vectors[i].Fill(sequence.Columns[i].Type.Kind, value, 1)
	}
	return vectors, err
}

// sequenceFuncs draw from sequences and set them.
func sequenceFuncs() expr.Family {
	onLeader := func(id oid, proname string, kernel expr.Kernel, args ...*types.Type) *expr.Func {
		f := expr.Strict(id, proname, kernel, types.Int8, args...).With(expr.Volatile)
		f.LeaderOnly = true
		return f
	}
	return expr.Family{Funcs: []*expr.Func{
		onLeader(1574, "nextval", expr.Drawing(expr.Sequences.Next), types.Regclass).Having(expr.Advances),
		onLeader(1575, "currval", expr.Lift1(currval), types.Regclass),
		onLeader(2559, "lastval", expr.LiftValues(lastval)),
		onLeader(1576, "setval", expr.LiftValues(setval), types.Regclass, types.Int8),
		onLeader(1765, "setval", expr.LiftValues(setval), types.Regclass, types.Int8, types.Bool),
		onLeader(4032, "pg_sequence_last_value", expr.LiftValues(sequenceLastValue), types.Regclass),
		stable(1665, "pg_get_serial_sequence", getSerialSequence, types.Text, types.Text, types.Text),
	}}
}

func currval(env *expr.Env, sequence int64) (int64, error) {
	return env.Session.Sequences().Current(oid(sequence))
}

func lastval(env *expr.Env, _ []types.Value) (types.Value, error) {
	value, err := env.Session.Sequences().Last()
	return types.IntValue(value), err
}

func setval(env *expr.Env, args []types.Value) (types.Value, error) {
	state := storage.SequenceState{Last: args[1].Int, Called: len(args) == 2 || args[2].Bool()}
	return args[1], env.Session.Sequences().Set(oidOf(args[0]), state)
}

func (s *source) mayReadSequence(r *catalog.Relation) bool {
	return s.env.Session.Authority().Has(s.Snapshot, catalog.SecurableOf(r), acl.Select|acl.Usage)
}

func sequenceLastValue(env *expr.Env, args []types.Value) (types.Value, error) {
	s := sourceOf(env)
	if r := s.Relation(oidOf(args[0])); r != nil && r.Sequence != nil && !s.mayReadSequence(r) {
		return types.Value{}, catalog.SecurableOf(r).Denied()
	}
	state, err := env.Session.Sequences().State(oidOf(args[0]))
	return types.Value{Int: state.Last, Null: !state.Called}, err
}

func getSerialSequence(s *source, args []types.Value) (types.Value, error) {
	id, err := s.names().relationOID(args[0].Str)
	if err != nil {
		return types.Value{}, err
	}
	return ofRelation(func(s *source, table *catalog.Relation, _ []types.Value) (types.Value, error) {
		column := table.FindColumn(args[1].Str)
		if column < 0 {
			return types.Value{}, pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, args[1].Str, table.Name)
		}
		for sequence := range s.OwnedSequences(id) {
			if sequence.Sequence.Column == column {
				return text(relationName(s.Snapshot, sequence, true))
			}
		}
		return null()
	})(s, []types.Value{oidValue(id)})
}
