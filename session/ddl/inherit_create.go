package ddl

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// A mergedColumn is what the definitions with one name have come to so far.
type mergedColumn struct {
	catalog.Column
	written   *pg_query.Node // the table's own default or generation expression
	inherited string         // that of its parents
	disputed  bool           // they have several
}

// inherit is INHERITS. It puts the columns of the parents before those that a new table has, and merges namesakes.
func (c *command) inherit(d *tableDefinition, names []*pg_query.Node) error {
	if err := checkColumns(d.table); err != nil {
		return err
	}
	var parents []*catalog.Relation
	for _, name := range names {
		parent, err := c.openParent(d.table, name.GetRangeVar())
		if err != nil {
			return err
		}
		parents, d.table.Inherits = append(parents, parent), append(d.table.Inherits, parent.OID)
	}
	columns, err := c.mergeParents(parents)
	if err != nil {
		return err
	}
	defined, places := d.table.Columns, make([]int, len(d.table.Columns))
	d.table.Columns = make([]catalog.Column, len(columns))
	for i, column := range columns { // They keep these places, which the checks note.
		d.table.Columns[i] = column.Column
	}
	if err := c.inheritChecks(d.table, parents); err != nil {
		return err
	}
	for i, own := range defined {
		if places[i] = findMerged(columns, own.Name); places[i] < 0 {
			places[i], columns = len(columns), append(columns, mergedColumn{Column: own})
		} else if err := c.mergeOwn(&columns[places[i]], own, d.defaults[i] != nil, places[i] != i); err != nil {
			return err
		}
		columns[places[i]].written = d.defaults[i]
	}
	for i := range d.serials {
		d.serials[i].column = places[d.serials[i].column]
	}
	d.table.Columns, d.defaults = nil, nil
	for _, column := range columns {
		value, err := column.value()
		if err != nil {
			return err
		}
		d.table.Columns, d.defaults = append(d.table.Columns, column.Column), append(d.defaults, value)
	}
	return nil
}

func findMerged(columns []mergedColumn, name string) int {
	return slices.IndexFunc(columns, func(m mergedColumn) bool { return m.Name == name })
}

func (c *command) mergeParents(parents []*catalog.Relation) (columns []mergedColumn, _ error) {
	for _, parent := range parents {
		for _, source := range liveColumns(parent) {
			i := findMerged(columns, source.Name)
			if i < 0 {
				column := inherited(source)
				column.Inherited = true
				columns = append(columns, mergedColumn{Column: column, inherited: source.Default})
				continue
			}
			m := &columns[i]
			c.noticeMerge(`merging multiple inherited definitions of column "%s"`, m.Name)
			if err := c.mergeStorage(m, source, "inherited column"); err != nil {
				return nil, err
			}
			if m.Generated != source.Generated {
				return nil, pgerr.New(pgerr.DatatypeMismatch, `inherited column "%s" has a generation conflict`, m.Name)
			}
			m.inherited = cmp.Or(m.inherited, source.Default)
			m.disputed = m.disputed || source.Default != "" && source.Default != m.inherited
		}
		if len(columns) > maxColumns {
			return nil, errTooManyColumns()
		}
	}
	return columns, nil
}

// mergeStorage merges what says which values a column holds, and how.
func (c *command) mergeStorage(m *mergedColumn, other catalog.Column, noun string) error {
	conflict := func(noun, what, have, want string) error {
		return pgerr.New(pgerr.DatatypeMismatch, `%s "%s" has a %s conflict`, noun, m.Name, what).WithDetail("%s versus %s", have, want)
	}
	switch {
	case m.Type.OID != other.Type.OID || m.Typmod != other.Typmod:
		return conflict(noun, "type", types.FormatType(m.Type, m.Typmod), types.FormatType(other.Type, other.Typmod))
	case m.EffectiveCollation().OID != other.EffectiveCollation().OID:
		return c.versusCollation(pgerr.New(pgerr.CollationMismatch, `%s "%s" has a collation conflict`, noun, m.Name), m.Column, other)
	case m.Strategy != other.Strategy:
		return conflict(noun, "storage parameter", strategyWords[m.Strategy], strategyWords[other.Strategy])
	case m.Compression == "":
		m.Compression, m.CompressionOptions = other.Compression, other.CompressionOptions
	case other.Compression != "" && other.Compression != m.Compression:
		return conflict("column", "compression method", m.Compression, other.Compression)
	}
	m.NotNull = m.NotNull || other.NotNull
	return nil
}

