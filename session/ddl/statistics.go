package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

const maxStatisticsColumns = 8

// aboutStatistics runs a statement about statistics objects. The tag is "" for any other.
func (c *command) aboutStatistics(node *pg_query.Node) (tag string, err error) {
	const kind = pg_query.ObjectType_OBJECT_STATISTIC_EXT
	var name *pg_query.Node
	var change func(*catalog.Statistics) error
	switch rename, move, owner := node.GetRenameStmt(), node.GetAlterObjectSchemaStmt(), node.GetAlterOwnerStmt(); {
	case node.GetCreateStatsStmt() != nil:
		return write(c, "CREATE STATISTICS", c.createStatistics, node.GetCreateStatsStmt())
	case node.GetAlterStatsStmt() != nil:
		return write(c, "ALTER STATISTICS", c.setStatisticsTarget, node.GetAlterStatsStmt())
	case node.GetDropStmt().GetRemoveType() == kind:
		return write(c, "DROP STATISTICS", c.dropStatistics, node.GetDropStmt())
	case rename.GetRenameType() == kind:
		name, change = rename.Object, func(x *catalog.Statistics) error { return c.nameStatistics(x, x.Schema, rename.Newname) }
	case move.GetObjectType() == kind:
		name, change = move.Object, func(x *catalog.Statistics) error {
			schema, err := c.lockSchema(move.Newschema, storage.AccessShare)
			if err != nil || schema.OID == x.Schema {
				return err
			}
			return cmp.Or(c.checkSchemaCreate(c.user(), schema), c.nameStatistics(x, schema.OID, x.Name))
		}
	case owner.GetObjectType() == kind:
		name, change = owner.Object, func(x *catalog.Statistics) error {
			role, err := c.keepRole(owner.Newowner)
			if err != nil || role.OID == cmp.Or(x.Owner, catalog.SuperuserOID) {
				return err
			}
			x.Owner = role.OID
			return c.checkMayReceive(role, x.Schema)
		}
	default:
		return "", nil
	}
	return write(c, "ALTER STATISTICS", func(name []*pg_query.Node) error { return c.changeStatistics(name, false, change) }, name.GetList().Items)
}

func (c *command) createStatistics(stmt *pg_query.CreateStatsStmt) error {
	if len(stmt.Relations) != 1 || stmt.Relations[0].GetRangeVar() == nil {
		return pgerr.New(pgerr.FeatureNotSupported, "only a single relation is allowed in CREATE STATISTICS")
	}
	table, err := c.openAltered(stmt.Relations[0].GetRangeVar(), storage.ShareUpdateExclusive, false)
	if err != nil {
		return err
	}
	if table.Index != nil || table.Sequence != nil || table.Storage == 0 {
		return wrongKind(table, `cannot define statistics for relation "%s"`, table.Name)
	}
	var x catalog.Statistics
	if len(stmt.Defnames) > 0 {
		if err := c.placeStatistics(&x, stmt.Defnames); pgerr.Is(err, pgerr.DuplicateObject) {
			return c.skip(stmt.IfNotExists, pgerr.New(pgerr.DuplicateObject, `statistics object "%s" already exists`, x.Name))
		} else if err != nil {
			return err
		}
	}
	if x.Columns, err = statisticsColumns(table, stmt.Exprs); err != nil {
		return err
	}
	if x.Kinds, err = statisticsKinds(words(stmt.StatTypes)); err != nil {
		return err
	}
	return c.addStatistics(table.Clone(), x)
}

func (c *command) placeStatistics(x *catalog.Statistics, parts []*pg_query.Node) error {
	name, err := relationNamed(words(parts))
	if err != nil {
		return err
	}
	schema, err := c.creationSchema(name)
	if err != nil {
		return err
	}
	return cmp.Or(c.checkDatabase(name), c.nameStatistics(x, schema.OID, name.Relname))
}

// nameStatistics locks a name for a statistics object, by the lock of a relation's name.
func (c *command) nameStatistics(x *catalog.Statistics, schema types.OID, name string) error {
	if _, err := c.lockName(&catalog.Relation{Schema: schema, Name: name}); err != nil {
		return err
	}
	x.Schema, x.Name = schema, name
	if table, _ := c.snapshot().FindStatistics(statisticsNamed(schema, name)); table != nil {
		return pgerr.New(pgerr.DuplicateObject, `statistics object "%s" already exists in schema "%s"`, name, c.snapshot().Schema(schema).Name)
	}
	return nil
}

func statisticsNamed(schema types.OID, name string) func(catalog.Statistics) bool {
	return func(x catalog.Statistics) bool { return x.Schema == schema && x.Name == name }
}

