package stats

import (
	"sync"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/storage"
)

// unstoredRows is the size assumed for a relation whose rows are computed.
const unstoredRows = 100

// Cache holds the statistics of one instance. It is safe for concurrent use.
type Cache struct {
	database *storage.Database

	mu     sync.Mutex
	tables map[storage.RelID]map[subject]*entry
}

type entry struct {
	mu sync.Mutex // held while a planner computes the description, so that only one does
	description
}

// description is a column's statistics, with the state of the table that they describe.
type description struct {
	column        *Column
	rows, changes int64
	// undone counts the uncommitted changes that were read past, beyond one a row. The next reading waits
	// for as many more, or else a transaction that changes a table over and over would take quadratic time.
	undone int64
}

// NewCache returns an empty cache.
func NewCache(database *storage.Database) *Cache {
	return &Cache{database: database, tables: map[storage.RelID]map[subject]*entry{}}
}

// Table returns the present size of a table, in constant time.
func (c *Cache) Table(rel *catalog.Relation) Table {
	table := c.database.Table(rel.Storage)
	if table == nil {
		return Table{Rows: unstoredRows, Blocks: 1}
	}
	return Table{Rows: float64(max(table.LiveRows(), 0)), Blocks: table.Blocks(), Bytes: table.Bytes()}
}

// Column describes a column, never as nil. It reads the table on first use, and again once a tenth
// of the rows have changed. The caller holds a lock on the table.
func (c *Cache) Column(rel *catalog.Relation, column int) *Column {
	return c.Derived(rel, columnOf(rel, column))
}

// Derived is Column for any derivation.
func (c *Cache) Derived(rel *catalog.Relation, d *Derivation) *Column {
	t, table := d.Type, c.database.Table(rel.Storage)
	if table == nil {
		return unknown(t, unstoredRows)
	}
	e := c.entry(rel.Storage, subject{d.Index, d.Key})
	e.mu.Lock()
	defer e.mu.Unlock()
	rows := table.LiveRows()
	if e.column != nil && max(table.Changes()-e.changes-e.undone, rows-e.rows, e.rows-rows) <= e.rows/10 {
		return e.column
	}
	taken, _, err := c.describe(table, d)
	if err != nil { // The statement meets the fault itself if it matters.
		return unknown(t, float64(rows))
	}
	e.description = taken
	return e.column
}

func (c *Cache) describe(table *storage.Table, d *Derivation) (description, Reading, error) {
	rows, changes := table.LiveRows(), table.Changes()
	s, err := c.survey(table, d)
	if err != nil {
		return description{}, Reading{}, err
	}
	return description{s.summarize(d.Type, float64(rows)), rows, changes, max(int64(s.undone)-rows, 0)}, Reading{s.blocksRead, s.rows, len(s.sample) + s.tooLong}, nil
}

func (c *Cache) entry(table storage.RelID, of subject) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tables[table] == nil {
		c.tables[table] = map[subject]*entry{}
	}
	if c.tables[table][of] == nil {
		c.tables[table][of] = new(entry)
	}
	return c.tables[table][of]
}

// Reading is how much of a table was read to describe a column.
type Reading struct{ Blocks, Rows, Sampled int }

// Analyze describes a column of a stored table afresh. Meanwhile plans get what it replaces.
func (c *Cache) Analyze(rel *catalog.Relation, column int) (Reading, error) {
	taken, read, err := c.describe(c.database.Table(rel.Storage), columnOf(rel, column))
	if err == nil {
		e := c.entry(rel.Storage, subject{key: column})
		e.mu.Lock()
		defer e.mu.Unlock()
		e.description = taken
	}
	return read, err
}

// Has reports whether a column has been described.
func (c *Cache) Has(rel *catalog.Relation, column int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tables[rel.Storage][subject{key: column}] != nil
}

// Forget drops what is known of a table.
func (c *Cache) Forget(table storage.RelID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.tables, table)
}
