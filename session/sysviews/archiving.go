package sysviews

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/archive"
	"github.com/pgcalf/pgcalf/types"
)

// archivingFuncs mark the log for the archive, and for recovery from it.
func archivingFuncs() expr.Family {
	switchLog := func(s *source, _ []types.Value) (types.Value, error) {
		end, err := s.env.Session.Database().Engine().SwitchLog()
		return types.LSNValue(end), err
	}
	return expr.Family{Funcs: []*expr.Func{
		forSuperusers(stable(2848, "pg_switch_wal", switchLog, types.LSN).With(expr.Volatile)),
		forSuperusers(stable(3098, "pg_create_restore_point", createRestorePoint, types.LSN, types.Text).With(expr.Volatile)),
	}}
}

func createRestorePoint(s *source, args []types.Value) (types.Value, error) {
	if len(args[0].Str) > catalog.MaxNameLength {
		return types.Value{}, pgerr.New(pgerr.InvalidParameterValue, "value too long for restore point (maximum %d characters)", catalog.MaxNameLength)
	}
	end, err := s.env.Session.Database().Engine().LogRestorePoint(args[0].Str)
	return types.LSNValue(end), err
}

func backupViews() []definition {
	return []definition{
		declare(12285, "pg_stat_archiver", listArchiver),
		declare(12321, "pg_stat_progress_basebackup", listBaseBackups),
	}
}

type pgStatArchiver struct {
	Archived     int64        `sql:"archived_count"`
	LastArchived *string      `sql:"last_archived_wal"`
	ArchivedAt   *timestamptz `sql:"last_archived_time"`
	Failed       int64        `sql:"failed_count"`
	LastFailed   *string      `sql:"last_failed_wal"`
	FailedAt     *timestamptz `sql:"last_failed_time"`
	Reset        *timestamptz `sql:"stats_reset"`
}

func listArchiver(s *source, add func(pgStatArchiver)) {
	last := func(t archive.Tally) *string {
		if t.Count == 0 {
			return nil
		}
		return &t.Last
	}
	stats, reset := s.instance().ArchiverStats()
	done, failed := stats.Archived, stats.Failed
	add(pgStatArchiver{done.Count, last(done), moment(done.At), failed.Count, last(failed), moment(failed.At), moment(reset)})
}

type pgStatProgressBaseBackup struct {
	PID                 int32
	Phase               *string
	Total               *int64 `sql:"backup_total"`
	Streamed            *int64 `sql:"backup_streamed"`
	Tablespaces         *int64 `sql:"tablespaces_total"`
	TablespacesStreamed *int64 `sql:"tablespaces_streamed"`
}

func listBaseBackups(s *source, add func(pgStatProgressBaseBackup)) {
	s.eachTask(activity.BackingUp, func(holder taskHolder, t *activity.Task) {
		row := pgStatProgressBaseBackup{PID: holder.PID}
		if t != nil {
			row.Phase, row.Streamed, row.Tablespaces, row.TablespacesStreamed = new(string(t.Phase)), &t.Bytes.Done, &t.Tablespaces.Total, &t.Tablespaces.Done
		}
		if t != nil && t.Bytes.Total > 0 {
			row.Total = &t.Bytes.Total
		}
		add(row)
	})
}
