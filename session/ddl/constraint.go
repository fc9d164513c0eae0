package ddl

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
)

// key is a PRIMARY KEY, UNIQUE or EXCLUDE constraint as written.
type key struct {
	*pg_query.Constraint
	name    string
	columns []string

	deferrable, deferred bool
}

func (k key) primary() bool { return k.Contype == pg_query.ConstrType_CONSTR_PRIMARY }

// sameAs reports whether one index would do for both keys.
func (k key) sameAs(other key) bool {
	return (k.Constraint == other.Constraint || !k.excludes() && !other.excludes()) && slices.Equal(k.columns, other.columns) && slices.Equal(words(k.Including), words(other.Including)) &&
		k.NullsNotDistinct == other.NullsNotDistinct && k.deferrable == other.deferrable && k.deferred == other.deferred
}

// addConstraint notes a CHECK, or a key of any kind over the named columns.
func (d *tableDefinition) addConstraint(constraint *pg_query.Constraint, columns []string) error {
	kind := constraint.Contype
	if kind == pg_query.ConstrType_CONSTR_FOREIGN {
		if len(constraint.FkAttrs) > 0 {
			columns = words(constraint.FkAttrs)
		}
		d.foreignKeys = append(d.foreignKeys, foreignKey{constraint, columns, constraint.Deferrable, constraint.Initdeferred, constraint.SkipValidation})
		return nil
	}
	if kind == pg_query.ConstrType_CONSTR_CHECK {
		d.checks = append(d.checks, constraint)
	} else {
		d.keys = append(d.keys, key{constraint, constraint.Conname, columns, constraint.Deferrable, constraint.Initdeferred})
	}
	return nil
}

// distinctKeys checks a statement's keys and merges those over the same columns. The primary key comes first.
func distinctKeys(table *catalog.Relation, keys []key) ([]key, error) {
	var distinct []key
	for _, k := range keys {
		if k.Indexname != "" {
			return nil, pgerr.New(pgerr.FeatureNotSupported, "cannot use an existing index in CREATE TABLE").At(k.Location)
		}
		if k.primary() {
			if len(distinct) > 0 {
				return nil, multiplePrimaryKeys(table).At(k.Location)
			}
			distinct = append(distinct, k)
		}
		if err := k.checkColumns(table); err != nil {
			return nil, err.At(k.Location)
		}
	}
	for _, k := range keys {
		if i := slices.IndexFunc(distinct, k.sameAs); i >= 0 {
			distinct[i].name = cmp.Or(distinct[i].name, k.name)
		} else {
			distinct = append(distinct, k)
		}
	}
	return distinct, nil
}

func multiplePrimaryKeys(table *catalog.Relation) *pgerr.Error {
	return pgerr.New(pgerr.InvalidTableDefinition, `multiple primary keys for table "%s" are not allowed`, table.Name)
}

func (k key) checkColumns(table *catalog.Relation) *pgerr.Error {
	kind := "unique"
	if k.primary() {
		kind = "primary key"
	}
	for i, name := range slices.Concat(k.columns, words(k.Including)) {
		if table.FindColumn(name) < 0 {
			return pgerr.New(pgerr.UndefinedColumn, `column "%s" named in key does not exist`, name)
		}
		if i < len(k.columns) && slices.Contains(k.columns[:i], name) {
			return pgerr.New(pgerr.DuplicateColumn, `column "%s" appears twice in %s constraint`, name, kind).At(k.Location)
		}
	}
	return nil
}

func constraintNamed(name string) func(catalog.Constraint) bool {
	return func(c catalog.Constraint) bool { return c.Name == name }
}

func hasConstraint(table *catalog.Relation, name string) bool {
	return slices.ContainsFunc(table.Constraints, constraintNamed(name))
}

// constraintExists reports whether a default name is taken, anywhere in the table's schema.
func (c *command) constraintExists(table *catalog.Relation, name string) bool {
	return hasConstraint(table, name) || c.snapshot().HasConstraint(table.Schema, name)
}

// appendConstraint gives a constraint its OID and adds it to the definition of a table.
func (c *command) appendConstraint(table *catalog.Relation, constraint catalog.Constraint) (err error) {
	if hasConstraint(table, constraint.Name) {
		return duplicateConstraint(table, constraint.Name)
	}
	constraint.OID, err = c.editor.NewOID()
	table.Constraints = append(table.Constraints, constraint)
	return err
}

func duplicateConstraint(table *catalog.Relation, name string) error {
	return pgerr.New(pgerr.DuplicateObject, `constraint "%s" for relation "%s" already exists`, name, table.Name)
}

func (c *command) addCheck(table *catalog.Relation, written *pg_query.Constraint) error {
	definition, err := binder.BindCheck(c.Binder, written.RawExpr, table)
	if err != nil {
		return err
	}
	check := catalog.Constraint{Name: written.Conname, Kind: catalog.Check, Check: definition.SQL, Columns: definition.Columns, Uses: definition.Uses}
	check.NotValid, check.NoInherit = written.SkipValidation, written.IsNoInherit
	if check.Name == "" {
		var only []string
		if len(check.Columns) == 1 {
			only = append(only, table.Columns[check.Columns[0]].Name)
		}
		for check.Name = range defaultNames(table.Name, only, "check") {
			if !c.constraintExists(table, check.Name) {
				break
			}
		}
	}
	if own := table.FindConstraint(constraintNamed(check.Name)); own != nil && own.Inherited {
		own.Inherited = false
		return c.mergeCheck(table, own, check)
	}
	return c.appendConstraint(table, check)
}

// defineKey reads what a constraint says of the entries of its index.
func (c *command) defineKey(table *catalog.Relation, k key) (*catalog.Index, error) {
	if k.excludes() {
		return c.defineExclusion(table, k)
	}
	definition := &catalog.Index{Table: table.OID, Unique: true, NullsNotDistinct: k.NullsNotDistinct, Primary: k.primary()}
	for _, name := range k.columns {
		definition.Keys = append(definition.Keys, catalog.IndexKey{Column: table.FindColumn(name)})
	}
	for _, name := range words(k.Including) {
		definition.Include = append(definition.Include, table.FindColumn(name))
	}
	return definition, nil
}

// addKey builds a key's index, and stores the table with its new constraint.
func (c *command) addKey(table *catalog.Relation, k key) error {
	definition, err := c.defineKey(table, k)
	if err != nil {
		return err
	}
	definition.Deferrable, definition.InitiallyDeferred = k.deferrable, k.deferred
	if k.primary() && table.PrimaryKey() != nil {
		return multiplePrimaryKeys(table)
	}
	index, err := c.newIndex(table, definition, k.Options)
	if err == nil {
		err = c.chooseTablespace(index, k.Indexspace, 0, table.Partitioning != nil)
	}
	if err != nil {
		return err
	}
	taken, err := c.nameIndex(table, index, k.name, true)
	if err != nil {
		return err
	}
	if taken {
		return duplicateRelation(index.Name)
	}
	if err := c.buildIndex(table, index); err != nil {
		return err
	}
	return c.addKeyOver(table, index)
}
