package sysviews

import (
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// activityViews tell how tables and indexes are used and maintained.
func activityViews() []definition {
	all := func(*catalog.Relation) bool { return true }
	system := func(r *catalog.Relation) bool { return r.Schema == catalog.SystemSchemaOID }
	user := func(r *catalog.Relation) bool { return !system(r) }
	return []definition{
		declare(12142, "pg_stat_all_tables", listTableActivity(all)),
		declare(12152, "pg_stat_sys_tables", listTableActivity(system)),
		declare(12161, "pg_stat_user_tables", listTableActivity(user)),
		declare(12183, "pg_stat_all_indexes", listIndexActivity(all)),
		declare(12188, "pg_stat_sys_indexes", listIndexActivity(system)),
		declare(12192, "pg_stat_user_indexes", listIndexActivity(user)),
		declare(12306, "pg_stat_progress_vacuum", listVacuums),
	}
}

// activityFuncs reset the counts. There is nothing to flush or to refresh: a view reads them as they are.
func activityFuncs() expr.Family {
	action := func(id oid, proname string, do func(*source, []types.Value), args ...*types.Type) *expr.Func {
		return stable(id, proname, func(s *source, args []types.Value) (types.Value, error) {
			do(s, args)
			return types.Value{}, nil
		}, types.Void, args...).With(expr.Volatile)
	}
	nothing := func(*source, []types.Value) {}
	resetAll := func(s *source, _ []types.Value) {
		session := s.env.Session
		session.Activity().ResetAll(session.Identity().DatabaseOID, session.Backend().Processes())
	}
	return expr.Family{Funcs: []*expr.Func{
		forSuperusers(lenient(action(2274, "pg_stat_reset", resetAll))),
		forSuperusers(action(3776, "pg_stat_reset_single_table_counters", func(s *source, args []types.Value) { s.env.Session.Activity().Reset(oidOf(args[0])) }, types.Oid)),
		lenient(action(2137, "pg_stat_force_next_flush", nothing)),
		lenient(action(2230, "pg_stat_clear_snapshot", nothing)),
	}}
}

type pgStatTables struct {
	RelID               oid
	SchemaName, RelName name
	SeqScans            int64        `sql:"seq_scan"`
	LastSeqScan         *timestamptz `sql:"last_seq_scan"`
	SeqRead             int64        `sql:"seq_tup_read"`
	IndexScans          *int64       `sql:"idx_scan"`
	LastIndexScan       *timestamptz `sql:"last_idx_scan"`
	IndexFetched        *int64       `sql:"idx_tup_fetch"`
	Inserted            int64        `sql:"n_tup_ins"`
	Updated             int64        `sql:"n_tup_upd"`
	Deleted             int64        `sql:"n_tup_del"`
	InPlace             int64        `sql:"n_tup_hot_upd"`
	MovedAway           int64        `sql:"n_tup_newpage_upd"`
	Live                int64        `sql:"n_live_tup"`
	Dead                int64        `sql:"n_dead_tup"`
	ChangedSinceAnalyze int64        `sql:"n_mod_since_analyze"`
	InsertedSinceVacuum int64        `sql:"n_ins_since_vacuum"`
	LastVacuum          *timestamptz `sql:"last_vacuum"`
	LastAutovacuum      *timestamptz `sql:"last_autovacuum"`
	LastAnalyze         *timestamptz `sql:"last_analyze"`
	LastAutoanalyze     *timestamptz `sql:"last_autoanalyze"`
	Vacuums             int64        `sql:"vacuum_count"`
	Autovacuums         int64        `sql:"autovacuum_count"`
	Analyzes            int64        `sql:"analyze_count"`
	Autoanalyzes        int64        `sql:"autoanalyze_count"`
}

func listTableActivity(wanted func(*catalog.Relation) bool) func(*source, func(pgStatTables)) {
	return func(s *source, add func(pgStatTables)) {
		uncommitted := s.env.Session.Activity().Uncommitted()
		for r := range s.relations("relid", "relname") {
			if r.Kind.HoldsRows() && !r.IsView() && wanted(r) {
				row := s.tableActivity(r)
				row.Live, row.Dead = uncommitted.Rows(s.env.Session.Database(), storageOf(r))
				add(row)
			}
		}
	}
}

func (s *source) tableActivity(table *catalog.Relation) pgStatTables {
	counts := s.env.Session.Activity()
	scans, u := counts.Scans(table.OID), counts.Upkeep(table.OID)
	row := pgStatTables{
		RelID: table.OID, SchemaName: s.schemaName(table), RelName: name(table.Name),
		SeqScans: scans.Started, LastSeqScan: lastScan(scans), SeqRead: scans.Read,
		Inserted: u.Inserted, Updated: u.Updated(), Deleted: u.Deleted, InPlace: u.InPlace, MovedAway: u.MovedAway,
		ChangedSinceAnalyze: u.ChangedSinceAnalyze, InsertedSinceVacuum: u.InsertedSinceVacuum,
		LastVacuum: lastRun(u.Vacuums), LastAutovacuum: lastRun(u.AutomaticVacuums),
		LastAnalyze: lastRun(u.Analyzes), LastAutoanalyze: lastRun(u.AutomaticAnalyzes),
		Vacuums: u.Vacuums.Count, Autovacuums: u.AutomaticVacuums.Count, Analyzes: u.Analyzes.Count, Autoanalyzes: u.AutomaticAnalyzes.Count,
	}
	if len(table.Indexes) > 0 {
		var searches activity.Scans
		for _, index := range table.Indexes {
			searches.Add(counts.Scans(index))
		}
		row.IndexScans, row.LastIndexScan, row.IndexFetched = &searches.Started, lastScan(searches), &searches.Fetched
	}
	return row
}

func lastScan(scans activity.Scans) *timestamptz {
	return lastRun(activity.Runs{Count: scans.Started, Last: time.UnixMicro(scans.Last)})
}

func lastRun(runs activity.Runs) *timestamptz {
	if runs.Count == 0 {
		return nil
	}
	return new(timestamptz(datetime.FromTime(runs.Last)))
}

type pgStatIndexes struct {
	RelID, IndexRelID                 oid
	SchemaName, RelName, IndexRelName name
	Scans                             int64        `sql:"idx_scan"`
	LastScan                          *timestamptz `sql:"last_idx_scan"`
	Read                              int64        `sql:"idx_tup_read"`
	Fetched                           int64        `sql:"idx_tup_fetch"`
}

func listIndexActivity(wanted func(*catalog.Relation) bool) func(*source, func(pgStatIndexes)) {
	return func(s *source, add func(pgStatIndexes)) {
		for r := range s.indexes("indexrelid", "relid") {
			if table, scans := s.Relation(r.Index.Table), s.env.Session.Activity().Scans(r.OID); wanted(table) {
				add(pgStatIndexes{
					table.OID, r.OID, s.schemaName(r), name(table.Name), name(r.Name), scans.Started, lastScan(scans), scans.Read, scans.Fetched,
				})
			}
		}
	}
}

type pgStatProgressVacuum struct {
	PID           int32
	DatID         oid
	DatName       *name
	RelID         oid
	Phase         string
	Pages         int64 `sql:"heap_blks_total"`
	PagesScanned  int64 `sql:"heap_blks_scanned"`
	PagesVacuumed int64 `sql:"heap_blks_vacuumed"`
	IndexPasses   int64 `sql:"index_vacuum_count"`
	MaxDeadRows   int64 `sql:"max_dead_tuples"`
	DeadRows      int64 `sql:"num_dead_tuples"`
}

func listVacuums(s *source, add func(pgStatProgressVacuum)) {
	for _, p := range s.env.Session.Activity().Vacuums.List() {
		var datname *name
		if d := s.databases().Database(p.Database); d != nil {
			datname = new(name(d.Name))
		}
		add(pgStatProgressVacuum{
			p.PID, p.Database, datname, p.Table, string(p.Phase), p.Pages, p.PagesScanned, p.PagesVacuumed, p.IndexPasses, p.MaxDeadRows, p.DeadRows,
		})
	}
}
