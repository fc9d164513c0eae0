package session

import (
	"context"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/slots"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/slot"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// Decoding is logical decoding, which the layer above does for sessions.
type Decoding interface {
	CheckPlugin(name string) error
	// AdvanceSlot confirms a slot up to a position that can be read, with no output.
	AdvanceSlot(ctx context.Context, s *Session, held *slot.Slot, to wal.LSN) error
	// ReadSlot is pg_logical_slot_get_changes and its family.
	ReadSlot(ctx context.Context, s *Session, r slots.Reading, out *slots.Changes) error
}

// slotDecoding is a session's slots.Decoding.
type slotDecoding struct{ s *Session }

func (d slotDecoding) CheckPlugin(name string) error {
	if d.s.instance.config.Decoding == nil {
		return errNoDecoding()
	}
	return d.s.instance.config.Decoding.CheckPlugin(name)
}

func (d slotDecoding) Advance(ctx context.Context, held *slot.Slot, to wal.LSN) error {
	if err := d.CheckPlugin(held.State().Plugin); err != nil {
		return err
	}
	return d.s.instance.config.Decoding.AdvanceSlot(ctx, d.s, held, to)
}

func (d slotDecoding) Read(ctx context.Context, r slots.Reading, out *slots.Changes) error {
	s := d.s
	if s.instance.config.Decoding == nil {
		return errNoDecoding()
	}
	defer func() {
		if out.Spilled() {
			s.replication.results = append(s.replication.results, out)
		}
	}()
	return s.instance.config.Decoding.ReadSlot(ctx, s, r, out)
}

func errNoDecoding() error { return pgerr.Unsupported("logical decoding in this instance") }

// closeSlotResults removes the files of the results that were not read to their end.
func (s *Session) closeSlotResults() {
	for _, result := range s.replication.results {
		if err := result.Close(); err != nil {
			s.instance.config.Logger.Warn("could not remove a temporary file", "error", err)
		}
	}
	s.replication.results = nil
}

func retention(v *settings.Values) storage.Retention {
	r := &v.Replication
	return storage.Retention{KeepSize: r.WalKeepSize, Archive: v.Archive.Mode != "off", Slots: slot.Limits{Slots: r.MaxReplicationSlots, Bytes: r.MaxSlotWalKeepSize}}
}

// Slots returns the session as a user of replication slots.
func (s *Session) Slots() slots.User {
	s.replication.usedSlots = true
	return slots.User{
		Engine: s.instance.engine, Tx: s.tx.storage, By: s.Authority(), Settings: &s.settings.Replication,
		Holder: slot.Holder{PID: s.identity.PID, Terminate: s.user.stop}, Decoding: slotDecoding{s},
	}
}

func (b backend) Slots() slots.User { return b.s.Slots() }

// dropTemporarySlots follows an error, as in PostgreSQL, and the end of the session.
func (s *Session) dropTemporarySlots() {
	if s.replication.usedSlots {
		s.replication.usedSlots = false
		s.instance.engine.Slots().DropTemporary(s.identity.PID)
	}
}

// SnapshotAction is what becomes of the snapshot of a new logical slot.
type SnapshotAction string

// The actions, as CREATE_REPLICATION_SLOT names them.
const (
	ExportSnapshot  SnapshotAction = "export"
	UseSnapshot     SnapshotAction = "use"
	DiscardSnapshot SnapshotAction = "nothing"
)

// CreateLogicalSlot is CREATE_REPLICATION_SLOT. An exported snapshot lasts until the next command.
func (s *Session) CreateLogicalSlot(ctx context.Context, wanted slot.State, action SnapshotAction) (_ slot.State, exported string, err error) {
	if err := s.Slots().CheckLogical(); err != nil {
		return slot.State{}, "", err
	}
	if must := s.unmetCondition(action); must != "" {
		return slot.State{}, "", pgerr.New(pgerr.InternalError, "CREATE_REPLICATION_SLOT ... (SNAPSHOT '%s') must %s", action, must)
	}
	state, snapshot, err := s.Slots().CreateLogical(ctx, wanted)
	switch {
	case err != nil:
	case action == UseSnapshot:
		s.tx.first, s.tx.queried = snapshot, true
	case action == ExportSnapshot:
		exported = s.instance.exports.add(s.identity.PID, 1, export{s.tx.storage.Export(snapshot), s.database, false, true})
		s.replication.exported = append(s.replication.exported, exported)
	}
	return state, exported, err
}

func (s *Session) unmetCondition(action SnapshotAction) string {
	switch {
	case action == ExportSnapshot && s.tx.phase == inBlock:
		return "not be called inside a transaction"
	case action != UseSnapshot:
		return ""
	case s.tx.phase != inBlock:
		return "be called inside a transaction"
	case s.isolation != settings.RepeatableRead:
		return "be called in REPEATABLE READ isolation mode transaction"
	case !s.readOnly:
		return "be called in a read-only transaction"
	case s.tx.queried:
		return "be called before any query"
	case len(s.tx.savepoints) > 0:
		return "not be called in a subtransaction"
	}
	return ""
}

// DropSlotSnapshot ends the export of CreateLogicalSlot, before a replication connection's next command.
func (s *Session) DropSlotSnapshot() {
	s.instance.exports.close(s.replication.exported)
	s.replication.exported = nil
}
