package crash

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage/vfs"
)

// indexKinds has an index of each kind, by name.
var indexKinds = [][2]string{
	{"plain", "index %s on item (a, b)"},
	{"called", "index %s on item (doubled(a))"},
	{"hashed", "index %s on item using hash (b)"},
	{"computed", "index %s on item (lower(s) desc, (a + b))"},
	{"pattern", "index %s on item (s text_pattern_ops) include (n)"},
	{"partial", "index %s on item (b) where flag"},
	{"covering", "unique index %s on item (id) include (n, s)"},
	{"elements", "index %s on item using gin (tags, (array[a, b]))"},
	{"parts", "index %s on item using gin (doc) where a is not null"},
	{"paths", "index %s on item using gin (doc jsonb_path_ops)"},
}

// itemMaker makes random values of, and conditions on, the table item.
type itemMaker struct{ *rand.Rand }

func (m itemMaker) one(choices ...string) string { return pick(m.Rand, choices) }
func (m itemMaker) number() string               { return fmt.Sprint(m.IntN(12)) }
func (m itemMaker) word() string {
	return m.one("ab", "Ab", "abc", "ac", "b", "", "é", strings.Repeat("x", 200)+"1", strings.Repeat("x", 200)+"2")
}

func (m itemMaker) list(element func() string) string {
	elements := make([]string, m.IntN(4))
	for i := range elements {
		elements[i] = element()
	}
	return strings.Join(elements, ",")
}

func (m itemMaker) tags() string {
	return "'{" + m.list(func() string { return m.one("NULL", `"`+m.word()+`"`, m.number(), m.number()) }) + "}'"
}

func (m itemMaker) json(depth int) string {
	switch m.IntN(2 + depth) {
	case 0, 1:
		return m.one("1", "1.0", "2", "null", "true", `"`+m.word()+`"`)
	case 2:
		return "[" + m.list(func() string { return m.json(depth - 1) }) + "]"
	}
	return "{" + m.list(func() string { return `"` + m.word() + `":` + m.json(depth-1) }) + "}"
}

var itemColumns = []string{"a", "b", "n", "s", "flag", "tags", "doc"}

func (m itemMaker) value(column string) string {
	if m.IntN(8) == 0 {
		return "null"
	}
	switch column {
	case "n":
		return m.one("1", "1.0", "1.00", "2.5")
	case "s":
		return "'" + m.word() + "'"
	case "flag":
		return m.one("true", "false")
	case "tags":
		return m.tags()
	case "doc":
		return "'" + m.json(3) + "'"
	}
	return m.number()
}

// comparison is a condition of the kind that a predicate's proof looks into.
func (m itemMaker) comparison() string {
	column := m.one("a", "b")
	return m.one(
		column+m.one(" = ", " = ", " < ", " <= ", " > ", " >= ", " <> ", " is distinct from ")+m.number(),
		m.number()+m.one(" < ", " >= ")+column,
		column+m.one(" in (", " not in (")+m.number()+", "+m.number()+")",
		column+m.one(" is null", " is not null"),
		m.one("flag", "not flag", "flag is true", "flag is not true", "flag is not false"))
}

func (m itemMaker) search() string {
	return m.one(m.comparison(), m.comparison(), m.comparison(),
		"lower(s) "+m.one("=", "<", ">=")+" '"+m.word()+"'",
		"s "+m.one("like 'a%'", "like 'ab_'", "like 'é%'", "~ '^ab?'", "^@ 'ab'", "~<~ 'ac'"),
		"tags "+m.one("@>", "<@", "&&", "=")+" "+m.tags(),
		"array["+m.number()+"::int8] <@ array[a, b]",
		"doubled(a) = "+m.number(),
		"doc @> '"+m.json(2)+"'",
		m.one("doc ? '"+m.word()+"'", "doc ?| "+m.tags(), "doc ?& "+m.tags()),
		fmt.Sprint("id < ", m.IntN(300)))
}

func (m itemMaker) condition(depth int, leaf func() string) string {
	if depth == 0 || m.IntN(3) == 0 {
		return leaf()
	}
	return "(" + m.condition(depth-1, leaf) + m.one(" and ", " and ", " or ") + m.condition(depth-1, leaf) + ")"
}

func (m itemMaker) write() string {
	column, some := pick(m.Rand, itemColumns), fmt.Sprintf("id %% 7 = %d and %s", m.IntN(7), m.condition(1, m.search))
	switch m.IntN(8) {
	case 0:
		return "delete from item where " + some
	case 1, 2, 3:
		return fmt.Sprintf("update item set %s = %s where %s", column, m.value(column), some)
	}
	rows := make([]string, 12)
	for i := range rows {
		rows[i] = fmt.Sprint("(", 12*m.IntN(25)+i)
		for _, column := range itemColumns {
			rows[i] += ", " + m.value(column)
		}
		rows[i] += ")"
	}
	return "insert into item values " + strings.Join(rows, ", ") +
		m.one("", " on conflict do nothing", fmt.Sprintf(" on conflict (id) do update set %s = excluded.%[1]s", column))
}

