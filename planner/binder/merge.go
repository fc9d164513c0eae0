package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/storage"
)

const inMergeWhen clause = "MERGE WHEN conditions"

func (b *binder) mergeInto(stmt *pg.MergeStmt) (merge *query.Merge, err error) {
	merge = &query.Merge{}
	if stmt.WithClause.GetRecursive() {
		return nil, pgerr.New(pgerr.SyntaxError, "WITH RECURSIVE is not supported for MERGE statement")
	}
	if merge.With, err = b.with(stmt.WithClause); err != nil {
		return nil, err
	}
	if err := checkReachable(stmt.MergeWhenClauses); err != nil {
		return nil, err
	}
	if merge.Table, err = b.mergeTarget(stmt.Relation); err != nil {
		return nil, err
	}
	b.noteSecured(merge.Table.Table, merge)
	merge.Table.Need.Privileges = 0 // Each action adds its own.
	target := b.scope.written
	from, err := b.from([]*pg.Node{stmt.SourceRelation})
	if err != nil {
		return nil, err
	}
	merge.Source = from[0]
	source := slices.Clip(b.scope.visible)
	if source[len(source)-1].name == target.name {
		return nil, pgerr.New(pgerr.DuplicateAlias, `name "%s" specified more than once`, target.name).
			WithDetail("The name is used both as MERGE target table and data source.")
	}
	both := append(source, entry{rangeItem: target})
	if merge.On, err = b.joinCondition(stmt.JoinCondition, both); err != nil {
		return nil, err
	}
	merge.Actions, err = mapEach(stmt.MergeWhenClauses, func(node *pg.Node) (query.MergeAction, error) {
		when := node.GetMergeWhenClause()
		if b.scope.visible = source; when.Matched {
			b.scope.visible = both
		}
		return b.mergeAction(when, merge.Table)
	})
	return merge, err
}

func checkReachable(clauses []*pg.Node) error {
	ended := map[bool]bool{} // by whether the clause is MATCHED
	for _, node := range clauses {
		when := node.GetMergeWhenClause()
		if ended[when.Matched] {
			return pgerr.New(pgerr.SyntaxError, "unreachable WHEN clause specified after unconditional WHEN clause")
		}
		ended[when.Matched] = when.Condition == nil
	}
	return nil
}

func (b *binder) mergeTarget(name *pg.RangeVar) (*query.Destination, error) {
	rel, err := b.relation(name, storage.RowExclusive)
	if err != nil {
		return nil, err
	}
	if kinds := map[catalog.RelationKind]string{catalog.KindView: "views", catalog.KindMaterialized: "materialized views", catalog.KindSequence: "sequences"}[rel.Kind]; kinds != "" {
		return nil, pgerr.New(pgerr.FeatureNotSupported, `cannot execute MERGE on relation "%s"`, rel.Name).
			WithDetail("This operation is not supported for %s.", kinds)
	}
	return b.writtenTable(name, catalog.OnUpdate)
}

func (b *binder) mergeAction(when *pg.MergeWhenClause, table *query.Destination) (action query.MergeAction, err error) {
	action.Matched = when.Matched
	if action.Condition, err = b.mergeCondition(when.Condition); err != nil {
		return action, err
	}
	switch when.CommandType {
	case pg.CmdType_CMD_INSERT:
		table.Need.Privileges |= acl.Insert
		action.Insert, err = b.mergeInsert(when, table)
	case pg.CmdType_CMD_UPDATE:
		action.Set, err = b.setOf(table, when.TargetList, catalog.OnUpdate)
	case pg.CmdType_CMD_DELETE:
		action.Deletes = true
		table.Need.Privileges |= acl.Delete
	default:
		table.Need.Privileges |= acl.Select
	}
	return action, err
}

func (b *binder) mergeCondition(node *pg.Node) (expr.Expr, error) {
	condition, err := b.conditionIn(inMergeWhen, node)
	if condition == nil || err != nil {
		return nil, err
	}
	expr.Walk(condition, func(e expr.Expr) bool {
		if column, ok := e.(*expr.Column); ok && err == nil {
			if table := b.origins[column.ID].table; table != nil && column.ID != table.TableOID && slices.Contains(table.SystemColumns(), column.ID) {
				err = pgerr.New(pgerr.InvalidColumnReference, `cannot use system column "%s" in MERGE WHEN condition`, b.columns[column.ID].Name).At(locate(node))
			}
		}
		return true
	})
	return condition, err
}

// mergeInsert binds an INSERT action as the INSERT of one row.
func (b *binder) mergeInsert(when *pg.MergeWhenClause, table *query.Destination) (*query.Insert, error) {
	var values *pg.SelectStmt
	if when.Values != nil {
		values = &pg.SelectStmt{ValuesLists: []*pg.Node{pg.MakeListNode(when.Values)}}
	}
	defer swap(&b.scope.clause, inValues)()
	insert := &query.Insert{Into: table}
	if err := b.insertedRows(insert, when.TargetList, values, when.Override); err != nil {
		return nil, err
	}
	if insert.Source.Sets != nil {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "set-valued function called in context that cannot accept a set")
	}
	return insert, nil
}
