package ddl

import (
	"cmp"
	"slices"
	"strconv"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/storage"
)

func (c *command) createMaterializedView(stmt *pg_query.CreateTableAsStmt) (tag string, err error) {
	const name = "CREATE MATERIALIZED VIEW"
	if err := c.checkWritable(name); err != nil {
		return "", err
	}
	source, err := c.BindSource(stmt.Query)
	if err != nil {
		return "", err
	}
	if err := c.checkMaterializable(stmt.Into.Rel, source); err != nil {
		return "", err
	}
	view, err := c.newTable(stmt.Into, stmt.IfNotExists)
	if view == nil {
		return name, err
	}
	if err := c.chooseTablespace(view, stmt.Into.TableSpaceName, 0, false); err != nil {
		return "", err
	}
	if len(stmt.Into.ColNames) > len(source.Result) {
		return "", pgerr.New(pgerr.SyntaxError, "too many column names were specified")
	}
	view.Kind, view.Unpopulated = catalog.KindMaterialized, stmt.Into.SkipData
	if view.Columns, err = resultColumns(source, words(stmt.Into.ColNames), view.Kind); err != nil {
		return "", err
	}
	view.Query, view.Uses = query.Print(c.snapshot(), source), binder.Uses(c.Binder, source)
	if err := checkColumns(view); err != nil {
		return "", err
	}
	if view.OID, err = c.editor.NewOID(); err != nil {
		return "", err
	}
	if err := c.createStorage(view); err != nil {
		return "", err
	}
	if err := c.editor.Put(view); err != nil || view.Unpopulated {
		return name, err
	}
	var rows int64
	err = c.asOwner(view, func() (err error) { // It must not do what no refresh could.
		rows, err = c.fill(c.snapshot().Relation(view.OID), source)
		return err
	})
	return "SELECT " + strconv.FormatInt(rows, 10), err
}

func (c *command) checkMaterializable(name *pg_query.RangeVar, source *query.Statement) error {
	refusal := ""
	switch {
	case len(source.Writes) > 0:
		refusal = "must not use data-modifying statements in WITH"
	case slices.ContainsFunc(query.Relations(source), func(r *catalog.Relation) bool { return c.snapshot().IsTemporary(r) }):
		refusal = "must not use temporary tables or views"
	case len(source.Params) > 0:
		refusal = "may not be defined using bound parameters"
	case name.Relpersistence == unloggedRelation:
		refusal = "cannot be unlogged"
	default:
		return nil
	}
	return pgerr.New(pgerr.FeatureNotSupported, "materialized views %s", refusal)
}

// fill inserts the rows of a query into a relation that has its columns, and keeps up no index.
func (c *command) fill(relation *catalog.Relation, source *query.Statement) (rows int64, err error) {
	bare := *relation
	bare.Indexes = nil
	insert, err := binder.InsertFrom(c.Binder, &bare, source)
	if err != nil {
		return 0, err
	}
	return c.Run(insert)
}

// bindOwn binds SQL that the catalog keeps or that a statement has made, which may write one materialized view.
func (c *command) bindOwn(sql string, refreshed *catalog.Relation) (*query.Statement, error) {
	parsed, err := parser.Parse(sql)
	if err != nil {
		return nil, err
	}
	context := *c.Binder
	context.Refreshed, context.SearchPath, context.Stored = refreshed.OID, nil, true
	bound, err := binder.Bind(&context, parsed[0].Node)
	if err != nil {
		unplaced := *pgerr.From(err)
		unplaced.Position = 0
		return nil, &unplaced
	}
	return bound, nil
}

func (c *command) refresh(stmt *pg_query.RefreshMatViewStmt) error {
	mode := storage.AccessExclusive
	if stmt.Concurrent {
		mode = storage.Exclusive
	}
	view, err := c.owning().openRelation(stmt.Relation, mode)
	switch {
	case err != nil:
		return err
	case !view.Kind.HoldsRows():
		return pgerr.New(pgerr.WrongObjectType, `"%s" is not a table or materialized view`, view.Name)
	case view.Kind != catalog.KindMaterialized:
		return pgerr.New(pgerr.FeatureNotSupported, `"%s" is not a materialized view`, view.Name)
	case stmt.Concurrent && view.Unpopulated:
		return pgerr.New(pgerr.FeatureNotSupported, "CONCURRENTLY cannot be used when the materialized view is not populated")
	case stmt.Concurrent && stmt.SkipData:
		return pgerr.New(pgerr.SyntaxError, "CONCURRENTLY and WITH NO DATA options cannot be used together")
	}
	return c.asOwner(view, func() error {
		if stmt.Concurrent {
			return c.refreshConcurrently(view)
		}
		return c.replaceRows(view, stmt.SkipData)
	})
}

// replaceRows fills new storage before the catalog names it, so that the query's functions still read the old rows.
func (c *command) replaceRows(old *catalog.Relation, withNoData bool) error {
	view := old.Clone()
	view.Unpopulated = withNoData
	if err := cmp.Or(c.Tx.Overwrite(old.Storage), c.createStorage(view)); err != nil {
		return err
	}
	c.Activity.Truncated(old.OID)
	if !withNoData {
		if err := c.fillFromQuery(view, old); err != nil {
			return err
		}
	}
	if now := c.snapshot().Relation(old.OID); now == nil || now.Storage != old.Storage || now.Name != old.Name || !slices.Equal(now.Indexes, old.Indexes) {
		return pgerr.New(pgerr.ObjectInUse, `materialized view "%s" was changed by its own query`, old.Name)
	}
	c.Database.InheritReaders(view.Storage, old.Storage)
	if err := cmp.Or(c.dropStorage(old), c.editor.Put(view)); err != nil {
		return err
	}
	return c.rebuildIndexes(view.Indexes)
}

func (c *command) fillFromQuery(relation, view *catalog.Relation) error {
	source, err := c.bindOwn(view.Query, view)
	if err == nil {
		_, err = c.fill(relation, source)
	}
	return err
}
