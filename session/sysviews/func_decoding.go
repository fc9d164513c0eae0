package sysviews

import (
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/slots"
	"github.com/pgcalf/pgcalf/storage/logical"
	"github.com/pgcalf/pgcalf/types"
)

// decodingFuncs read logical slots, and write to the log for them.
func decodingFuncs() expr.Family {
	reading := func(id oid, proname string, consume bool, data *types.Type) *expr.Func {
		rows := func(*expr.Call) expr.RowSource { return &changeRows{consume: consume, binary: data == types.Bytea} }
		f := expr.SetOf(id, proname, rows, types.Record, types.Name, types.LSN, types.Int4, types.Text.Array).With(expr.Volatile).CalledOnNull().
			Named("slot_name", "upto_lsn", "upto_nchanges", "options").WithDefaults(types.StringValue(types.EmptyArray))
		f.Gathers, f.Columns = true, []expr.ResultColumn{{Name: "lsn", Type: types.LSN}, {Name: "xid", Type: types.Xid}, {Name: "data", Type: data}}
		return leaderOnly(f)
	}
	emitting := func(id oid, content *types.Type) *expr.Func {
		return leaderOnly(stable(id, "pg_logical_emit_message", emitMessage, types.LSN, types.Bool, types.Text, content).With(expr.Volatile))
	}
	return expr.Family{Funcs: []*expr.Func{
		reading(3782, "pg_logical_slot_get_changes", true, types.Text), reading(3783, "pg_logical_slot_get_binary_changes", true, types.Bytea),
		reading(3784, "pg_logical_slot_peek_changes", false, types.Text), reading(3785, "pg_logical_slot_peek_binary_changes", false, types.Bytea),
		emitting(3577, types.Text), emitting(3578, types.Bytea),
		forSuperusers(leaderOnly(stable(6305, "pg_log_standby_snapshot", logStandbySnapshot, types.LSN).With(expr.Volatile))),
	}}
}

func emitMessage(s *source, args []types.Value) (types.Value, error) {
	if args[1].Str == logical.ReservedPrefix {
		return types.Value{}, pgerr.New(pgerr.ReservedName, `message prefix "%s" is reserved`, logical.ReservedPrefix)
	}
	at, err := s.env.Session.Backend().Transaction().LogMessage(args[1].Str, args[2].Str, args[0].Bool())
	return types.LSNValue(at), err
}

func logStandbySnapshot(s *source, _ []types.Value) (types.Value, error) {
	switch e := s.engine(); {
	case e.InRecovery():
		return types.Value{}, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "recovery is in progress").
			WithHint("pg_log_standby_snapshot() cannot be executed during recovery.")
	case !e.Logical():
		return types.LSNValue(e.LSN()), nil // A standby needs it only for decoding.
	}
	_, at, err := s.env.Session.Backend().Transaction().LogRestartPoint()
	return types.LSNValue(at), err
}

// changeRows yields what a slot's plugin wrote.
type changeRows struct {
	consume, binary bool
	changes         *slots.Changes
}

func (r *changeRows) Start(env *expr.Env, args []types.Value) error {
	user := sourceOf(env).instance().Slots()
	if err := user.CheckLogical(); err != nil {
		return err
	}
	if args[0].Null {
		return pgerr.New(pgerr.NullValueNotAllowed, "slot name must not be null")
	}
	options, err := pluginOptions(args[3])
	if err != nil {
		return err
	}
	reading := slots.Reading{Slot: args[0].Str, Options: options, Consume: r.consume, Binary: r.binary}
	if !args[1].Null {
		reading.UpTo = args[1].LSN()
	}
	if !args[2].Null {
		reading.Rows = args[2].Int
	}
	r.changes, err = user.Read(env.Context, reading)
	return err
}

func pluginOptions(array types.Value) (options [][2]string, err error) {
	if array.Null {
		return nil, pgerr.New(pgerr.NullValueNotAllowed, "options array must not be null")
	}
	a := types.DecodeArray(types.Text, array.Str)
	if len(a.Dims) > 1 {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "array must be one-dimensional")
	}
	for _, element := range a.Elements {
		if element.Null {
			return nil, pgerr.New(pgerr.FeatureNotSupported, "array must not contain nulls")
		}
	}
	if len(a.Elements)%2 != 0 {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "array must have even number of elements")
	}
	for i := 0; i < len(a.Elements); i += 2 {
		options = append(options, [2]string{a.Elements[i].Str, a.Elements[i+1].Str})
	}
	return options, nil
}

func (r *changeRows) Next(_ *expr.Env, limit int, out []*types.Vector) (n int, err error) {
	out[0].Reset(types.LSN.Kind, 0)
	out[1].Reset(types.Xid.Kind, 0)
	out[2].Reset(types.KindBytes, 0)
	const batchBytes = 4 << 20
	for size := 0; n < limit && size < batchBytes; n++ {
		change, ok, err := r.changes.Next()
		if !ok || err != nil {
			return n, err
		}
		if size += len(change.Data); !r.binary { // A message may have any bytes. PostgreSQL's text ends at a NUL.
			change.Data, _, _ = strings.Cut(change.Data, "\x00")
			change.Data = strings.ToValidUTF8(change.Data, "\uFFFD")
		}
		out[0].AppendValue(types.LSNValue(change.LSN))
		out[1].AppendValue(types.IntValue(int64(change.XID)))
		out[2].AppendValue(types.StringValue(change.Data))
	}
	return n, nil
}
