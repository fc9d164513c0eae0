package ddl

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr/builtin"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/collation"
)

// A partitioned table or a partition is first made as a plain table, and then becomes what it is.

var partitionStrategies = map[pg_query.PartitionStrategy]catalog.PartitionStrategy{
	pg_query.PartitionStrategy_PARTITION_STRATEGY_RANGE: catalog.ByRange,
	pg_query.PartitionStrategy_PARTITION_STRATEGY_LIST:  catalog.ByList,
	pg_query.PartitionStrategy_PARTITION_STRATEGY_HASH:  catalog.ByHash,
}

func errParametersOfParent() error {
	return pgerr.New(pgerr.WrongObjectType, "cannot specify storage parameters for a partitioned table").
		WithHint("Specify storage parameters for its leaf partitions instead.")
}

// partitionBy makes a table that has just been stored a partitioned one, unless the statement does not.
func (c *command) partitionBy(table *catalog.Relation, stmt *pg_query.CreateStmt) error {
	spec := stmt.Partspec
	if spec == nil {
		return nil
	}
	table = c.snapshot().Relation(table.OID).Clone()
	p := &catalog.Partitioning{Strategy: partitionStrategies[spec.Strategy]}
	switch {
	case len(stmt.Options) > 0:
		return errParametersOfParent()
	case stmt.AccessMethod != "":
		return pgerr.New(pgerr.FeatureNotSupported, "specifying a table access method is not supported on a partitioned table")
	case len(spec.PartParams) > maxIndexKeys:
		return pgerr.New(pgerr.TooManyColumns, "cannot partition using more than %d columns", maxIndexKeys)
	case p.Strategy == catalog.ByList && len(spec.PartParams) > 1:
		return pgerr.New(pgerr.InvalidObjectDefinition, `cannot use "list" partition strategy with more than one column`)
	}
	for _, node := range spec.PartParams {
		if err := c.addPartitionKey(table, p, node.GetPartitionElem()); err != nil {
			return err
		}
	}
	table.Partitioning = p
	if err := cmp.Or(c.checkKeyClasses(table, spec.PartParams), checkHeritable(table)); err != nil {
		return err
	}
	for _, oid := range table.Indexes {
		if err := checkCoversKey(table, c.snapshot().Relation(oid)); err != nil {
			return err
		}
	}
	return c.putTable(table)
}

func (c *command) addPartitionKey(table *catalog.Relation, p *catalog.Partitioning, element *pg_query.PartitionElem) (err error) {
	node, collate := element.Expr, element.Collation
	for ; node.GetCollateClause() != nil; node = node.GetCollateClause().Arg {
		if collate == nil {
			collate = node.GetCollateClause().Collname
		}
	}
	definition := binder.Definition{Columns: []int{table.FindColumn(element.Name)}}
	switch {
	case element.Expr != nil:
		if definition, err = binder.BindPartitionKey(c.Binder, node, table); err != nil {
			return err
		}
	case isSystemColumn(table, element.Name):
		return pgerr.New(pgerr.InvalidObjectDefinition, `cannot use system column "%s" in partition key`, element.Name).At(element.Location)
	case definition.Columns[0] < 0:
		return pgerr.New(pgerr.UndefinedColumn, `column "%s" named in partition key does not exist`, element.Name).At(element.Location)
	}
	for _, i := range definition.Columns {
		if column := table.Columns[i]; column.Generated {
			return pgerr.New(pgerr.InvalidObjectDefinition, "cannot use generated column in partition key").
				WithDetail(`Column "%s" is a generated column.`, column.Name).At(element.Location)
		} else if !slices.Contains(p.Columns, i) && !column.Dropped {
			p.Columns = append(p.Columns, i)
		}
	}
	key := catalog.PartitionKey{Column: -1, Expr: definition.SQL}
	if key.Expr == "" {
		key.Column = definition.Columns[0]
	}
	if err := c.collatePartitionKey(table, p, &key, collate); err != nil {
		return err
	}
	p.Keys, p.Uses = append(p.Keys, key), catalog.AppendCollation(append(p.Uses, definition.Uses...), key.Collation)
	return nil
}

