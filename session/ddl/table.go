package ddl

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/toast"
	"github.com/pgcalf/pgcalf/types"
)

// maxColumns is the most columns that a table or view may have.
const maxColumns = 1600

// tableDefinition is a table that gets columns, with what can be bound only once they all exist.
type tableDefinition struct {
	table       *catalog.Relation
	defaults    []*pg_query.Node // one for each new column
	serials     []serial
	checks      []*pg_query.Constraint
	keys        []key
	foreignKeys []foreignKey
	likes       []like
}

func (c *command) createTable(stmt *pg_query.CreateStmt) error {
	inherits := len(stmt.InhRelations) > 0 && stmt.Partbound == nil
	if inherits && stmt.Partspec != nil {
		return pgerr.New(pgerr.InvalidObjectDefinition, "cannot create partitioned table as inheritance child")
	}
	table, err := c.newTable(&pg_query.IntoClause{
		Rel: stmt.Relation, AccessMethod: stmt.AccessMethod, Options: stmt.Options, OnCommit: stmt.Oncommit,
	}, stmt.IfNotExists)
	if table == nil {
		return err
	}
	definition := &tableDefinition{table: table}
	if stmt.Partbound != nil {
		return c.createPartition(definition, stmt)
	}
	if err := c.chooseTablespace(table, stmt.Tablespacename, 0, stmt.Partspec != nil); err != nil {
		return err
	}
	if stmt.OfTypename != nil {
		if err := c.defineTyped(definition, stmt.OfTypename, stmt.TableElts); err != nil {
			return err
		}
		return c.finishTable(definition, stmt)
	}
	for _, element := range stmt.TableElts {
		switch element := element.Node.(type) {
		case *pg_query.Node_ColumnDef:
			err = c.defineColumn(definition, element.ColumnDef)
		case *pg_query.Node_Constraint:
			err = definition.addConstraint(element.Constraint, words(element.Constraint.Keys))
		case *pg_query.Node_TableLikeClause:
			err = c.addLike(definition, element.TableLikeClause)
		}
		if err != nil {
			return err
		}
	}
	if inherits {
		if err := c.inherit(definition, stmt.InhRelations); err != nil {
			return err
		}
	}
	return c.finishTable(definition, stmt)
}

func (c *command) finishTable(d *tableDefinition, stmt *pg_query.CreateStmt) error {
	if err := c.defineTable(d); err != nil {
		return err
	}
	return c.partitionBy(d.table, stmt)
}

// newTable begins a table with no columns. It returns nil if IF NOT EXISTS finds one.
func (c *command) newTable(into *pg_query.IntoClause, ifNotExists bool) (*catalog.Relation, error) {
	table, existing, err := c.newRelation(into.Rel, catalog.KindTable)
	switch {
	case err != nil:
		return nil, err
	case existing != nil:
		return nil, c.skip(ifNotExists, duplicateRelation(table.Name))
	}
	if err := cmp.Or(c.setOnCommit(table, into.OnCommit), c.checkMethod(into.AccessMethod, catalog.TableMethod)); err != nil {
		return nil, err
	}
	if table.Options, err = setParameters(nil, into.Options, tableParameters); err != nil {
		return nil, err
	}
	return table, nil
}

func (c *command) defineTable(d *tableDefinition) error {
	table := d.table
	keys, err := distinctKeys(table, d.keys)
	if err != nil {
		return err
	}
	if err := checkColumns(table); err != nil {
		return err
	}
	if table.OID, err = c.editor.NewOID(); err != nil {
		return err
	}
	for i, node := range d.defaults {
		if table.Columns[i].Generated {
			continue
		}
		if err := c.setDefault(&table.Columns[i], node); err != nil {
			return err
		}
	}
	for _, check := range d.checks {
		if own := table.FindConstraint(constraintNamed(check.Conname)); own != nil && !own.Inherited {
			return pgerr.New(pgerr.DuplicateObject, `check constraint "%s" already exists`, check.Conname)
		}
		if err := c.addCheck(table, check); err != nil {
			return err
		}
		table.Constraints[len(table.Constraints)-1].NotValid = false // There is no row to check.
	}
	if err := c.createStorage(table); err != nil {
		return err
	}
	if err := cmp.Or(c.putTable(table), c.ownSerials(d), c.defineGenerated(d)); err != nil {
		return err
	}
	for _, key := range keys {
		if err := c.addKey(table, key); err != nil {
			return err
		}
	}
	for _, l := range d.likes {
		if err := c.finishLike(table, l); err != nil {
			return err
		}
	}
	for _, key := range d.foreignKeys {
		key.notValid = false // There is no row to check.
		if err := c.addForeignKey(table, key); err != nil {
			return err
		}
	}
	return nil
}

