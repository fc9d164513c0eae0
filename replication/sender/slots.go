package sender

import (
	"context"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/protocol"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/storage/slot"
)

// slotOptions are those of CREATE_REPLICATION_SLOT.
type slotOptions struct {
	reserve, twoPhase bool
	snapshot          session.SnapshotAction
}

func readSlotOptions(c *protocol.CreateSlot) (options slotOptions, err error) {
	options.snapshot = session.ExportSnapshot
	given := map[string]bool{}
	for _, o := range c.Options {
		switch o.Name {
		case "reserve_wal":
			options.reserve, err = o.Bool()
		case "two_phase":
			options.twoPhase, err = o.Bool()
		case "snapshot":
			options.snapshot, err = readSnapshotAction(o)
		default:
			return options, pgerr.New(pgerr.InternalError, "unrecognized option: %s", o.Name)
		}
		if given[o.Name] || c.Logical == (o.Name == "reserve_wal") {
			return options, pgerr.New(pgerr.SyntaxError, "conflicting or redundant options")
		}
		if given[o.Name] = true; err != nil {
			return options, err
		}
	}
	return options, nil
}

func readSnapshotAction(o protocol.Option) (session.SnapshotAction, error) {
	text, err := o.Text()
	action := session.SnapshotAction(text)
	if err == nil && action != session.ExportSnapshot && action != session.UseSnapshot && action != session.DiscardSnapshot {
		err = pgerr.New(pgerr.InvalidParameterValue, `unrecognized value for CREATE_REPLICATION_SLOT option "%s": "%s"`, o.Name, text)
	}
	return action, err
}

func (s *Sender) createSlot(ctx context.Context, c *protocol.CreateSlot) error {
	options, err := readSlotOptions(c)
	var state slot.State
	var snapshot string
	switch {
	case err != nil:
	case c.Logical:
		wanted := slot.State{Name: c.Name, Plugin: c.Plugin, Temporary: c.Temporary, Progress: slot.Progress{TwoPhase: options.twoPhase}}
		state, snapshot, err = s.session.CreateLogicalSlot(ctx, wanted, options.snapshot)
	default:
		state, err = s.session.Slots().CreatePhysical(c.Name, options.reserve, c.Temporary)
	}
	if err != nil {
		return err
	}
	s.conn.Result([]protocol.Column{textColumn("slot_name"), textColumn("consistent_point"), textColumn("snapshot_name"), textColumn("output_plugin")},
		[]*string{&state.Name, position(state.Confirmed), orNull(snapshot), orNull(state.Plugin)})
	return nil
}

func (s *Sender) readSlot(name string) error {
	row := make([]*string, 3)
	switch found, err := s.engine.Slots().Find(name); {
	case err != nil: // All is NULL.
	case found.Logical():
		return pgerr.New(pgerr.FeatureNotSupported, "cannot use READ_REPLICATION_SLOT with a logical replication slot")
	case found.Reserves():
		row[1], row[2] = position(found.Restart), number(uint64(s.engine.History().TimelineAt(found.Restart)))
		fallthrough
	default:
		row[0] = new("physical")
	}
	s.conn.Result([]protocol.Column{textColumn("slot_type"), textColumn("restart_lsn"), numberColumn("restart_tli")}, row)
	return nil
}