var strategyWords = map[catalog.Strategy]string{catalog.Plain: "PLAIN", catalog.External: "EXTERNAL", catalog.Extended: "EXTENDED", catalog.Main: "MAIN"}

func (c *command) versusCollation(err *pgerr.Error, a, b catalog.Column) error {
	s := c.snapshot()
	return err.WithDetail(`"%s" versus "%s"`, s.Collation(a.EffectiveCollation().OID).Name, s.Collation(b.EffectiveCollation().OID).Name)
}

// mergeOwn merges a column that the statement defines with an inherited one.
func (c *command) mergeOwn(m *mergedColumn, own catalog.Column, hasValue, moves bool) error {
	if moves {
		c.Notice(pgerr.New(pgerr.SuccessfulCompletion, `moving and merging column "%s" with inherited definition`, m.Name).
			WithDetail("User-specified column moved to the position of the inherited column."))
	} else {
		c.noticeMerge(`merging column "%s" with inherited definition`, m.Name)
	}
	if own.Strategy == catalog.DefaultStrategy(own.Type) { // It has not chosen one.
		own.Strategy = m.Strategy
	}
	if err := c.mergeStorage(m, own, "column"); err != nil {
		return err
	}
	m.Inherited, m.Identity, m.Sequence = false, own.Identity, own.Sequence
	switch {
	case own.Identity != 0 && m.Generated:
		return errOverridesGeneration(m.Name, "identity")
	case own.Generated && !m.Generated:
		return errAddsGeneration(m.Name)
	case hasValue && m.Generated && !own.Generated:
		return errOverridesGeneration(m.Name, "default")
	}
	return nil
}

func errOverridesGeneration(column, by string) error {
	return pgerr.New(pgerr.InvalidColumnDefinition, `column "%s" inherits from generated column but specifies %s`, column, by)
}

func errAddsGeneration(column string) error {
	return pgerr.New(pgerr.InvalidColumnDefinition, `child column "%s" specifies generation expression`, column).
		WithHint("A child table column cannot be generated unless its parent column is.")
}

// value returns the column's default or generation expression, or nil.
func (m *mergedColumn) value() (*pg_query.Node, error) {
	several, one := "default values", "a default"
	if m.Generated {
		several, one = "generation expressions", "a generation expression"
	}
	switch {
	case m.written != nil || m.inherited == "" || m.Identity != 0:
		return m.written, nil
	case m.disputed:
		return nil, pgerr.New(pgerr.InvalidColumnDefinition, `column "%s" inherits conflicting %s`, m.Name, several).
			WithHint("To resolve the conflict, specify %s explicitly.", one)
	}
	return parser.ParseExpr(m.inherited)
}

func (c *command) inheritChecks(table *catalog.Relation, parents []*catalog.Relation) error {
	for _, parent := range parents {
		for _, check := range parent.Constraints {
			switch own := table.FindConstraint(constraintNamed(check.Name)); {
			case !check.Heritable():
			case own == nil:
				check.NotValid = false // There is no row to check.
				if err := c.bequeathCheck(parent, check, table); err != nil {
					return err
				}
			case own.Check != check.Check:
				return pgerr.New(pgerr.DuplicateObject, `check constraint name "%s" appears multiple times but with different expressions`, check.Name)
			}
		}
	}
	return nil
}
