package sysviews

import (
	"context"
	"errors"
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/waitevent"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// Recovery is what runs an instance's recovery, or once ran it.
type Recovery interface {
	Status() RecoveryStatus
	Pause(paused bool) error
	// Promote asks for the promotion, and waits for it until the context ends.
	Promote(context.Context) error
}

// The values of RecoveryStatus.Pause.
const (
	NotPaused      = "not paused"
	PauseRequested = "pause requested"
	Paused         = "paused"
)

// RecoveryStatus is how far recovery has come. What has not happened yet is zero.
type RecoveryStatus struct {
	Streamed, Replayed wal.LSN
	LastCommit         time.Time
	Pause              string
	Receiver           ReceiverStatus
}

// ReceiverStatus is pg_stat_wal_receiver, whose PID is 0 while there is no connection.
type ReceiverStatus struct {
	PID                     int32
	State                   string
	Start, Written, Flushed wal.LSN
	StartTimeline, Timeline wal.Timeline
	LastSent, LastReceived  time.Time
	SenderEnd               wal.LSN
	SenderEndTime           time.Time
	Slot, Host, ConnInfo    string
	Port                    int32
}

func (s *source) inRecovery() bool { return s.env.Session.Database().Engine().InRecovery() }

func (s *source) recoveryStatus() RecoveryStatus {
	if r := s.instance().Recovery(); r != nil {
		return r.Status()
	}
	return RecoveryStatus{}
}

// ErrNotInRecovery is the error of controlling a recovery that there is not.
func ErrNotInRecovery() error {
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "recovery is not in progress").
		WithHint("Recovery control functions can only be executed during recovery.")
}

// checkLogIsOwn refuses, during recovery, a function that is about the writing of the log.
func (s *source) checkLogIsOwn(subject string) error {
	if s.inRecovery() {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "recovery is in progress").WithHint("%s cannot be executed during recovery.", subject)
	}
	return nil
}

// recoveryFuncs tell about recovery and control it.
func recoveryFuncs() expr.Family {
	volatile := func(id oid, proname string, f func(*source, []types.Value) (types.Value, error), result *types.Type, args ...*types.Type) *expr.Func {
		return stable(id, proname, f, result, args...).With(expr.Volatile)
	}
	report := func(id oid, proname string, result *types.Type, of func(RecoveryStatus) (value types.Value, known bool)) *expr.Func {
		return volatile(id, proname, func(s *source, _ []types.Value) (types.Value, error) {
			if value, known := of(s.recoveryStatus()); known {
				return value, nil
			}
			return null()
		}, result)
	}
	control := func(id oid, proname string, result *types.Type, do func(Recovery) (types.Value, error)) *expr.Func {
		return volatile(id, proname, func(s *source, _ []types.Value) (types.Value, error) {
			if !s.inRecovery() {
				return types.Value{}, ErrNotInRecovery()
			}
			return do(s.instance().Recovery())
		}, result)
	}
	pause := func(paused bool) func(Recovery) (types.Value, error) {
		return func(r Recovery) (types.Value, error) { return types.Value{}, r.Pause(paused) }
	}
	return expr.Family{Funcs: []*expr.Func{
		volatile(3810, "pg_is_in_recovery", func(s *source, _ []types.Value) (types.Value, error) { return boolean(s.inRecovery()) }, types.Bool),
		report(3820, "pg_last_wal_receive_lsn", types.LSN, func(r RecoveryStatus) (types.Value, bool) { return types.LSNValue(r.Streamed), r.Streamed != 0 }),
		report(3821, "pg_last_wal_replay_lsn", types.LSN, func(r RecoveryStatus) (types.Value, bool) { return types.LSNValue(r.Replayed), r.Pause != "" }),
		report(3830, "pg_last_xact_replay_timestamp", types.Timestamptz, func(r RecoveryStatus) (types.Value, bool) {
			return types.IntValue(int64(datetime.FromTime(r.LastCommit))), !r.LastCommit.IsZero()
		}),
		control(3073, "pg_is_wal_replay_paused", types.Bool, func(r Recovery) (types.Value, error) { return boolean(r.Status().Pause != NotPaused) }),
		control(1137, "pg_get_wal_replay_pause_state", types.Text, func(r Recovery) (types.Value, error) { return text(r.Status().Pause) }),
		forSuperusers(control(3071, "pg_wal_replay_pause", types.Void, pause(true))),
		forSuperusers(control(3072, "pg_wal_replay_resume", types.Void, pause(false))),
		forSuperusers(volatile(3436, "pg_promote", promote, types.Bool, types.Bool, types.Int4)).
			Named("wait", "wait_seconds").WithDefaults(types.BoolValue(true), types.IntValue(60)),
	}}
}