// addStatistics stores a clone of a table with another statistics object, which gets a default name if it has none.
func (c *command) addStatistics(table *catalog.Relation, x catalog.Statistics) (err error) {
	if x.Name == "" {
		var columns []string
		for _, column := range x.Columns {
			columns = append(columns, table.Columns[column].Name)
		}
		for name := range defaultNames(table.Name, columns, "stat") {
			if err = c.nameStatistics(&x, table.Schema, name); !pgerr.Is(err, pgerr.DuplicateObject) {
				break
			}
		}
	}
	if err == nil {
		x.OID, err = c.editor.NewOID()
	}
	if err != nil {
		return err
	}
	x.Owner = c.user()
	slices.Sort(x.Columns)
	table.Statistics = append(table.Statistics, x)
	return c.editor.Put(table.Clone())
}

func statisticsColumns(table *catalog.Relation, elements []*pg_query.Node) (columns []int, err error) {
	if len(elements) > maxStatisticsColumns {
		return nil, pgerr.New(pgerr.TooManyColumns, "cannot have more than %d columns in statistics", maxStatisticsColumns)
	}
	for _, element := range elements {
		name := element.GetStatsElem().Name
		switch column := table.FindColumn(name); {
		case name == "":
			return nil, pgerr.Unsupported("CREATE STATISTICS on an expression")
		case isSystemColumn(table, name):
			return nil, pgerr.New(pgerr.FeatureNotSupported, "statistics creation on system columns is not supported")
		case column < 0:
			return nil, pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, name)
		case slices.Contains(columns, column):
			return nil, pgerr.New(pgerr.DuplicateColumn, "duplicate column name in statistics definition")
		case !table.Columns[column].Type.Ordered():
			return nil, pgerr.New(pgerr.FeatureNotSupported, `column "%s" cannot be used in statistics because its type %s has no default btree operator class`, name, table.Columns[column].Type)
		default:
			columns = append(columns, column)
		}
	}
	if len(columns) < 2 {
		return nil, pgerr.New(pgerr.InvalidObjectDefinition, "extended statistics require at least 2 columns")
	}
	return columns, nil
}

func statisticsKinds(given []string) (kinds string, err error) {
	codes, names := catalog.StatisticsKinds()
	if i := slices.IndexFunc(given, func(name string) bool { return !slices.Contains(names, name) }); i >= 0 {
		return "", pgerr.New(pgerr.SyntaxError, `unrecognized statistics kind "%s"`, given[i])
	}
	for i, name := range names {
		if len(given) == 0 || slices.Contains(given, name) {
			kinds += codes[i : i+1]
		}
	}
	return kinds, nil
}

// lockStatistics returns a clone of a statistics object's table, which it locks. That is nil if IF EXISTS finds none.
func (c *command) lockStatistics(parts []*pg_query.Node, ifExists bool) (table *catalog.Relation, place int, err error) {
	name, err := relationNamed(words(parts))
	if err != nil {
		return nil, 0, err
	}
	path := c.Settings.SearchPath
	if name.Schemaname != "" {
		if path = []string{name.Schemaname}; c.snapshot().SchemaByName(name.Schemaname) == nil {
			return nil, 0, c.skip(ifExists, undefinedSchema(name.Schemaname))
		}
	}
	guarded := c.guarded(func(table catalog.Object) error {
		if x := table.(*catalog.Relation).Statistics[place]; !c.actsFor(cmp.Or(x.Owner, catalog.SuperuserOID), x.Schema) {
			return errNotOwner("statistics object " + x.Name)
		}
		return nil
	})
	table, err = catalog.LockFound(guarded.editor, storage.ShareUpdateExclusive, func(s *catalog.Snapshot) (found *catalog.Relation) {
		for schema := range s.SearchSchemas(path, false) {
			if found, place = s.FindStatistics(statisticsNamed(schema.OID, name.Relname)); found != nil {
				break
			}
		}
		return found
	})
	if err != nil {
		return nil, 0, err
	}
	if table == nil {
		return nil, 0, c.skip(ifExists, pgerr.New(pgerr.UndefinedObject, `statistics object "%s" does not exist`, strings.Join(words(parts), ".")))
	}
	return table.Clone(), place, c.checkDatabase(name)
}

func (c *command) changeStatistics(name []*pg_query.Node, ifExists bool, change func(*catalog.Statistics) error) error {
	table, i, err := c.lockStatistics(name, ifExists)
	if table == nil || err != nil {
		return err
	}
	if err := change(&table.Statistics[i]); err != nil {
		return err
	}
	return c.editor.Put(table)
}

func (c *command) setStatisticsTarget(stmt *pg_query.AlterStatsStmt) error {
	return c.changeStatistics(stmt.Defnames, stmt.MissingOk, func(x *catalog.Statistics) (err error) {
		x.Target, err = c.statisticsTarget(stmt.Stxstattarget)
		return err
	})
}

func (c *command) dropStatistics(stmt *pg_query.DropStmt) error {
	for _, name := range stmt.Objects {
		table, i, err := c.lockStatistics(name.GetList().Items, stmt.MissingOk)
		if table != nil && err == nil {
			table.Statistics = slices.Delete(table.Statistics, i, i+1)
			err = c.editor.Put(table)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
