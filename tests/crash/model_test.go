package crash

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/settings"
)

// A state is everything that one worker has stored. Its objects are never changed in place.
type state map[path]*object

// A path names a relation or, without one, a database.
type path struct{ database, relation string }

func (p path) compare(q path) int {
	return cmp.Or(cmp.Compare(p.database, q.database), cmp.Compare(p.relation, q.relation))
}

// An object is a table if it has columns, an index if it has a table, and otherwise a database.
type object struct {
	columns  []string
	rows     map[int][]string // by id, which is the first column
	unlogged bool
	table    string
}

// The first columns of every table but totals. An update of k moves the row, and one of n does not.
const (
	columnID = iota
	columnK
	columnN
	columnBody
	fixedColumns
)

// The tables in which every worker has a part.
var shared, totals = path{settings.Database, "shared"}, path{settings.Database, "totals"}

func (s state) paths(match func(path, *object) bool) (paths []path) {
	for p, o := range s {
		if match(p, o) {
			paths = append(paths, p)
		}
	}
	slices.SortFunc(paths, path.compare)
	return paths
}

// edit replaces a table with a copy whose columns and map of rows may be changed.
func (s state) edit(p path) *object {
	o := *s[p]
	o.columns, o.rows = slices.Clone(o.columns), maps.Clone(o.rows)
	s[p] = &o
	return &o
}

// change replaces each row whose id lies in a range with what f makes of a copy.
func (o *object) change(from, to int, f func(row []string) []string) {
	for id, row := range o.rows {
		if from <= id && id <= to {
			o.rows[id] = f(slices.Clone(row))
		}
	}
}

// crashed returns the states with their unlogged tables empty.
func crashed(states []state) (after []state) {
	for _, s := range states {
		s = maps.Clone(s)
		for _, p := range s.paths(func(_ path, o *object) bool { return o.unlogged }) {
			clear(s.edit(p).rows)
		}
		after = append(after, s)
	}
	return after
}

// difference describes one way in which what was found is not the state, or returns "".
func (s state) difference(found state) string {
	all := func(path, *object) bool { return true }
	if got, want := found.paths(all), s.paths(all); !slices.Equal(got, want) {
		return fmt.Sprintf("found %v, want %v", got, want)
	}
	for p, want := range s {
		if d := want.difference(found[p]); d != "" {
			return fmt.Sprintf("%v: %s", p, d)
		}
	}
	return ""
}

func (o *object) difference(found *object) string {
	if !slices.Equal(found.columns, o.columns) || len(found.rows) != len(o.rows) {
		return fmt.Sprintf("found %d rows of %v, want %d of %v", len(found.rows), found.columns, len(o.rows), o.columns)
	}
	for id, want := range o.rows {
		if !slices.Equal(found.rows[id], want) {
			return fmt.Sprintf("found row %.20q, want %.20q", found.rows[id], want)
		}
	}
	return ""
}

// prefix begins the names of a worker's own objects.
func prefix(worker int) string { return fmt.Sprintf("w%d_", worker) }

// observe reads a worker's state.
func observe(in *session.Instance, worker int) (state, error) {
	found, databases := state{}, []string{settings.Database}
	err := inSession(in, settings.Database, func(c *client) error {
		err := c.run("select datname from pg_database where datname like '%s%%'", prefix(worker))
		for _, row := range c.rows {
			found[path{database: row[0]}], databases = new(object), append(databases, row[0])
		}
		return err
	})
	for _, database := range databases {
		if err == nil {
			err = inSession(in, database, func(c *client) error { return c.observe(database, worker, found) })
		}
	}
	return found, err
}

func (c *client) observe(database string, worker int, found state) (err error) {
	const relations = "select relname, relkind from pg_class where relname like '%s%%' or relname in ('shared', 'totals')"
	if err := c.run(relations, prefix(worker)); err != nil {
		return err
	}
	for _, row := range c.rows {
		switch p := (path{database, row[0]}); {
		case row[1] == "r":
			if found[p], err = c.read(p, worker); err != nil {
				return err
			}
		case !strings.HasSuffix(p.relation, "_pkey"):
			found[p] = new(object)
		}
	}
	return nil
}

// read returns a worker's part of a table.
func (c *client) read(p path, worker int) (*object, error) {
	query := "select * from " + p.relation
	switch p {
	case shared:
		query += fmt.Sprintf(" where id %% %d = %d", workers, worker)
	case totals:
		query = fmt.Sprintf("select id, %sn as n from totals", prefix(worker))
	}
	if err := c.run("%s", query); err != nil {
		return nil, err
	}
	table := &object{columns: c.columns, rows: map[int][]string{}}
	for _, row := range c.rows {
		table.rows[number(row[columnID])] = row
	}
	if len(table.rows) != len(c.rows) {
		return nil, fmt.Errorf("%v has %d ids in %d rows", p, len(table.rows), len(c.rows))
	}
	return table, nil
}

// number is 0 for what is not one, which the comparison of the text then finds.
func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}