// checkColumns checks the columns of a new table or view.
func checkColumns(relation *catalog.Relation) error {
	for i := range relation.Columns {
		if err := checkColumn(relation, i); err != nil {
			return err
		}
	}
	return nil
}

func checkColumn(relation *catalog.Relation, i int) error {
	switch column := relation.Columns[i]; {
	case len(relation.Columns) > maxColumns:
		return errTooManyColumns()
	case relation.FindColumn(column.Name) != i:
		return pgerr.New(pgerr.DuplicateColumn, `column "%s" specified more than once`, column.Name)
	case isSystemColumn(relation, column.Name):
		return pgerr.New(pgerr.DuplicateColumn, `column name "%s" conflicts with a system column name`, column.Name)
	case relation.OID != 0 && !column.Dropped && column.Type.Contains(func(t *types.Type) bool { return t.Definer == relation.OID }):
		return pgerr.New(pgerr.InvalidTableDefinition, "composite type %s cannot be made a member of itself", relation.Name)
	case column.Type.Category == types.CategoryPseudo || column.Type == types.Unknown:
		return pgerr.New(pgerr.InvalidTableDefinition, `column "%s" has pseudo-type %s`, column.Name, column.Type)
	}
	return nil
}

func errTooManyColumns() error {
	return pgerr.New(pgerr.TooManyColumns, "tables can have at most %d columns", maxColumns)
}

// putTable stores a copy of a table's definition, so that the caller may go on changing it.
func (c *command) putTable(table *catalog.Relation) error {
	if err := c.lockFormerlyReferenced(table.OID, table.Constraints); err != nil {
		return err
	}
	var uses []types.OID
	for _, column := range table.Columns {
		if method := c.snapshot().AccessMethodByName(column.Compression); method != nil {
			uses = append(uses, method.OID)
		}
		uses = append(uses, column.DefaultUses...)
	}
	for _, constraint := range table.Constraints {
		uses = append(uses, constraint.Uses...)
	}
	if table.Partitioning != nil {
		uses = append(uses, table.Partitioning.Uses...)
	}
	slices.Sort(uses)
	table.Uses = slices.DeleteFunc(slices.Compact(uses), func(oid types.OID) bool { return oid == table.OID })
	return c.editor.Put(table.Clone())
}

// createStorage gives a table or an index new, empty storage.
func (c *command) createStorage(relation *catalog.Relation) error {
	if err := c.createUnplaced(relation); err != nil {
		return err
	}
	return c.place(relation)
}

func (c *command) createUnplaced(relation *catalog.Relation) (err error) {
	persistence := c.snapshot().Persistence(relation)
	if relation.Kind == catalog.KindIndex {
		relation.Index = relation.Index.UpToDate()
		relation.Storage, err = c.Tx.CreateIndex(storageMethod(relation.Index), persistence)
		return err
	}
	layout := make([]storage.Column, len(relation.Columns))
	for i, column := range relation.Columns {
		layout[i] = column.Layout()
	}
	if relation.Storage, err = c.Tx.CreateTable(layout, persistence); err != nil {
		return err
	}
	if relation.Toast = 0; slices.ContainsFunc(relation.Columns, toastable) {
		relation.Toast, err = toast.CreateTable(c.Tx, persistence)
	}
	return err
}

// bequeathReaders makes an index's serializable readers those of its whole table.
func (c *command) bequeathReaders(index *catalog.Relation) {
	c.Database.InheritReaders(c.snapshot().Relation(index.Index.Table).Storage, index.Storage)
}

// dropStorage frees a relation's storage when the transaction commits.
func (c *command) dropStorage(relation *catalog.Relation) error {
	if relation.Index != nil {
		c.bequeathReaders(relation)
	}
	for _, id := range []storage.RelID{relation.Storage, relation.Toast} {
		if id == 0 {
			continue
		}
		if err := c.Tx.Drop(id); err != nil {
			return err
		}
		c.Stats.Forget(id)
	}
	return nil
}
