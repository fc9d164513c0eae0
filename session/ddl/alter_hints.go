package ddl

import (
	"math"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
)

// This file has the actions that record something, or only check it, and change no row.

const maxStatisticsTarget = 10_000

var columnParameters = map[string]parameter{"n_distinct": fraction(-1, math.MaxFloat64), "n_distinct_inherited": fraction(-1, math.MaxFloat64)}

// statisticsTarget reads the number of SET STATISTICS. It is nil for the default.
func (c *command) statisticsTarget(target int32) (*int16, error) {
	switch {
	case target == -1:
		return nil, nil
	case target < 0:
		return nil, pgerr.New(pgerr.InvalidParameterValue, "statistics target %d is too low", target)
	case target > maxStatisticsTarget:
		c.Warn(pgerr.New(pgerr.InvalidParameterValue, "lowering statistics target to %d", maxStatisticsTarget))
	}
	return new(int16(min(target, maxStatisticsTarget))), nil
}

// setStatistics is SET STATISTICS on a column of a table or an index.
func (a *alteration) setStatistics(action *pg_query.AlterTableCmd) error {
	index, i := a.table.Index, int(action.Num)-1
	if index == nil && action.Name == "" {
		return pgerr.New(pgerr.FeatureNotSupported, "cannot refer to non-index column by number")
	}
	target, err := a.statisticsTarget(action.Def.GetInteger().GetIval())
	if err == nil && action.Name != "" {
		i, err = a.findColumn(action.Name, "alter")
	}
	switch {
	case err != nil:
		return err
	case i >= len(a.table.Columns):
		return pgerr.New(pgerr.UndefinedColumn, `column number %d of relation "%s" does not exist`, action.Num, a.table.Name)
	case index != nil && i >= len(index.Keys):
		return pgerr.New(pgerr.FeatureNotSupported, `cannot alter statistics on included column "%s" of index "%s"`, a.table.Columns[i].Name, a.table.Name)
	case index != nil && !index.Keys[i].Computed():
		return pgerr.New(pgerr.FeatureNotSupported, `cannot alter statistics on non-expression column "%s" of index "%s"`, a.table.Columns[i].Name, a.table.Name).
			WithHint("Alter statistics on table column instead.")
	}
	a.table.Columns[i].StatisticsTarget = target
	return nil
}

// indexOf finds an index that must be one of a table's.
func (c *command) indexOf(table *catalog.Relation, name string) (*catalog.Relation, error) {
	switch index := c.snapshot().RelationByName(table.Schema, name); {
	case index == nil:
		return nil, pgerr.New(pgerr.UndefinedObject, `index "%s" for table "%s" does not exist`, name, table.Name)
	case index.Index == nil:
		return nil, notA(catalog.KindIndex, index)
	case index.Index.Table != table.OID:
		return nil, pgerr.New(pgerr.WrongObjectType, `"%s" is not an index for table "%s"`, name, table.Name)
	default:
		return index, nil
	}
}

// setClusteredOn is CLUSTER ON, or SET WITHOUT CLUSTER if there is no name.
func (a *alteration) setClusteredOn(name string) error {
	if a.table.Partitioning != nil {
		return pgerr.New(pgerr.FeatureNotSupported, "cannot mark index clustered in partitioned table")
	}
	if a.table.ClusteredOn = 0; name == "" {
		return nil
	}
	index, err := a.indexOf(a.table, name)
	if err != nil {
		return err
	}
	a.table.ClusteredOn = index.OID
	return checkClusterable(index)
}

func (a *alteration) setReplicaIdentity(written *pg_query.ReplicaIdentityStmt) error {
	a.table.ReplicaIdentity, a.table.ReplicaIndex = catalog.ReplicaIdentity(written.IdentityType[0]), 0
	if a.table.ReplicaIdentity != catalog.ReplicaUsingIndex {
		return nil
	}
	index, err := a.indexOf(a.table, written.Name)
	if err != nil {
		return err
	}
	const unfit = `cannot use %s index "%s" as replica identity`
	switch x := index.Index; {
	case !x.Unique:
		return pgerr.New(pgerr.WrongObjectType, unfit, "non-unique", index.Name)
	case x.Deferrable:
		return pgerr.New(pgerr.FeatureNotSupported, unfit, "non-immediate", index.Name)
	case slices.ContainsFunc(x.Keys, catalog.IndexKey.Computed):
		return pgerr.New(pgerr.FeatureNotSupported, unfit, "expression", index.Name)
	case x.Predicate != "":
		return pgerr.New(pgerr.FeatureNotSupported, unfit, "partial", index.Name)
	}
	for _, key := range index.Index.Keys {
		if column := a.table.Columns[key.Column]; !column.NotNull {
			return pgerr.New(pgerr.WrongObjectType, `index "%s" cannot be used as replica identity because column "%s" is nullable`, index.Name, column.Name)
		}
	}
	a.table.ReplicaIndex = index.OID
	return nil
}

// checkMayBeNull comes before DROP NOT NULL.
func (a *alteration) checkMayBeNull(i int) error {
	column := a.table.Columns[i]
	if column.Identity != 0 {
		return pgerr.New(pgerr.SyntaxError, `column "%s" of relation "%s" is an identity column`, column.Name, a.table.Name)
	}
	if key := a.table.PrimaryKey(); key != nil && slices.Contains(key.Columns, i) {
		return pgerr.New(pgerr.InvalidTableDefinition, `column "%s" is in a primary key`, column.Name)
	}
	if index := a.snapshot().Relation(a.table.ReplicaIndex); index != nil && slices.ContainsFunc(index.Index.Keys, func(key catalog.IndexKey) bool { return key.Column == i }) {
		return pgerr.New(pgerr.InvalidTableDefinition, `column "%s" is in index used as replica identity`, column.Name)
	}
	return nil
}
