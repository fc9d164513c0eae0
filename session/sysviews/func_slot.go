package sysviews

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/slots"
	"github.com/pgcalf/pgcalf/storage/slot"
	"github.com/pgcalf/pgcalf/types"
)

// slotFuncs manage replication slots.
func slotFuncs() expr.Family {
	onSlot := func(id oid, proname string, f rowBody, position string, args ...*types.Type) *expr.Func {
		columns := []expr.ResultColumn{{Name: "slot_name", Type: types.Name}, {Name: position, Type: types.LSN}}
		return leaderOnly(givingRow(id, proname, f, columns, args...).With(expr.Volatile))
	}
	copying := func(id oid, kind string, n int) *expr.Func {
		args, names := []*types.Type{types.Name, types.Name, types.Bool, types.Name}, []string{"src_slot_name", "dst_slot_name", "temporary", "plugin"}
		return onSlot(id, "pg_copy_"+kind+"_replication_slot", copySlot(kind == "logical"), "lsn", args[:n]...).Named(names[:n]...)
	}
	no := types.BoolValue(false)
	return expr.Family{Funcs: []*expr.Func{
		onSlot(3779, "pg_create_physical_replication_slot", createPhysicalSlot, "lsn", types.Name, types.Bool, types.Bool).
			Named("slot_name", "immediately_reserve", "temporary").WithDefaults(no, no),
		onSlot(3786, "pg_create_logical_replication_slot", createLogicalSlot, "lsn", types.Name, types.Name, types.Bool, types.Bool).
			Named("slot_name", "plugin", "temporary", "twophase").WithDefaults(no, no),
		onSlot(3878, "pg_replication_slot_advance", advanceSlot, "end_lsn", types.Name, types.LSN).Named("slot_name", "upto_lsn"),
		copying(4220, "physical", 3), copying(4221, "physical", 2),
		copying(4222, "logical", 4), copying(4223, "logical", 3), copying(4224, "logical", 2),
		leaderOnly(stable(3780, "pg_drop_replication_slot", dropSlot, types.Void, types.Name).With(expr.Volatile)),
		forSuperusers(lenient(stable(6170, "pg_stat_reset_replication_slot", resetSlotStats, types.Void, types.Text)).With(expr.Volatile)),
	}}
}

func slotRow(state slot.State, err error) ([]types.Value, error) {
	position := types.LSNValue(slots.Position(state))
	position.Null = !state.Reserves()
	return []types.Value{types.StringValue(state.Name), position}, err
}

func createPhysicalSlot(s *source, args []types.Value) ([]types.Value, error) {
	return slotRow(s.instance().Slots().CreatePhysical(args[0].Str, args[1].Bool(), args[2].Bool()))
}

func createLogicalSlot(s *source, args []types.Value) ([]types.Value, error) {
	wanted := slot.State{Name: args[0].Str, Plugin: args[1].Str, Temporary: args[2].Bool(), Progress: slot.Progress{TwoPhase: args[3].Bool()}}
	state, _, err := s.instance().Slots().CreateLogical(s.env.Context, wanted)
	return slotRow(state, err)
}

func copySlot(logical bool) rowBody {
	return func(s *source, args []types.Value) ([]types.Value, error) {
		c := slots.Copying{From: args[0].Str, To: args[1].Str, Logical: logical}
		if len(args) > 2 {
			c.Temporary = new(args[2].Bool())
		}
		if len(args) > 3 {
			c.Plugin = args[3].Str
		}
		return slotRow(s.instance().Slots().Copy(c))
	}
}

func advanceSlot(s *source, args []types.Value) ([]types.Value, error) {
	at, err := s.instance().Slots().Advance(s.env.Context, args[0].Str, args[1].LSN())
	return []types.Value{args[0], types.LSNValue(at)}, err
}

func dropSlot(s *source, args []types.Value) (types.Value, error) {
	return types.StringValue(""), s.instance().Slots().Drop(s.env.Context, args[0].Str, false)
}

func resetSlotStats(s *source, args []types.Value) (types.Value, error) {
	store, found := s.engine().Slots(), args[0].Null
	for _, info := range store.List() {
		if args[0].Null || info.Name == args[0].Str {
			store.ResetStats(info.Name)
			found = true
		}
	}
	if !found {
		return types.Value{}, pgerr.New(pgerr.InvalidParameterValue, `replication slot "%s" does not exist`, args[0].Str)
	}
	return text("")
}
