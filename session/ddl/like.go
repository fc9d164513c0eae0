package ddl

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// likeOptions is the parser's set of what LIKE includes.
type likeOptions uint32

const (
	likeComments likeOptions = 1 << iota
	likeCompression
	likeConstraints
	likeDefaults
	likeGenerated
	likeIdentity
	likeIndexes
	likeStatistics
	likeStorage
)

func (o likeOptions) has(option likeOptions) bool { return o&option != 0 }

// like is a LIKE clause whose columns have been added.
type like struct {
	source  *catalog.Relation
	options likeOptions
}

// addLike adds the columns and checks of another relation to a new table.
func (c *command) addLike(d *tableDefinition, clause *pg_query.TableLikeClause) error {
	source, err := c.openRelation(clause.Relation, storage.AccessShare)
	if err != nil {
		return pgerr.From(err).At(clause.Relation.Location)
	}
	if of := catalog.SecurableOf(source); of.Kind == acl.Table || of.Kind == acl.Type {
		if err := c.require(source, of.Kind.All()&(acl.Select|acl.Usage)); err != nil {
			return err
		}
	} else {
		return pgerr.From(wrongKind(source, `relation "%s" is invalid in LIKE clause`, source.Name)).At(clause.Relation.Location)
	}
	options := likeOptions(clause.Options)
	for _, column := range source.Columns {
		if column.Dropped {
			continue
		}
		if err := c.addColumnLike(d, column, options); err != nil {
			return err
		}
	}
	for _, check := range source.Constraints {
		if check.Kind != catalog.Check || !options.has(likeConstraints) {
			continue
		}
		condition, err := parser.ParseExpr(check.Check)
		if err != nil {
			return err
		}
		d.checks = append(d.checks, &pg_query.Constraint{Conname: check.Name, RawExpr: condition, IsNoInherit: check.NoInherit})
	}
	d.likes = append(d.likes, like{source, options})
	return nil
}

func (c *command) addColumnLike(d *tableDefinition, source catalog.Column, options likeOptions) (err error) {
	column := inherited(source)
	column.Generated = source.Generated && options.has(likeGenerated)
	if !options.has(likeStorage) {
		column.Strategy = catalog.DefaultStrategy(column.Type)
	}
	if !options.has(likeCompression) {
		column.Compression, column.CompressionOptions = "", nil
	}
	var value *pg_query.Node
	switch {
	case column.Generated || source.Default != "" && !source.Generated && options.has(likeDefaults):
		value, err = parser.ParseExpr(source.Default)
	case source.Identity != 0 && options.has(likeIdentity):
		column.Identity = source.Identity
		err = c.createIdentitySequence(d, &column, len(d.table.Columns), nil, optionsOf(c.snapshot().Relation(source.Sequence).Sequence))
	}
	d.table.Columns, d.defaults = append(d.table.Columns, column), append(d.defaults, value)
	return err
}

// optionsOf returns the options that make another such sequence.
func optionsOf(s *catalog.Sequence) sequenceOptions {
	return sequenceOptions{cycle: &s.Cycle, numbers: map[string]*int64{
		"start": &s.Start, "increment": &s.Increment, "minvalue": &s.Min, "maxvalue": &s.Max, "cache": &s.Cache,
	}}
}

// finishLike gives a stored table what else a LIKE clause includes.
func (c *command) finishLike(table *catalog.Relation, l like) error {
	place := func(column int) int { return table.FindColumn(l.source.Columns[column].Name) }
	copyComment := func(class, from, holder, to types.OID) error {
		if !l.options.has(likeComments) {
			return nil
		}
		return c.editor.CopyComment(catalog.Address{Class: class, Object: from}, holder, catalog.Address{Class: class, Object: to})
	}
	var err error
	for i, column := range l.source.Columns {
		if !column.Dropped && l.options.has(likeComments) && err == nil {
			err = c.editor.CopyComment(catalog.ColumnAddress(l.source.OID, i), table.OID, catalog.ColumnAddress(table.OID, place(i)))
		}
	}
	for _, check := range l.source.Constraints {
		if check.Kind == catalog.Check && l.options.has(likeConstraints) && err == nil {
			err = copyComment(catalog.ConstraintCatalog, check.OID, table.OID, table.FindConstraint(constraintNamed(check.Name)).OID)
		}
	}
	for _, oid := range l.source.Indexes {
		if model := c.snapshot().Relation(oid); model != nil && l.options.has(likeIndexes) && err == nil {
			var index *catalog.Relation
			if index, err = c.copyIndex(l.source, model, table); err == nil {
				err = copyComment(catalog.ClassCatalog, oid, index.OID, index.OID)
			}
		}
	}
	for _, x := range l.source.Statistics {
		if l.options.has(likeStatistics) && c.snapshot().Schema(x.Schema) != nil && err == nil {
			if err = c.addStatistics(table, catalog.Statistics{Columns: catalog.MapColumns(l.source, table, x.Columns), Kinds: x.Kinds}); err == nil {
				err = copyComment(catalog.StatisticsCatalog, x.OID, table.OID, table.Statistics[len(table.Statistics)-1].OID)
			}
		}
	}
	return err
}

// copyIndex gives a table an index, and its constraint if it has one, like that of a source whose
// columns have the same names. It stores the table if that changes.
func (c *command) copyIndex(source, model, table *catalog.Relation) (*catalog.Relation, error) {
	place := func(column int) int { return table.FindColumn(source.Columns[column].Name) }
	index := &catalog.Relation{
		Schema: table.Schema, Kind: catalog.KindIndex, Owner: table.Owner, Index: model.Index.For(table.OID, place),
		Columns: model.Columns, Options: model.Options, Uses: model.Uses,
	}
	index.Index.State, index.Index.Parent = catalog.IndexValid, 0
	if index.Index.Primary && table.PrimaryKey() != nil {
		return nil, multiplePrimaryKeys(table)
	}
	if err := c.chooseTablespace(index, "", model.Tablespace, false); err != nil {
		return nil, err
	}
	isKey := source.KeyOf(model) != nil
	if _, err := c.nameIndex(table, index, "", isKey); err != nil {
		return nil, err
	}
	if err := c.buildIndex(table, index); err != nil || !isKey {
		return index, err
	}
	return index, c.addKeyOver(table, index)
}
