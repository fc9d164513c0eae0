package ddl

import (
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// reindex builds indexes anew, in storage of their own, so a rollback brings back the old.
func (c *command) reindex(stmt *pg_query.ReindexStmt) error {
	for _, node := range stmt.Params {
		if err := checkReindexOption(node.GetDefElem()); err != nil {
			return err
		}
	}
	indexes, err := c.lockReindexed(stmt)
	if err != nil {
		return err
	}
	return c.rebuildIndexes(indexes)
}

func checkReindexOption(element *pg_query.DefElem) error {
	option := optionOf(element)
	switch on, isBool := parseBool(option.Value); {
	case option.Name == "tablespace":
		return checkTablespace(option.Value)
	case option.Name != "verbose" && option.Name != "concurrently":
		return pgerr.New(pgerr.SyntaxError, `unrecognized REINDEX option "%s"`, option.Name).At(element.Location)
	case !isBool:
		return pgerr.New(pgerr.SyntaxError, "%s requires a Boolean value", option.Name)
	default:
		return refuse(clause{on, "REINDEX " + strings.ToUpper(option.Name)})
	}
}

// lockReindexed returns the indexes that a statement names, with their table locked.
func (c *command) lockReindexed(stmt *pg_query.ReindexStmt) ([]types.OID, error) {
	if stmt.Relation == nil {
		return nil, pgerr.Unsupported("REINDEX %s", strings.TrimPrefix(stmt.Kind.String(), "REINDEX_OBJECT_"))
	}
	if err := c.excludeIndexUsers(stmt.Relation); err != nil {
		return nil, err
	}
	relation, err := c.openRelation(stmt.Relation, storage.AccessExclusive)
	oneIndex := stmt.Kind == pg_query.ReindexObjectType_REINDEX_OBJECT_INDEX
	switch {
	case err != nil:
		return nil, err
	case oneIndex && relation.Kind != catalog.KindIndex:
		return nil, notA(catalog.KindIndex, relation)
	case oneIndex:
		return []types.OID{relation.OID}, nil
	case relation.Kind != catalog.KindTable:
		return nil, pgerr.New(pgerr.WrongObjectType, `"%s" is not a table or materialized view`, relation.Name)
	case len(relation.Indexes) == 0:
		c.Notice(pgerr.New(pgerr.SuccessfulCompletion, `table "%s" has no indexes to reindex`, relation.Name))
	}
	return relation.Indexes, nil
}

// excludeIndexUsers locks the table of the index with that name, if there is one. Queries lock
// only the table.
func (c *command) excludeIndexUsers(name *pg_query.RangeVar) error {
	_, err := catalog.LockFound(c.editor, storage.AccessExclusive, func(s *catalog.Snapshot) *catalog.Relation {
		if index := c.finder(name)(s); index != nil && index.Index != nil {
			return s.Relation(index.Index.Table)
		}
		return nil
	})
	return err
}
