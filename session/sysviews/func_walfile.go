package sysviews

import (
	"strings"
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/storage/wire"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
	"github.com/pgcalf/pgcalf/types/numeric"
)

// walFileFuncs tell about the files of the log, and whose they are.
func walFileFuncs() expr.Family {
	type columns = []expr.ResultColumn
	list := expr.SetOf(3354, "pg_ls_waldir", nil, types.Record).With(expr.Volatile)
	list.Columns = columns{{Name: "name", Type: types.Text}, {Name: "size", Type: types.Int8}, {Name: "modification", Type: types.Timestamptz}}
	list.NewRows = func(*expr.Call) expr.RowSource { return &logFileRows{familyRows{columns: list.Columns}} }
	return expr.Family{Funcs: []*expr.Func{
		list,
		givingRow(2850, "pg_walfile_name_offset", walFileNameOffset,
			columns{{Name: "file_name", Type: types.Text}, {Name: "file_offset", Type: types.Int4}}, types.LSN).With(expr.Immutable).Named("lsn"),
		givingRow(6213, "pg_split_walfile_name", splitWalFileName,
			columns{{Name: "segment_number", Type: types.Numeric}, {Name: "timeline_id", Type: types.Int8}}, types.Text).Named("file_name"),
		givingRow(3441, "pg_control_system", controlSystem, columns{
			{Name: "pg_control_version", Type: types.Int4}, {Name: "catalog_version_no", Type: types.Int4},
			{Name: "system_identifier", Type: types.Int8}, {Name: "pg_control_last_modified", Type: types.Timestamptz},
		}).With(expr.Volatile),
	}}
}

func walFileNameOffset(s *source, args []types.Value) ([]types.Value, error) {
	file, err := walFileName(s, args)
	return []types.Value{file, types.IntValue(int64(args[0].LSN() % wal.SegmentSize))}, err
}

func splitWalFileName(_ *source, args []types.Value) ([]types.Value, error) {
	timeline, start, ok := wal.ParseSegmentName(strings.ToUpper(args[0].Str))
	if !ok {
		return nil, pgerr.New(pgerr.InvalidParameterValue, `invalid WAL file name "%s"`, args[0].Str)
	}
	return []types.Value{types.StringValue(numeric.FromInt(int64(start / wal.SegmentSize)).Encode()), types.IntValue(int64(timeline))}, nil
}

// controlSystem gives the format of pgcalf's files for both versions.
func controlSystem(s *source, _ []types.Value) ([]types.Value, error) {
	modified, err := s.engine().ManifestTime()
	return []types.Value{types.IntValue(wire.Version), types.IntValue(wire.Version), types.IntValue(int64(s.engine().SystemID())), fileTime(modified)}, err
}

func fileTime(t time.Time) types.Value {
	if t.IsZero() {
		return types.Null()
	}
	return types.IntValue(int64(datetime.FromTime(t.Truncate(time.Second))))
}

type logFileRows struct{ familyRows }

func (r *logFileRows) Start(env *expr.Env, _ []types.Value) error {
	if !env.Session.Authority().HasPrivilegesOf(catalog.MonitorRole) {
		return pgerr.New(pgerr.InsufficientPrivilege, "permission denied for function pg_ls_waldir")
	}
	files, err := env.Session.Database().Engine().LogFiles()
	r.rows = nil
	for _, file := range files {
		r.rows = append(r.rows, []types.Value{types.StringValue(file.Name), types.IntValue(file.Size), fileTime(file.Modified)})
	}
	return err
}