// checkKeyClasses checks that each key can be compared or hashed, and notes the operator classes that were written.
func (c *command) checkKeyClasses(table *catalog.Relation, elements []*pg_query.Node) error {
	keys, err := binder.PartitionKeys(c.Binder, table, table)
	if err != nil {
		return err
	}
	like := &catalog.Index{Hashed: table.Partitioning.Strategy == catalog.ByHash}
	method := c.methodName(like)
	for i, key := range keys {
		t, written := key.Type(), elements[i].GetPartitionElem().Opclass
		if len(written) > 0 {
			switch class, err := binder.NamedOperatorClass(written, like.Method(), method); {
			case err != nil:
				return err
			case !class.Accepts(t):
				return pgerr.New(pgerr.DatatypeMismatch, `operator class "%s" does not accept data type %s`, class.Name, t)
			case class != catalog.FindOperatorClass(like.Method(), "", t):
				if table.Partitioning.Keys[i].Class = class.Name; ordersByBytes(class.Name) {
					table.Partitioning.Keys[i].Collator = collation.Collator{}
				}
			}
		}
		if !t.Ordered() || like.Hashed && !builtin.Hashable(t) || !like.Hashed && t == types.Xid {
			return pgerr.New(pgerr.UndefinedObject, `data type %s has no default operator class for access method "%s"`, t, method).
				WithHint("You must specify a %[1]s operator class or define a default %[1]s operator class for the data type.", method)
		}
	}
	return nil
}

func checkHeritable(table *catalog.Relation) error {
	if table.FindConstraint(func(k catalog.Constraint) bool { return k.NoInherit }) != nil {
		return pgerr.New(pgerr.InvalidTableDefinition, `cannot add NO INHERIT constraint to partitioned table "%s"`, table.Name)
	}
	return nil
}

// createPartition is CREATE TABLE ... PARTITION OF.
func (c *command) createPartition(d *tableDefinition, stmt *pg_query.CreateStmt) error {
	parent, err := c.owning().openRelation(stmt.InhRelations[0].GetRangeVar(), storage.AccessExclusive)
	switch {
	case err != nil:
		return err
	case parent.Kind != catalog.KindTable:
		return pgerr.New(pgerr.WrongObjectType, `inherited relation "%s" is not a table or foreign table`, parent.Name)
	}
	if err := cmp.Or(checkNotSystem(parent), c.checkSamePersistence("create", parent, d.table)); err != nil {
		return err
	}
	if err := cmp.Or(c.chooseTablespace(d.table, stmt.Tablespacename, parent.Tablespace, stmt.Partspec != nil), c.inheritColumns(d, parent, stmt.TableElts)); err != nil {
		return err
	}
	if parent.Partitioning == nil {
		return pgerr.New(pgerr.InvalidObjectDefinition, `"%s" is not partitioned`, parent.Name)
	}
	bound, err := c.readBound(parent, d.table.Name, stmt.Partbound)
	if err != nil {
		return err
	}
	if err := c.finishTable(d, stmt); err != nil {
		return err
	}
	table := c.snapshot().Relation(d.table.OID)
	if table.PrimaryKey() != nil && parent.PrimaryKey() != nil {
		return multiplePrimaryKeys(table)
	}
	return c.join(parent, table, bound)
}

func (c *command) checkSamePersistence(verb string, parent, table *catalog.Relation) error {
	switch s := c.snapshot(); {
	case s.IsTemporary(table) && !s.IsTemporary(parent):
		return pgerr.New(pgerr.WrongObjectType, `cannot %s a temporary relation as partition of permanent relation "%s"`, verb, parent.Name)
	case !s.IsTemporary(table) && s.IsTemporary(parent):
		return pgerr.New(pgerr.WrongObjectType, `cannot %s a permanent relation as partition of temporary relation "%s"`, verb, parent.Name)
	case s.IsOthersTemporary(parent):
		return pgerr.New(pgerr.WrongObjectType, "cannot %s as partition of temporary relation of another session", verb)
	case s.IsOthersTemporary(table):
		return pgerr.New(pgerr.WrongObjectType, "cannot attach temporary relation of another session as partition")
	}
	return nil
}

