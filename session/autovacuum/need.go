package autovacuum

import (
	"context"
	"math"
	"sync"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/planner/stats"
	"github.com/pgcalf/pgcalf/session/vacuum"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Database is one database, as autovacuum looks after it.
type Database struct {
	Launcher *Launcher
	OID      types.OID
	Storage  *storage.Database
	Catalog  *catalog.Catalog
	Stats    *stats.Cache
	Activity *activity.Database
	// Enter runs work unless the database has been dropped, and ends its context when a statement
	// needs the database to itself.
	Enter func(ctx context.Context, work func(ctx context.Context, name string))

	// kept has, by storage id, the dead rows that a vacuum could not yet remove, if they are many.
	kept sync.Map
}

// Review queues a table if it is past a threshold. Other objects are ignored.
func (d *Database) Review(oid types.OID) { d.review(oid, nil) }

func (d *Database) review(oid types.OID, uncommitted activity.Uncommitted) {
	if !d.Launcher.settings().Autovacuum.Enabled || d.Storage.Engine().InRecovery() {
		return
	}
	objects := d.Catalog.Snapshot()
	if table := vacuum.Find(objects, oid); table != nil && !objects.IsTemporary(table) && d.assess(table, uncommitted) != (need{}) {
		d.Launcher.queue(task{d, oid})
	}
}

// ReviewCatalog reviews the table that stores the catalog.
func (d *Database) ReviewCatalog() { d.Review(vacuum.CatalogOID) }

// ReviewAll reviews the tables of a database that has just been opened, when only dead rows count.
func (d *Database) ReviewAll() {
	if !d.Storage.HasDeadRows() {
		return
	}
	hasDead := func(id uint64) bool {
		table := d.Storage.Table(id)
		return table != nil && table.DeadRows() > 0
	}
	d.ReviewCatalog()
	for relation := range catalog.All[*catalog.Relation](d.Catalog.Snapshot()) {
		if relation.Kind.HoldsRows() && !relation.Computed && (hasDead(relation.Storage) || hasDead(relation.Toast)) {
			d.Review(relation.OID)
		}
	}
}

// need is what a table is due for.
type need struct{ vacuum, vacuumToast, analyze bool }

// assess compares a table's counts with its thresholds, which grow with the rows that it had when
// it was last vacuumed or analyzed.
func (d *Database) assess(table *catalog.Relation, uncommitted activity.Uncommitted) (n need) {
	defaults := &d.Launcher.settings().Autovacuum
	if main := (vacuum.Target{Table: table}); main.Enabled("autovacuum_enabled") {
		upkeep := d.Activity.Upkeep(table.OID)
		live, dead := uncommitted.Rows(d.Storage, table.Storage)
		rows := max(live-upkeep.Growth, 0)
		n.vacuum = d.tooManyDead(main, dead, rows) && main.Frees(nil) ||
			passes(upkeep.InsertedSinceVacuum, rows, main, insertParameters, defaults.Insert)
		n.analyze = passes(upkeep.ChangedSinceAnalyze, rows, main, analyzeParameters, defaults.Analyze)
	}
	if chunks := (vacuum.Target{Table: table, Toast: true}); table.Toast != 0 && chunks.Enabled("autovacuum_enabled") {
		live, dead := uncommitted.Rows(d.Storage, table.Toast)
		n.vacuumToast = d.tooManyDead(chunks, dead, live)
	}
	return n
}

func (d *Database) tooManyDead(target vacuum.Target, dead, rows int64) bool {
	if dead == 0 {
		return false
	}
	if kept, ok := d.kept.Load(target.Storage()); ok {
		dead -= kept.(int64)
	}
	return passes(dead, rows, target, vacuumParameters, d.Launcher.settings().Autovacuum.Vacuum)
}

// thresholdParameters names the storage parameters that override a threshold.
type thresholdParameters struct{ base, scaleFactor string }

var (
	vacuumParameters  = thresholdParameters{"autovacuum_vacuum_threshold", "autovacuum_vacuum_scale_factor"}
	insertParameters  = thresholdParameters{"autovacuum_vacuum_insert_threshold", "autovacuum_vacuum_insert_scale_factor"}
	analyzeParameters = thresholdParameters{"autovacuum_analyze_threshold", "autovacuum_analyze_scale_factor"}
)

func passes(count, rows int64, target vacuum.Target, names thresholdParameters, threshold settings.Threshold) bool {
	overrideInteger(target, names.base, &threshold.Base)
	override(target, names.scaleFactor, &threshold.ScaleFactor)
	return threshold.Base >= 0 && float64(count) > float64(threshold.Base)+threshold.ScaleFactor*float64(rows)
}

// override replaces a value by the target's parameter, and reports whether it has one.
func override(target vacuum.Target, name string, value *float64) bool {
	option, given := target.Parameter(name)
	if given {
		*value, _ = option.Number()
	}
	return given
}

func overrideInteger(target vacuum.Target, name string, value *int) bool {
	x := float64(*value)
	given := override(target, name, &x)
	*value = int(math.RoundToEven(x))
	return given
}