func promote(s *source, args []types.Value) (types.Value, error) {
	wait, seconds := args[0].Bool(), args[1].Int
	switch {
	case !s.inRecovery():
		return types.Value{}, ErrNotInRecovery()
	case seconds <= 0:
		return types.Value{}, pgerr.New(pgerr.NumericValueOutOfRange, `"wait_seconds" must not be negative or zero`)
	case !wait:
		seconds = 0
	}
	ctx, cancel := context.WithTimeout(s.env.Context, time.Duration(seconds)*time.Second)
	defer cancel()
	defer s.env.Process.Waits().Begin(waitevent.Promote).End()
	if err := s.instance().Recovery().Promote(ctx); !errors.Is(err, context.DeadlineExceeded) {
		return types.BoolValue(true), err
	}
	if wait {
		unit := "seconds"
		if seconds == 1 {
			unit = "second"
		}
		s.env.Session.Backend().Warn(pgerr.New(pgerr.Warning, "server did not promote within %d %s", seconds, unit))
	}
	return boolean(!wait)
}

type pgStatWalReceiver struct {
	PID           int32
	Status        *string
	Start         *lsn         `sql:"receive_start_lsn"`
	StartTimeline *int32       `sql:"receive_start_tli"`
	Written       *lsn         `sql:"written_lsn"`
	Flushed       *lsn         `sql:"flushed_lsn"`
	Timeline      *int32       `sql:"received_tli"`
	LastSent      *timestamptz `sql:"last_msg_send_time"`
	LastReceived  *timestamptz `sql:"last_msg_receipt_time"`
	SenderEnd     *lsn         `sql:"latest_end_lsn"`
	SenderEndTime *timestamptz `sql:"latest_end_time"`
	Slot          *string      `sql:"slot_name"`
	Host          *string      `sql:"sender_host"`
	Port          *int32       `sql:"sender_port"`
	ConnInfo      *string
}

func listReceiver(s *source, add func(pgStatWalReceiver)) {
	switch r := s.recoveryStatus().Receiver; {
	case r.PID == 0:
	case !s.env.Session.Authority().HasPrivilegesOf(catalog.ReadAllStatsRole):
		add(pgStatWalReceiver{PID: r.PID})
	default:
		add(pgStatWalReceiver{
			PID: r.PID, Status: &r.State, Start: new(lsnOf(r.Start)), StartTimeline: new(int32(r.StartTimeline)),
			Written: knownLSN(r.Written), Flushed: knownLSN(r.Flushed), Timeline: new(int32(r.Timeline)),
			LastSent: moment(r.LastSent), LastReceived: moment(r.LastReceived), SenderEnd: knownLSN(r.SenderEnd), SenderEndTime: moment(r.SenderEndTime),
			Slot: nonZero(r.Slot), Host: nonZero(r.Host), Port: nonZero(r.Port), ConnInfo: nonZero(r.ConnInfo),
		})
	}
}

// pgStatDatabaseConflicts has three kinds that never arise: no temporary file is in a tablespace, no
// reader keeps a block from changing, and decoding needs no old catalog.
type pgStatDatabaseConflicts struct {
	DatID       oid
	DatName     name
	Tablespace  int64 `sql:"confl_tablespace"`
	Lock        int64 `sql:"confl_lock"`
	Snapshot    int64 `sql:"confl_snapshot"`
	BufferPin   int64 `sql:"confl_bufferpin"`
	Deadlock    int64 `sql:"confl_deadlock"`
	LogicalSlot int64 `sql:"confl_active_logicalslot"`
}

func listConflicts(s *source, add func(pgStatDatabaseConflicts)) {
	for d := range catalog.All[*catalog.Database](s.databases()) {
		var t activity.Totals
		if counts := s.instance().ActivityOf(d.OID); counts != nil {
			t, _, _ = counts.Totals(d.OID, s.env.Session.Backend().Processes())
		}
		add(pgStatDatabaseConflicts{
			DatID: d.OID, DatName: name(d.Name), Lock: t[activity.LockConflicts], Snapshot: t[activity.SnapshotConflicts], Deadlock: t[activity.DeadlockConflicts],
		})
	}
}
