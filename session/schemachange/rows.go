package schemachange

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// rowsPerMessage is about the bytes of rows that go in one message.
const rowsPerMessage = 256 << 10

// A refill sends some columns of all a table's rows again.
type refill struct {
	table   *catalog.Relation
	columns []int
	ways    []catalog.Publishing
}

// refill has the subscriber empty a table before its columns change, and fill it afterwards. Changing
// names the columns that are dropped or get other values.
func (c *tableChange) refill(t *version, changing []string) {
	if t.Partitioning != nil && !c.p.ViaRoot {
		for _, partition := range c.after.Children(t.Relation) {
			if v := versionOf(c.after, c.p, partition); v != nil {
				c.refill(v, changing)
			}
		}
		return
	}
	c.add(c.p, emptying, Step{Kind: Empty, Schema: t.name().schema, Name: t.Name, Columns: changing})
	c.run(c.p, refilling, Refilled, t.name(), "")
	columns := t.how.Columns()
	i := slices.IndexFunc(c.refills, func(r refill) bool { return r.table.OID == t.OID && slices.Equal(r.columns, columns) })
	if i < 0 {
		i, c.refills = len(c.refills), append(c.refills, refill{table: t.Relation, columns: columns})
	}
	c.refills[i].ways = append(c.refills[i].ways, t.how)
}

// Only goes before the name of a table, to spare its heirs: each is replicated by itself.
func Only(table *catalog.Relation) string {
	if table.HasHeirs {
		return "ONLY "
	}
	return ""
}

// logRows logs each row once, for all the publications whose filters pass it.
func (s *script) logRows(r refill) error {
	var names, filters []string
	for _, i := range r.columns {
		names = append(names, quoted(r.table.Columns[i].Name))
	}
	for _, how := range r.ways {
		filters = append(filters, "("+cmp.Or(how.Filter(), "true")+") IS TRUE")
	}
	table := nameIn(s.after, r.table)
	w := &rowWriter{script: s, refill: r, on: table, places: map[string]int{}}
	w.head = "INSERT INTO " + table.String() + " (" + strings.Join(names, ", ") + ") OVERRIDING SYSTEM VALUE VALUES "
	if err := s.Read("SELECT "+strings.Join(append(names, filters...), ", ")+" FROM "+Only(r.table)+table.String(), w.add); err != nil {
		return err
	}
	return w.flush()
}

// A rowWriter builds an INSERT for each set of publications.
type rowWriter struct {
	*script
	refill
	on      name
	head    string
	places  map[string]int // in inserts, by a byte for each publication
	inserts []insert
	size    int
}

func (w *rowWriter) add(batch *types.Batch) error {
	var text []byte
	passed := make([]byte, len(w.ways))
	for _, row := range batch.Sel {
		for i, v := range batch.Columns[len(w.columns):][:len(passed)] {
			passed[i] = byte(v.Get(row).Int)
		}
		if !slices.Contains(passed, 1) {
			continue
		}
		insert, separator := w.insertFor(passed), ", ("
		before := len(insert.sql)
		if before == 0 {
			separator = w.head + "("
		}
		for i, column := range w.columns {
			literal := "NULL"
			if v := batch.Columns[i]; !v.IsNull(row) {
				text = types.AppendText(text[:0], w.Env.Style, w.table.Columns[column].Type, v, row)
				literal = expr.QuoteLiteral(string(text))
			}
			insert.sql, separator = append(append(insert.sql, separator...), literal...), ", "
		}
		insert.sql = append(insert.sql, ')')
		if w.size += len(insert.sql) - before; w.size >= rowsPerMessage {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

type insert struct {
	sql          []byte
	publications []catalog.PublicationRef
}

func (w *rowWriter) insertFor(passed []byte) *insert {
	place, known := w.places[string(passed)]
	if !known {
		place, w.inserts = len(w.inserts), append(w.inserts, insert{})
		w.places[string(passed)] = place
		for i, how := range w.ways {
			if passed[i] == 1 {
				w.inserts[place].publications = append(w.inserts[place].publications, how.Ref())
			}
		}
	}
	return &w.inserts[place]
}

func (w *rowWriter) flush() error {
	var steps []Step
	for _, insert := range w.inserts {
		steps = append(steps, Step{Kind: Rows, Schema: w.on.schema, Name: w.on.name, SQL: string(insert.sql), Publications: insert.publications})
	}
	clear(w.places)
	w.inserts, w.size = nil, 0
	return logSteps(w.Storage, steps, true)
}
