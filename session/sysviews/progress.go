package sysviews

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
)

// workViews tell what has been done in each database, and how far long statements have come.
func workViews() []definition {
	return []definition{
		declare(12266, "pg_stat_database", listDatabaseActivity),
		declare(12316, "pg_stat_progress_create_index", listIndexBuilds),
		declare(12326, "pg_stat_progress_copy", listCopies),
	}
}

// pgStatDatabase has NULL for what is not counted by database, and no times of I/O, as when track_io_timing is off.
type pgStatDatabase struct {
	DatID               oid
	DatName             *name
	NumBackends         int32
	Commits             int64        `sql:"xact_commit"`
	Rollbacks           int64        `sql:"xact_rollback"`
	BlocksRead          *int64       `sql:"blks_read"`
	BlocksHit           *int64       `sql:"blks_hit"`
	Returned            int64        `sql:"tup_returned"`
	Fetched             int64        `sql:"tup_fetched"`
	Inserted            int64        `sql:"tup_inserted"`
	Updated             int64        `sql:"tup_updated"`
	Deleted             int64        `sql:"tup_deleted"`
	Conflicts           int64        // with recovery, on a standby
	TempFiles           *int64       `sql:"temp_files"`
	TempBytes           *int64       `sql:"temp_bytes"`
	Deadlocks           int64        `sql:"deadlocks"`
	ChecksumFailures    *int64       `sql:"checksum_failures"`
	LastChecksumFailure *timestamptz `sql:"checksum_last_failure"`
	ReadTime            float64      `sql:"blk_read_time"`
	WriteTime           float64      `sql:"blk_write_time"`
	SessionTime         float64      `sql:"session_time"`
	ActiveTime          float64      `sql:"active_time"`
	IdleInTransaction   float64      `sql:"idle_in_transaction_time"`
	Sessions            int64
	Abandoned           *int64       `sql:"sessions_abandoned"`
	Fatal               int64        `sql:"sessions_fatal"`
	Killed              int64        `sql:"sessions_killed"`
	Reset               *timestamptz `sql:"stats_reset"`
}

func listDatabaseActivity(s *source, add func(pgStatDatabase)) {
	for d := range catalog.All[*catalog.Database](s.databases()) {
		counts := s.instance().ActivityOf(d.OID)
		if counts == nil {
			add(pgStatDatabase{DatID: d.OID, DatName: new(name(d.Name))})
			continue
		}
		t, reset, sessions := counts.Totals(d.OID, s.env.Session.Backend().Processes())
		add(pgStatDatabase{
			DatID: d.OID, DatName: new(name(d.Name)), NumBackends: int32(sessions), Reset: moment(reset),
			Commits: t[activity.Commits], Rollbacks: t[activity.Rollbacks], Deadlocks: t[activity.Deadlocks],
			Conflicts: t[activity.LockConflicts] + t[activity.SnapshotConflicts] + t[activity.DeadlockConflicts],
			Returned:  t[activity.RowsReturned], Fetched: t[activity.RowsFetched],
			Inserted: t[activity.RowsInserted], Updated: t[activity.RowsUpdated], Deleted: t[activity.RowsDeleted],
			SessionTime: t.Milliseconds(activity.SessionTime), ActiveTime: t.Milliseconds(activity.ActiveTime),
			IdleInTransaction: t.Milliseconds(activity.IdleInTransactionTime),
			Sessions:          t[activity.Sessions], Fatal: t[activity.SessionsFatal], Killed: t[activity.SessionsKilled],
		})
	}
}

// taskHolder is the columns of a progress view that anybody may see.
type taskHolder struct {
	PID     int32
	DatID   oid
	DatName *name
}

// eachTask gives a nil task where the user may not see it.
func (s *source) eachTask(kind activity.TaskKind, visit func(taskHolder, *activity.Task)) {
	for _, p := range s.env.Session.Backend().Processes().All() {
		task, holder := p.Task(), taskHolder{PID: p.PID, DatID: p.Database}
		if d := s.databases().Database(p.Database); d != nil {
			holder.DatName = new(name(d.Name))
		}
		switch {
		case task.Kind != kind || kind == activity.Indexing && task.Table == 0: // It has yet to lock its table.
		case s.env.Session.Authority().SeesActivityOf(p.Role):
			visit(holder, &task)
		default:
			visit(holder, nil)
		}
	}
}

type pgStatProgressCopy struct {
	taskHolder
	RelID         *oid
	Command, Type *string
	Bytes         *int64 `sql:"bytes_processed"`
	BytesTotal    *int64 `sql:"bytes_total"`
	Rows          *int64 `sql:"tuples_processed"`
	Excluded      *int64 `sql:"tuples_excluded"`
}

func listCopies(s *source, add func(pgStatProgressCopy)) {
	s.eachTask(activity.Copying, func(holder taskHolder, t *activity.Task) {
		if t == nil {
			add(pgStatProgressCopy{taskHolder: holder})
		} else {
			add(pgStatProgressCopy{holder, &t.Table, &t.Command, &t.Medium, &t.Bytes.Done, &t.Bytes.Total, &t.Rows.Done, &t.RowsExcluded})
		}
	})
}

// pgStatProgressCreateIndex counts neither lockers nor partitions.
type pgStatProgressCreateIndex struct {
	taskHolder
	RelID           *oid
	Index           *oid `sql:"index_relid"`
	Command, Phase  *string
	LockersTotal    *int64 `sql:"lockers_total"`
	LockersDone     *int64 `sql:"lockers_done"`
	Locker          *int64 `sql:"current_locker_pid"`
	BlocksTotal     *int64 `sql:"blocks_total"`
	BlocksDone      *int64 `sql:"blocks_done"`
	RowsTotal       *int64 `sql:"tuples_total"`
	RowsDone        *int64 `sql:"tuples_done"`
	PartitionsTotal *int64 `sql:"partitions_total"`
	PartitionsDone  *int64 `sql:"partitions_done"`
}

func listIndexBuilds(s *source, add func(pgStatProgressCreateIndex)) {
	s.eachTask(activity.Indexing, func(holder taskHolder, t *activity.Task) {
		row := pgStatProgressCreateIndex{taskHolder: holder}
		if t != nil {
			row.RelID, row.Index, row.Command, row.Phase = &t.Table, &t.Index, &t.Command, new(string(t.Phase))
			row.BlocksTotal, row.BlocksDone, row.RowsTotal, row.RowsDone = &t.Blocks.Total, &t.Blocks.Done, &t.Rows.Total, &t.Rows.Done
		}
		add(row)
	})
}
