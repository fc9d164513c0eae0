package crash

import (
	"encoding/hex"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/settings"
)

const (
	columnList = "(id int primary key, k int, n int, body text)"
	// A table of this many rows has several blocks, and gets no more in bulk.
	manyRows     = 2500
	maxTables    = 3
	maxDatabases = 2
)

// An author makes up one worker's statements. Each method that returns one applies it to the draft.
type author struct {
	*rand.Rand
	worker   int
	names    int
	draft    state
	database string
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func (a *author) newName(kind string) string {
	a.names++
	return fmt.Sprint(prefix(a.worker), kind, a.names)
}

// tables lists those of the session's database, but for totals.
func (a *author) tables() []path {
	return a.draft.paths(func(p path, o *object) bool { return p.database == a.database && o.columns != nil && p != totals })
}

func (a *author) databases() []path {
	return a.draft.paths(func(p path, _ *object) bool { return p.relation == "" })
}

func (a *author) indexes(table path) []path {
	return a.draft.paths(func(p path, o *object) bool { return p.database == table.database && o.table == table.relation })
}

// change returns a statement that may run in a transaction.
func (a *author) change() string {
	tables := a.tables()
	if len(tables) == 0 || len(tables) < maxTables && a.IntN(5) == 0 {
		return a.createTable()
	}
	p := pick(a.Rand, tables)
	if p != shared && a.IntN(4) == 0 {
		return pick(a.Rand, []func(path) string{
			a.createIndex, a.createIndex, a.changeIndex, a.addColumn, a.addColumn, a.changeColumn, a.renameTable, a.removeRows,
		})(p)
	}
	if len(a.draft[p].rows) == 0 {
		return a.insert(p)
	}
	return pick(a.Rand, []func(path) string{a.insert, a.insert, a.update, a.update, a.updateBody, a.delete})(p)
}

// body is short, or long and compressed in its row, or long and in chunks.
func (a *author) body() string {
	raw := make([]byte, pick(a.Rand, []int{4, 4, 100, 1500, 6000})+a.IntN(8))
	for i := range raw {
		raw[i] = byte(a.Uint32())
	}
	if text := hex.EncodeToString(raw); len(raw) > 100 || a.IntN(2) == 0 {
		return text
	}
	return strings.Repeat(hex.EncodeToString(raw), 500)
}

func (a *author) insert(p path) string {
	t := a.draft.edit(p)
	first := a.worker
	for id := range t.rows {
		first = max(first, id+workers)
	}
	count, body := 1+a.IntN(3), a.body()
	if len(t.rows) < manyRows && a.IntN(6) == 0 {
		count, body = a.IntN(manyRows)+1, body[:8]
	}
	last := first + (count-1)*workers
	for id := first; id <= last; id += workers {
		t.rows[id] = append([]string{strconv.Itoa(id), strconv.Itoa(id % 100), "0", body}, slices.Repeat([]string{"1"}, len(t.columns)-fixedColumns)...)
	}
	return fmt.Sprintf("insert into %s select i, i %% 100, 0, '%s'%s from generate_series(%d, %d, %d) i",
		p.relation, body, strings.Repeat(", 1", len(t.columns)-fixedColumns), first, last, workers)
}

// span picks up to so many of a table's rows.
func (a *author) span(t *object, most int) (from, to int, where string) {
	from = pick(a.Rand, slices.Sorted(maps.Keys(t.rows)))
	to = from + a.IntN(most)*workers
	return from, to, fmt.Sprintf("where id between %d and %d and id %% %d = %d", from, to, workers, a.worker)
}

func (a *author) update(p path) string {
	t, column, by := a.draft.edit(p), columnK+a.IntN(2), 1+a.IntN(9)
	from, to, where := a.span(t, pick(a.Rand, []int{1, 10, manyRows}))
	t.change(from, to, func(row []string) []string {
		row[column] = strconv.Itoa(number(row[column]) + by)
		return row
	})
	return fmt.Sprintf("update %s set %s = %[2]s + %d %s", p.relation, t.columns[column], by, where)
}

func (a *author) updateBody(p path) string {
	t, body, kept := a.draft.edit(p), a.body(), pick(a.Rand, []int{0, 10, 5000})
	from, to, where := a.span(t, 4)
	t.change(from, to, func(row []string) []string {
		row[columnBody] = row[columnBody][:min(kept, len(row[columnBody]))] + body
		return row
	})
	return fmt.Sprintf("update %s set body = left(body, %d) || '%s' %s", p.relation, kept, body, where)
}

func (a *author) delete(p path) string {
	t := a.draft.edit(p)
	from, to, where := a.span(t, pick(a.Rand, []int{1, 10, manyRows}))
	maps.DeleteFunc(t.rows, func(id int, _ []string) bool { return from <= id && id <= to })
	return fmt.Sprintf("delete from %s %s", p.relation, where)
}

func (a *author) addToTotal() string {
	id := 1 + a.IntN(totalRows)
	a.draft.edit(totals).change(id, id, func(row []string) []string { return []string{row[0], strconv.Itoa(number(row[1]) + 1)} })
	return fmt.Sprintf("update totals set %sn = %[1]sn + 1 where id = %d", prefix(a.worker), id)
}

func newTable() *object {
	return &object{columns: []string{"id", "k", "n", "body"}, rows: map[int][]string{}}
}

func (a *author) createTable() string {
	t, name, kind := newTable(), a.newName("t"), "table"
	if t.unlogged = a.IntN(4) == 0; t.unlogged {
		kind = "unlogged table"
	}
	a.draft[path{a.database, name}] = t
	return fmt.Sprintf("create %s %s %s", kind, name, columnList)
}

func (a *author) removeRows(p path) string {
	if a.IntN(2) == 0 {
		clear(a.draft.edit(p).rows)
		return "truncate " + p.relation
	}
	for _, index := range a.indexes(p) {
		delete(a.draft, index)
	}
	delete(a.draft, p)
	return "drop table " + p.relation
}

func (a *author) renameTable(p path) string {
	name := a.newName("t")
	for _, index := range a.indexes(p) {
		a.draft[index] = &object{table: name}
	}
	a.draft[path{p.database, name}] = a.draft[p]
	delete(a.draft, p)
	return fmt.Sprintf("alter table %s rename to %s", p.relation, name)
}

func (a *author) createIndex(p path) string {
	name := a.newName("i")
	a.draft[path{p.database, name}] = &object{table: p.relation}
	return fmt.Sprintf("create index %s on %s using %s", name, p.relation, pick(a.Rand, []string{"btree (k)", "btree (k desc, id)", "hash (k)", "hash (body)"}))
}

func (a *author) changeIndex(p path) string {
	if indexes := a.indexes(p); len(indexes) > 0 && a.IntN(3) > 0 {
		index := pick(a.Rand, indexes)
		delete(a.draft, index)
		return "drop index " + index.relation
	}
	return "reindex table " + p.relation
}

func (a *author) addColumn(p path) string {
	t, name, value := a.draft.edit(p), a.newName("c"), pick(a.Rand, []string{"", "7"})
	t.columns = append(t.columns, name)
	t.change(0, math.MaxInt, func(row []string) []string { return append(row, value) })
	if value != "" {
		value = "default " + value
	}
	return fmt.Sprintf("alter table %s add column %s int %s", p.relation, name, value)
}

func (a *author) changeColumn(p path) string {
	t := a.draft.edit(p)
	i := fixedColumns - 1 + a.IntN(len(t.columns)-fixedColumns+1)
	name := t.columns[i]
	switch {
	case i < fixedColumns:
		return fmt.Sprintf("alter table %s alter column %s type %s", p.relation, t.columns[columnK+a.IntN(2)], pick(a.Rand, []string{"int", "bigint", "numeric"}))
	case a.IntN(2) == 0:
		t.columns[i] = a.newName("c")
		return fmt.Sprintf("alter table %s rename column %s to %s", p.relation, name, t.columns[i])
	}
	t.columns = slices.Delete(t.columns, i, i+1)
	t.change(0, math.MaxInt, func(row []string) []string { return slices.Delete(row, i, i+1) })
	return fmt.Sprintf("alter table %s drop column %s", p.relation, name)
}

// maintenance returns a statement that runs outside a transaction.
func (a *author) maintenance() string {
	if a.database == settings.Database && a.IntN(3) == 0 {
		return a.changeDatabase()
	}
	if tables := a.tables(); len(tables) > 0 && a.IntN(4) > 0 {
		return pick(a.Rand, []string{"vacuum ", "vacuum analyze ", "vacuum full "}) + pick(a.Rand, tables).relation
	}
	return "checkpoint"
}

func (a *author) changeDatabase() string {
	databases, template := a.databases(), "template0"
	if len(databases) > 0 {
		template = pick(a.Rand, databases).database
	}
	if len(databases) == maxDatabases {
		maps.DeleteFunc(a.draft, func(p path, _ *object) bool { return p.database == template })
		return "drop database " + template
	}
	name := a.newName("d")
	a.draft[path{database: name}] = new(object)
	for _, p := range a.draft.paths(func(p path, _ *object) bool { return p.database == template }) {
		a.draft[path{name, p.relation}] = a.draft[p]
	}
	return fmt.Sprintf("create database %s template %s", name, template)
}