// rowsBy runs a query with some kinds of scan turned off.
func (c *client) rowsBy(t *testing.T, query string, off ...string) [][]string {
	for _, kind := range off {
		must(t, c.run("set enable_%s = off", kind))
	}
	must(t, c.run("%s", query))
	rows := c.rows
	must(t, c.run("reset all"))
	return rows
}

// rareSearches reach the indexes that random conditions might miss.
var rareSearches = []string{
	"a is not null and doc ? 'ab'", "a <> 3 and doc ?& '{b,ac}'", `doc @> '{"ab":1}'`, "tags @> '{3}'", "doubled(a) = 4", "b = 3",
	"flag and b < 2", "s ^@ 'ac'", "lower(s) = 'b'", "a = 1 or b = 2", "id < 9",
}

// compareScans asks random queries of the indexes and of the table, and adds their plans to seen.
func compareScans(t *testing.T, c *client, m itemMaker, predicate string, seen *strings.Builder) {
	for i := range 40 {
		condition := m.condition(2, m.search)
		if i < len(rareSearches) {
			condition = rareSearches[i]
		} else if m.IntN(3) == 0 {
			condition = m.one(predicate+" and ", "") + m.condition(2, m.comparison)
		}
		query := fmt.Sprintf("select %s from item where %s order by %s", m.one("id, n, s", "id, n, s", "*"), condition, m.one("id", "id + 0", "lower(s) desc, id"))
		want := c.rowsBy(t, query, "indexscan", "bitmapscan")
		for _, other := range []string{"indexscan", "bitmapscan"} {
			if got := c.rowsBy(t, query, "seqscan", other); !reflect.DeepEqual(got, want) {
				t.Fatalf("with the predicate %s, and no %s, %s\ngot  %v\nwant %v", predicate, other, query, got, want)
			}
			fmt.Fprintln(seen, c.rowsBy(t, "explain (costs off) "+query, "seqscan", other))
		}
	}
}

func TestEveryKindOfIndexAgreesWithItsTable(t *testing.T) {
	t.Parallel()
	var plans strings.Builder
	for s := *seed; s < *seed+*histories; s++ {
		m, disk := itemMaker{rand.New(rand.NewPCG(s, 0))}, vfs.NewMemory()
		var committed [][]string
		for life := range *lives {
			in, err := open(disk, small(m.Rand))
			must(t, err)
			must(t, verify(in))
			must(t, inSession(in, settings.Database, func(c *client) error {
				if life == 0 {
					must(t, c.run("create table item (id int, a int, b int8, n numeric, s varchar, flag bool, tags text[], doc jsonb)"))
					must(t, c.run("create function doubled(int) returns int immutable language plpgsql as 'begin return 2 * $1; end'"))
					for _, kind := range indexKinds {
						must(t, c.run("create "+kind[1], kind[0]))
					}
				}
				if got := c.rowsBy(t, "table item order by id", "indexscan"); !reflect.DeepEqual(got, committed) {
					t.Fatalf("seed %d: recovered %v, not %v", s, got, committed)
				}
				predicate := m.condition(2, m.comparison)
				must(t, c.run("drop index if exists random"))
				must(t, c.run("create index %s random on item (id) where %s", m.one("", "concurrently"), predicate))
				writeItems(t, c, m)
				compareScans(t, c, m, predicate, &plans)
				committed = c.rowsBy(t, "table item order by id", "indexscan")
				must(t, c.run("begin; update item set a = b, s = s || 'z', tags = '{}', doc = '[]' where id %% 2 = 0"))
				disk = disk.Crash(m.Rand)
				return nil
			}))
			must(t, in.Close())
		}
	}
	for _, kind := range append(indexKinds, [2]string{"random"}, [2]string{"BitmapOr"}, [2]string{"Only Scan using covering"}) {
		if !strings.Contains(plans.String(), kind[0]) {
			t.Errorf("no plan had %s", kind[0])
		}
	}
}

func writeItems(t *testing.T, c *client, m itemMaker) {
	for step := range 2 * *steps {
		if err := c.run("begin; %s; %s", m.write(), m.one("commit", "commit", "commit", "rollback")); pgerr.Is(err, pgerr.UniqueViolation) {
			must(t, c.run("rollback"))
		} else {
			must(t, err)
		}
		if step%12 == 11 {
			must(t, c.run("%s", m.one("vacuum item", "vacuum item", "checkpoint", "vacuum full item", "reindex table concurrently item")))
		}
	}
}

func TestRacingWritersKeepACoveringKeyUnique(t *testing.T) {
	t.Parallel()
	in, err := open(vfs.NewMemory(), nil)
	must(t, err)
	defer func() { must(t, in.Close()) }()
	must(t, inSession(in, settings.Database, func(c *client) error {
		return c.run("create table claim (id int, writer int, primary key (id) include (writer))")
	}))
	var writers sync.WaitGroup
	for writer := range 4 {
		writers.Go(func() {
			if err := inSession(in, settings.Database, func(c *client) error {
				for id := range 300 {
					if err := c.run("insert into claim values (%d, %d)", id, writer); err != nil && !pgerr.Is(err, pgerr.UniqueViolation) {
						return err
					}
				}
				return nil
			}); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	must(t, verify(in))
}
