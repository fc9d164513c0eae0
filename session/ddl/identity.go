package ddl

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// identityKind reads the parser's code for ALWAYS or BY DEFAULT.
func identityKind(written *pg_query.Constraint) catalog.IdentityKind {
	return catalog.IdentityKind(written.GeneratedWhen[0])
}

func checkIdentityType(t *types.Type) error {
	if sequenceLimits[t.OID] == 0 {
		return errSequenceOption("identity column type must be smallint, integer, or bigint")
	}
	return nil
}

// addIdentity creates the sequence of a column, which has or is to have that place in the table.
func (c *command) addIdentity(d *tableDefinition, column *catalog.Column, place int, written *pg_query.Constraint) error {
	var name []string
	var rest []*pg_query.Node
	for _, node := range written.Options {
		switch option := node.GetDefElem(); {
		case option.Defname == "as" || option.Defname == "sequence_name" && name != nil:
			return pgerr.New(pgerr.SyntaxError, "conflicting or redundant options").At(option.Location)
		case option.Defname == "sequence_name":
			name = words(option.Arg.GetList().Items)
		default:
			rest = append(rest, node)
		}
	}
	options, err := c.readSequenceOptions(rest)
	if err != nil {
		return err
	}
	column.Identity = identityKind(written)
	return c.createIdentitySequence(d, column, place, name, options)
}

// createIdentitySequence gives the sequence a default name if it has none.
func (c *command) createIdentitySequence(d *tableDefinition, column *catalog.Column, place int, name []string, options sequenceOptions) error {
	if err := checkIdentityType(column.Type); err != nil {
		return err
	}
	sequence, err := c.placeSequence(d.table, column.Name, name)
	if err != nil {
		return err
	}
	options.as, options.owner = column.Type, nil
	if err := c.defineSequence(sequence, options); err != nil {
		return err
	}
	column.Sequence, d.serials = sequence.OID, append(d.serials, serial{sequence.OID, place})
	return nil
}

// placeSequence locks a name for the sequence of a column: the given one, or else the first free default.
func (c *command) placeSequence(table *catalog.Relation, column string, given []string) (*catalog.Relation, error) {
	sequence := &catalog.Relation{Schema: table.Schema, Kind: catalog.KindSequence, Owner: table.Owner, Unlogged: table.Unlogged}
	if given != nil {
		return sequence, c.nameSequence(sequence, given)
	}
	for sequence.Name = range defaultNames(table.Name, []string{column}, "seq") {
		if sequence.Name == table.Name || c.snapshot().RelationByName(table.Schema, sequence.Name) != nil {
			continue
		}
		if existing, err := c.lockName(sequence); err != nil || existing == nil {
			return sequence, err
		}
	}
	return sequence, nil
}

func (c *command) nameSequence(sequence *catalog.Relation, parts []string) error {
	name, err := relationNamed(parts)
	if err != nil {
		return err
	}
	switch schema := c.snapshot().SchemaByName(name.Schemaname); {
	case name.Schemaname == "":
	case schema == nil:
		return undefinedSchema(name.Schemaname)
	case schema.OID != sequence.Schema:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "sequence must be in same schema as table it is linked to")
	}
	sequence.Name = name.Relname
	existing, err := c.lockName(sequence)
	if existing != nil {
		return duplicateRelation(sequence.Name)
	}
	return cmp.Or(err, c.checkDatabase(name), c.checkRowTypeName(sequence))
}

// columnState is the error for a column that is not as an action needs it.
func (a *alteration) columnState(column *catalog.Column, state string) *pgerr.Error {
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `column "%s" of relation "%s" %s`, column.Name, a.table.Name, state)
}

const notIdentity = "is not an identity column"

// makeIdentity is ADD GENERATED ... AS IDENTITY.
func (a *alteration) makeIdentity(i int, written *pg_query.Constraint) error {
	column := &a.table.Columns[i]
	gainsKey := slices.ContainsFunc(a.keys, func(k key) bool { return k.primary() && slices.Contains(k.columns, column.Name) })
	switch err := checkIdentityType(column.Type); {
	case err != nil:
		return err
	case !column.NotNull && !gainsKey:
		return a.columnState(column, "must be declared NOT NULL before identity can be added")
	case column.Identity != 0:
		return a.columnState(column, "is already an identity column")
	case column.Default != "":
		return a.columnState(column, "already has a default value")
	}
	return a.addIdentity(&a.tableDefinition, column, i, written)
}

// setIdentity is SET GENERATED, SET of a sequence's option, and RESTART.
func (a *alteration) setIdentity(column *catalog.Column, list []*pg_query.Node) error {
	if column.Identity == 0 {
		return a.columnState(column, notIdentity)
	}
	var rest []*pg_query.Node
	for i, node := range list {
		switch option := node.GetDefElem(); {
		case option.Defname != "generated":
			rest = append(rest, node)
		case len(rest) < i:
			return pgerr.New(pgerr.SyntaxError, "conflicting or redundant options")
		default:
			column.Identity = catalog.IdentityKind(option.Arg.GetInteger().GetIval())
		}
	}
	options, err := a.readSequenceOptions(rest)
	if err != nil || len(rest) == 0 {
		return err
	}
	return a.changeIdentitySequence(column, options)
}

func (a *alteration) changeIdentitySequence(column *catalog.Column, options sequenceOptions) error {
	sequence, err := a.lockOID(column.Sequence, storage.ShareRowExclusive)
	if err != nil {
		return err
	}
	return a.changeSequence(sequence, options)
}

func (a *alteration) dropIdentity(column *catalog.Column, ifExists bool) error {
	if column.Identity == 0 {
		return a.skip(ifExists, a.columnState(column, notIdentity))
	}
	sequence, err := a.lockOID(column.Sequence, storage.AccessExclusive)
	if err != nil {
		return err
	}
	column.Identity, column.Sequence = 0, 0
	return a.dropAll([]catalog.Object{sequence}, pg_query.DropBehavior_DROP_RESTRICT)
}

// checkNotIdentitySequence comes before DROP SEQUENCE.
func (c *command) checkNotIdentitySequence(relation *catalog.Relation) error {
	if relation.Sequence == nil || !relation.Sequence.Identity {
		return nil
	}
	table := c.snapshot().Relation(relation.Sequence.Table)
	owner := c.describeColumn(table, table.Columns[relation.Sequence.Column])
	return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop %s because %s requires it", c.describe(relation), owner).
		WithHint("You can drop %s instead.", owner)
}

// errLinked refuses to part a sequence from its table.
func (c *command) errLinked(sequence *catalog.Relation, message string) error {
	return pgerr.New(pgerr.FeatureNotSupported, "%s", message).
		WithDetail(`Sequence "%s" is linked to table "%s".`, sequence.Name, c.snapshot().Relation(sequence.Sequence.Table).Name)
}
