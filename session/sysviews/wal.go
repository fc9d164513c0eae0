package sysviews

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
	"github.com/pgcalf/pgcalf/types/numeric"
)

// walFuncs tell about the log. One step both writes and flushes it, so those two positions are the same.
func walFuncs() expr.Family {
	position := func(id oid, proname string, of func(*storage.Engine) uint64) *expr.Func {
		return stable(id, proname, func(s *source, _ []types.Value) (types.Value, error) {
			return types.LSNValue(of(s.env.Session.Database().Engine())), s.checkLogIsOwn("WAL control functions")
		}, types.LSN).With(expr.Volatile)
	}
	flushed := func(e *storage.Engine) uint64 { return e.LogStats().Flushed }
	return expr.Family{Funcs: []*expr.Func{
		position(2849, "pg_current_wal_lsn", flushed),
		position(2852, "pg_current_wal_insert_lsn", (*storage.Engine).LSN),
		position(3330, "pg_current_wal_flush_lsn", flushed),
		stable(2851, "pg_walfile_name", walFileName, types.Text, types.LSN).With(expr.Immutable),
		forSuperusers(stable(3775, "pg_stat_reset_shared", resetShared, types.Void, types.Text).With(expr.Volatile)),
	}}
}

// walFileName names the segment that holds the byte before a position.
func walFileName(s *source, args []types.Value) (types.Value, error) {
	if err := s.checkLogIsOwn("pg_walfile_name()"); err != nil {
		return types.Value{}, err
	}
	return text(wal.SegmentName(s.env.Session.Database().Engine().History().Timeline, args[0].LSN()-1))
}

func resetShared(s *source, args []types.Value) (types.Value, error) {
	switch target := args[0].Str; target {
	case "wal":
		s.env.Session.ResetLogStats()
		return text("")
	case "archiver":
		s.instance().ResetArchiverStats()
		return text("")
	case "bgwriter", "io", "recovery_prefetch":
		return types.Value{}, pgerr.Unsupported("pg_stat_%s", target)
	default:
		return types.Value{}, pgerr.New(pgerr.InvalidParameterValue, `unrecognized reset target: "%s"`, target).
			WithHint(`Target must be "archiver", "bgwriter", "io", "recovery_prefetch", or "wal".`)
	}
}

// pgStatWal has no page images to count, and no times, as when track_wal_io_timing is off.
type pgStatWal struct {
	Records     int64       `sql:"wal_records"`
	PageImages  int64       `sql:"wal_fpi"`
	Bytes       decimal     `sql:"wal_bytes"`
	BuffersFull int64       `sql:"wal_buffers_full"`
	Writes      int64       `sql:"wal_write"`
	Syncs       int64       `sql:"wal_sync"`
	WriteTime   float64     `sql:"wal_write_time"`
	SyncTime    float64     `sql:"wal_sync_time"`
	Reset       timestamptz `sql:"stats_reset"`
}

func listLogStats(s *source, add func(pgStatWal)) {
	counts, reset := s.env.Session.LogStats()
	add(pgStatWal{
		Records: counts.Records, Bytes: decimal(numeric.FromInt(counts.Bytes).Encode()), Writes: counts.Writes, Syncs: counts.Syncs,
		Reset: timestamptz(datetime.FromTime(reset)),
	})
}