// inherited returns a table's column as another gets it, still without its default.
func inherited(column catalog.Column) catalog.Column {
	column.Default, column.DefaultOID, column.DefaultUses, column.Inherited = "", 0, nil, false
	column.Identity, column.Sequence, column.StatisticsTarget, column.Options = 0, 0, nil, nil
	return column
}

// inheritColumns gives a new table the columns of its parent, with the options that its elements have for them.
func (c *command) inheritColumns(d *tableDefinition, parent *catalog.Relation, elements []*pg_query.Node) (err error) {
	options := map[string][]*pg_query.Node{}
	for _, element := range elements {
		def := element.GetColumnDef()
		switch _, repeated := options[def.GetColname()]; {
		case def == nil:
			err = d.addConstraint(element.GetConstraint(), words(element.GetConstraint().Keys))
		case repeated:
			err = pgerr.New(pgerr.DuplicateColumn, `column "%s" specified more than once`, def.Colname)
		case parent.FindColumn(def.Colname) < 0:
			err = pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, def.Colname)
		default: // As in PostgreSQL, the collation is the parent's whatever is written.
			options[def.Colname], err = def.Constraints, checkColumnOptions(parent.Columns[parent.FindColumn(def.Colname)], def.Constraints)
		}
		if err != nil {
			return err
		}
	}
	for i, source := range liveColumns(parent) {
		column := inherited(source)
		column.NotNull = false
		if err := c.addColumn(d, column, options[source.Name]); err != nil {
			return err
		}
		d.table.Columns[i].NotNull = d.table.Columns[i].NotNull || source.NotNull
		if d.defaults[i] == nil && source.Default != "" {
			if d.defaults[i], err = parser.ParseExpr(source.Default); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkColumnOptions(source catalog.Column, options []*pg_query.Node) error {
	for _, node := range options {
		switch kind := node.GetConstraint().Contype; {
		case kind == pg_query.ConstrType_CONSTR_IDENTITY:
			return pgerr.New(pgerr.FeatureNotSupported, "identity columns are not supported on partitions")
		case kind == pg_query.ConstrType_CONSTR_DEFAULT && source.Generated:
			return errOverridesGeneration(source.Name, "default")
		case kind == pg_query.ConstrType_CONSTR_GENERATED && !source.Generated:
			return errAddsGeneration(source.Name)
		}
	}
	return nil
}

// lockFamily locks the descendants of a locked table, and returns it with them, each after its parent.
func (c *command) lockFamily(root *catalog.Relation, mode storage.LockMode) ([]*catalog.Relation, error) {
	family := []*catalog.Relation{root}
	for i := 0; i < len(family); i++ {
		children, err := c.lockChildren(family[i], mode)
		if err != nil {
			return nil, err
		}
		family = append(family, children...)
	}
	return family, nil
}

// lockFamilyOf locks a table, if it is still there, and its descendants.
func (c *command) lockFamilyOf(oid types.OID, mode storage.LockMode) error {
	root, err := c.lockOID(oid, mode)
	if root != nil {
		_, err = c.lockFamily(root, mode)
	}
	return err
}

// lockChildren locks a locked table's own partitions.
func (c *command) lockChildren(parent *catalog.Relation, mode storage.LockMode) (children []*catalog.Relation, err error) {
	for _, oid := range c.snapshot().Partitions(parent.OID).All() {
		child, err := c.lockOID(oid, mode)
		if err = cmp.Or(err, c.Env.Interrupted()); err != nil {
			return nil, err
		}
		if child != nil && child.Partition != nil && child.Partition.Parent == parent.OID {
			children = append(children, child)
		}
	}
	return children, nil
}
