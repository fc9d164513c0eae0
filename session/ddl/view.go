package ddl

import (
	"cmp"
	"iter"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

func (c *command) createView(stmt *pg_query.ViewStmt) error {
	if stmt.View.Relpersistence == unloggedRelation {
		return pgerr.New(pgerr.SyntaxError, "views cannot be unlogged because they do not have storage")
	}
	if IsSelectInto(stmt.Query) {
		return pgerr.New(pgerr.FeatureNotSupported, "views must not contain SELECT INTO")
	}
	source, err := c.bindView(stmt.Query)
	if err != nil {
		return err
	}
	if len(source.Writes) > 0 {
		return pgerr.New(pgerr.FeatureNotSupported, "views must not contain data-modifying statements in WITH")
	}
	if len(stmt.Aliases) > len(source.Result) {
		return pgerr.New(pgerr.SyntaxError, "CREATE VIEW specifies more column names than columns")
	}
	view, existing, err := c.newRelation(c.viewName(stmt.View, query.Relations(source)), catalog.KindView)
	if err != nil {
		return err
	}
	if view.Columns, err = resultColumns(source, words(stmt.Aliases), view.Kind); err != nil {
		return err
	}
	if view.Options, err = viewOptions(stmt); err != nil {
		return err
	}
	if err := cmp.Or(checkCheckOption(view, source), checkColumns(view)); err != nil {
		return err
	}
	switch {
	case existing == nil:
		view.OID, err = c.editor.NewOID()
	case stmt.Replace:
		if existing, err = c.owning().lockOID(existing.OID, storage.AccessExclusive); err == nil {
			view.OID, err = existing.OID, checkReplacement(c.snapshot(), existing, view)
			keepDefaults(existing, view)
			view.Owner = existing.Owner
		}
	default:
		err = duplicateRelation(view.Name)
	}
	if err != nil {
		return err
	}
	view.Query, view.Uses = query.Print(c.snapshot(), source), binder.Uses(c.Binder, source)
	return c.editor.Put(view)
}

// bindView binds a view's query, in which the statement's parameters mean nothing.
func (c *command) bindView(node *pg_query.Node) (*query.Statement, error) {
	context := *c.Binder
	context.Params, context.InferParams = nil, false
	return binder.Bind(&context, node)
}

// checkReplacement lets a view gain columns at its end, and nothing else: other views may read the rest.
func checkReplacement(s *catalog.Snapshot, old, view *catalog.Relation) error {
	if old.Kind != catalog.KindView {
		return notA(catalog.KindView, old)
	}
	if len(view.Columns) < len(old.Columns) {
		return pgerr.New(pgerr.InvalidTableDefinition, "cannot drop columns from view")
	}
	for i, was := range old.Columns {
		switch now := view.Columns[i]; {
		case now.Name != was.Name:
			return pgerr.New(pgerr.InvalidTableDefinition, `cannot change name of view column "%s" to "%s"`, was.Name, now.Name).
				WithHint("Use ALTER VIEW ... RENAME COLUMN ... to change name of view column instead.")
		case now.Type != was.Type || now.Typmod != was.Typmod:
			return pgerr.New(pgerr.InvalidTableDefinition, `cannot change data type of view column "%s" from %s to %s`,
				was.Name, types.FormatType(was.Type, was.Typmod), types.FormatType(now.Type, now.Typmod))
		case now.Collation.OID != was.Collation.OID:
			return pgerr.New(pgerr.InvalidTableDefinition, `cannot change collation of view column "%s" from "%s" to "%s"`,
				was.Name, s.Collation(was.EffectiveCollation().OID).Name, s.Collation(now.EffectiveCollation().OID).Name)
		}
	}
	return nil
}

// viewsOver yields the views that name a relation, oldest first.
func (c *command) viewsOver(relation *catalog.Relation) iter.Seq[*catalog.Relation] {
	return func(yield func(*catalog.Relation) bool) {
		for dependent := range c.snapshot().Dependents(relation.OID) {
			if dependent.Query != "" && !yield(dependent) {
				return
			}
		}
	}
}

// viewsReading returns the views that name a column of a table.
func (c *command) viewsReading(table *catalog.Relation, column int) (views []types.OID, err error) {
	for view := range c.viewsOver(table) {
		stmt, err := binder.ExamineView(c.Binder, view)
		if err != nil {
			return nil, err
		}
		if query.Reads(stmt, table.OID, column) {
			views = append(views, view.OID)
		}
	}
	return views, nil
}
