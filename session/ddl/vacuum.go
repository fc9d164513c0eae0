package ddl

import (
	"slices"
	"strings"
	"time"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/vacuum"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// maintenance is a VACUUM or ANALYZE statement being run.
type maintenance struct {
	*command
	*vacuumOptions
	job vacuum.Job
	// patience is how much longer FULL may wait for older snapshots to end.
	patience time.Duration
}

// maintained is a relation to vacuum or analyze.
type maintained struct {
	oid     types.OID
	name    string // "" unless the statement names it
	columns []string
}

func (c *command) vacuum(stmt *pg_query.VacuumStmt) (tag string, err error) {
	options, err := readVacuumOptions(stmt)
	if err != nil {
		return "", err
	}
	if options.vacuum && c.InBlock {
		return "", pgerr.New(pgerr.ActiveSQLTransaction, "VACUUM cannot run inside a transaction block")
	}
	targets, err := c.maintenanceTargets(stmt.Rels)
	if err != nil || options.onlyDatabaseStats {
		return options.tag, err
	}
	m := maintenance{c, options, c.newVacuumJob(options), time.Second}
	for i, target := range targets {
		if i > 0 && !c.InBlock { // One table is locked at a time.
			err = c.Commit()
		}
		if err == nil {
			err = m.maintain(target)
		}
		if err != nil {
			return "", err
		}
	}
	return options.tag, nil
}

func (c *command) maintenanceTargets(list []*pg_query.Node) (targets []maintained, err error) {
	for _, node := range list {
		named := node.GetVacuumRelation()
		if err := c.checkDatabase(named.Relation); err != nil {
			return nil, err
		}
		relation := c.finder(named.Relation)(c.snapshot())
		if relation == nil {
			return nil, c.undefinedRelation(named.Relation, "relation", written(named.Relation))
		}
		targets = append(targets, maintained{relation.OID, relation.Name, words(named.VaCols)})
		for _, member := range c.snapshot().Family(relation)[1:] {
			targets = append(targets, maintained{oid: member.OID, columns: words(named.VaCols)})
		}
	}
	if len(list) > 0 {
		return targets, nil
	}
	for relation := range catalog.All[*catalog.Relation](c.snapshot()) {
		if vacuum.Find(c.snapshot(), relation.OID) != nil {
			targets = append(targets, maintained{oid: relation.OID})
		}
	}
	return targets, nil
}

func (c *command) newVacuumJob(o *vacuumOptions) vacuum.Job {
	values, who := c.Settings, c.Env.Session.Identity()
	job := vacuum.Job{
		Database: c.Database, DatabaseOID: who.DatabaseOID, DatabaseName: who.Database, Activity: c.Activity.Database, Process: c.Env.Process,
		IndexCleanup: o.indexCleanup, EveryBlock: o.disablePageSkipping, Memory: values.MaintenanceWorkMem, Cost: values.VacuumCost,
		Workers: min(values.MaxParallelMaintenanceWorkers, values.MaxParallelWorkers), MinIndexSize: values.MinParallelIndexScanSize,
	}
	if o.parallel != nil {
		job.Workers = min(job.Workers, *o.parallel)
	}
	if o.verbose {
		job.Report = func(message string) { c.Inform(pgerr.New(pgerr.SuccessfulCompletion, "%s", message)) }
	}
	return job
}

func (m *maintenance) maintain(target maintained) error {
	if listed := m.snapshot().Relation(target.oid); listed != nil && !m.maintains(listed, m.tag) {
		return nil
	}
	relation, err := m.lock(target)
	if relation == nil || m.snapshot().IsOthersTemporary(relation) {
		return err
	}
	if !relation.Kind.HoldsRows() {
		m.Warn(pgerr.New(pgerr.Warning, `skipping "%s" --- cannot %s non-tables or special system tables`, relation.Name, strings.ToLower(m.tag)))
		return nil
	}
	columns, err := analyzedColumns(relation, target.columns)
	table := vacuum.Find(m.snapshot(), relation.OID)
	if err != nil || table == nil {
		return err
	}
	if m.vacuumOptions.vacuum {
		err = m.vacuumTable(table, m.full && m.processMain && !relation.Computed)
	}
	if !m.analyze || err != nil {
		return err
	}
	if relation.Computed {
		columns = nil
	}
	return m.job.Analyze(m.Env.Context, m.snapshot(), m.Stats, vacuum.Find(m.snapshot(), table.OID), columns)
}

// lock returns a relation once it is locked, or nil if it must be skipped.
func (m *maintenance) lock(target maintained) (*catalog.Relation, error) {
	skip := func(code pgerr.Code, reason string) (*catalog.Relation, error) {
		if target.name != "" {
			m.Warn(pgerr.New(code, `skipping %s of "%s" --- %s`, strings.ToLower(m.tag), target.name, reason))
		}
		return nil, m.Env.Interrupted()
	}
	tag, mode := catalog.RelationLock(target.oid), storage.ShareUpdateExclusive
	if m.full {
		mode = storage.AccessExclusive
	}
	if m.skipLocked && !m.Tx.TryLock(tag, mode) {
		return skip(pgerr.LockNotAvailable, "lock not available")
	}
	if err := m.Tx.Lock(m.Env.Context, tag, mode); err != nil {
		return nil, err
	}
	if relation := m.snapshot().Relation(target.oid); relation != nil {
		return relation, nil
	}
	return skip(pgerr.UndefinedTable, "relation no longer exists")
}

func analyzedColumns(table *catalog.Relation, names []string) (columns []int, err error) {
	for _, name := range names {
		column := table.FindColumn(name)
		if column < 0 {
			return nil, undefinedColumn(table, name)
		}
		if slices.Contains(columns, column) {
			return nil, pgerr.New(pgerr.DuplicateColumn, `column "%s" of relation "%s" appears more than once`, name, table.Name)
		}
		columns = append(columns, column)
	}
	return columns, nil
}

func (m *maintenance) vacuumTable(table *catalog.Relation, full bool) (err error) {
	if full {
		if rewritten, err := m.vacuumFull(table); rewritten || err != nil {
			return err
		}
	}
	if m.processMain {
		_, err = m.job.Vacuum(m.Env.Context, m.snapshot(), vacuum.Target{Table: table})
	}
	if m.processToast && table.Toast != 0 && err == nil {
		_, err = m.job.Vacuum(m.Env.Context, m.snapshot(), vacuum.Target{Table: table, Toast: true})
	}
	return err
}

// vacuumFull rewrites a table if every snapshot sees the same rows in it. The copy has no older
// versions, but in return every snapshot sees all of it.
func (m *maintenance) vacuumFull(table *catalog.Relation) (rewritten bool, err error) {
	old, started := m.Database.Table(table.Storage), time.Now()
	settled, err := old.AwaitSettled(m.Env.Context, m.patience)
	if m.patience -= time.Since(started); err != nil {
		return false, err
	}
	if !settled {
		m.Warn(pgerr.New(pgerr.Warning, `vacuuming "%s" in place --- an older snapshot may still need its rows`, table.Name).
			WithHint("Run VACUUM FULL again when the transactions that are open now have ended."))
		return false, nil
	}
	name := vacuum.Target{Table: table}.Name(m.snapshot())
	dead, live, pages := old.DeadRows(), old.LiveRows(), vacuum.Pages(old.Bytes())
	if m.verbose {
		m.Inform(pgerr.New(pgerr.SuccessfulCompletion, `vacuuming "%s"`, name))
	}
	if err := m.rewriteForAll(table, table.Clone(), nil); err != nil {
		return false, err
	}
	if m.verbose {
		m.Inform(pgerr.New(pgerr.SuccessfulCompletion, `"%s": found %d removable, %d nonremovable row versions in %d pages`, name, dead, live, pages).
			WithDetail("0 dead row versions cannot be removed yet."))
	}
	return true, nil
}
