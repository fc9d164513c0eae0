package ddl

import (
	"cmp"
	"fmt"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// serialTypes has the integer type that each serial type stands for.
var serialTypes = map[string]*types.Type{
	"smallserial": types.Int2, "serial2": types.Int2, "serial": types.Int4, "serial4": types.Int4, "bigserial": types.Int8, "serial8": types.Int8,
}

func (c *command) createSequence(stmt *pg_query.CreateSeqStmt) error {
	sequence, existing, err := c.newRelation(stmt.Sequence, catalog.KindSequence)
	switch {
	case err != nil:
		return err
	case existing != nil:
		return c.skip(stmt.IfNotExists, duplicateRelation(sequence.Name))
	}
	options, err := c.readSequenceOptions(stmt.Options)
	if err != nil {
		return err
	}
	return c.defineSequence(sequence, options)
}

// defineSequence creates a sequence whose name is locked.
func (c *command) defineSequence(sequence *catalog.Relation, options sequenceOptions) (err error) {
	var state storage.SequenceState
	if sequence.Sequence, err = options.apply(nil, &state); err != nil {
		return err
	}
	sequence.Computed = true
	for _, column := range []catalog.Column{
		newColumn("last_value", expr.Of(types.Int8)), newColumn("log_cnt", expr.Of(types.Int8)), newColumn("is_called", expr.Of(types.Bool)),
	} {
		column.NotNull = true
		sequence.Columns = append(sequence.Columns, column)
	}
	if sequence.OID, err = c.editor.NewOID(); err != nil {
		return err
	}
	if err := c.setOwner(sequence, options.owner); err != nil {
		return err
	}
	return c.restartSequence(sequence, state)
}

func (c *command) alterSequence(stmt *pg_query.AlterSeqStmt) error {
	sequence, err := c.openAltered(stmt.Sequence, storage.ShareRowExclusive, stmt.MissingOk)
	switch {
	case sequence == nil:
		return err
	case sequence.Kind != catalog.KindSequence:
		return notA(catalog.KindSequence, sequence)
	}
	options, err := c.readSequenceOptions(stmt.Options)
	if err != nil {
		return err
	}
	return c.changeSequence(sequence, options)
}

// changeSequence applies options to a locked sequence.
func (c *command) changeSequence(sequence *catalog.Relation, options sequenceOptions) (err error) {
	sequence, state := sequence.Clone(), c.stateOf(sequence)
	if sequence.Sequence, err = options.apply(sequence.Sequence, &state); err != nil {
		return err
	}
	if err := c.setOwner(sequence, options.owner); err != nil {
		return err
	}
	if options.as == nil && options.cycle == nil && len(options.numbers) == 0 {
		return c.editor.Put(sequence)
	}
	return c.restartSequence(sequence, state)
}

// stateOf reads a sequence, under a lock that keeps out nextval.
func (c *command) stateOf(sequence *catalog.Relation) storage.SequenceState {
	return c.Database.Sequence(sequence.Storage).State()
}

// restartSequence stores a clone of a sequence with a new counter, so that a rollback brings back the old.
func (c *command) restartSequence(sequence *catalog.Relation, state storage.SequenceState) (err error) {
	if err := c.dropStorage(sequence); err != nil {
		return err
	}
	if sequence.Storage, err = c.Tx.CreateSequence(state, c.snapshot().Persistence(sequence)); err != nil {
		return err
	}
	return c.editor.Put(sequence)
}

// setOwner applies OWNED BY, if there are names, to a clone of a sequence.
func (c *command) setOwner(sequence *catalog.Relation, names []string) error {
	switch {
	case names == nil:
		return nil
	case sequence.Sequence.Identity:
		return c.errLinked(sequence, "cannot change ownership of identity sequence")
	case slices.Equal(names, []string{"none"}):
		sequence.Sequence.Table, sequence.Sequence.Column = 0, 0
		return nil
	case len(names) == 1:
		return pgerr.New(pgerr.SyntaxError, "invalid OWNED BY option").WithHint("Specify OWNED BY table.column or OWNED BY NONE.")
	}
	name, err := relationNamed(names[:len(names)-1])
	if err != nil {
		return err
	}
	table, err := c.openRelation(name, storage.AccessShare)
	switch {
	case err != nil:
		return err
	case table.Kind != catalog.KindTable && table.Kind != catalog.KindView:
		return wrongKind(table, `sequence cannot be owned by relation "%s"`, table.Name)
	case table.Owner != sequence.Owner:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "sequence must have same owner as table it is linked to")
	case table.Schema != sequence.Schema:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "sequence must be in same schema as table it is linked to")
	}
	column := names[len(names)-1]
	if sequence.Sequence.Table, sequence.Sequence.Column = table.OID, table.FindColumn(column); sequence.Sequence.Column < 0 {
		return undefinedColumn(table, column)
	}
	return nil
}

// eachOwnedSequence locks the sequences of a locked table, and hands a clone of each to change.
func (c *command) eachOwnedSequence(table *catalog.Relation, change func(*catalog.Relation) error) error {
	for listed := range c.snapshot().OwnedSequences(table.OID) {
		sequence, err := c.lockOID(listed.OID, storage.AccessExclusive)
		if sequence != nil && sequence.Sequence.Table == table.OID {
			err = change(sequence.Clone())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// setSequenceUnlogged changes the persistence of a clone of a locked sequence.
func (c *command) setSequenceUnlogged(sequence *catalog.Relation, unlogged bool) error {
	if sequence.Unlogged == unlogged {
		return nil
	}
	sequence.Unlogged = unlogged
	return c.restartSequence(sequence, c.stateOf(sequence))
}

// serialConstraints creates the sequence of the column that is about to be added, and returns the
// DEFAULT and NOT NULL that its serial type stands for.
func (c *command) serialConstraints(d *tableDefinition, column catalog.Column) ([]*pg_query.Node, error) {
	sequence, err := c.placeSequence(d.table, column.Name, nil)
	if err != nil {
		return nil, err
	}
	if err := c.defineSequence(sequence, sequenceOptions{as: column.Type}); err != nil {
		return nil, err
	}
	d.serials = append(d.serials, serial{sequence.OID, len(d.table.Columns)})
	next, err := parser.ParseExpr(fmt.Sprintf("nextval('%d'::regclass)", sequence.OID))
	constraint := func(kind pg_query.ConstrType, value *pg_query.Node) *pg_query.Node {
		return &pg_query.Node{Node: &pg_query.Node_Constraint{Constraint: &pg_query.Constraint{Contype: kind, RawExpr: value, Location: -1}}}
	}
	return []*pg_query.Node{constraint(pg_query.ConstrType_CONSTR_DEFAULT, next), constraint(pg_query.ConstrType_CONSTR_NOTNULL, nil)}, err
}

// serial is a new sequence and the place of the column that is to own it.
type serial struct {
	sequence types.OID
	column   int
}

// ownSerials ties the sequences of serial and identity columns to their table, once that is stored.
func (c *command) ownSerials(d *tableDefinition) (err error) {
	for _, s := range d.serials {
		sequence := c.snapshot().Relation(s.sequence).Clone()
		sequence.Sequence.Table, sequence.Sequence.Column = d.table.OID, s.column
		sequence.Sequence.Identity = d.table.Columns[s.column].Sequence == s.sequence
		err = cmp.Or(err, c.editor.Put(sequence))
	}
	return err
}
