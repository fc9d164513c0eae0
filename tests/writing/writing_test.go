// Package writing tests, through a client, what scripts cannot show of writing tables: users'
// codecs, restarts, and the fields of an error.
package writing

import (
	"bytes"
	"compress/lzw"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgcalf/pgcalf"
	"github.com/pgcalf/pgcalf/toast"
)

type client struct {
	*pgconn.PgConn
	t  *testing.T
	db *pgcalf.DB
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// withDatabase opens a database for the length of one function.
func withDatabase(t *testing.T, dir string, use func(client), options ...pgcalf.Option) {
	db, err := pgcalf.Open(dir, append(options, pgcalf.Logger(slog.New(slog.DiscardHandler)))...)
	must(t, err)
	defer func() { must(t, db.Close()) }()
	client{t: t, db: db}.withConnection(use)
}

func (c client) withConnection(use func(client)) {
	pool, err := c.db.Pool(c.t.Context())
	must(c.t, err)
	defer pool.Close()
	conn, err := pool.Acquire(c.t.Context())
	must(c.t, err)
	defer conn.Release()
	use(client{conn.Conn().PgConn(), c.t, c.db})
}

// expect runs statements, and compares the values of their results, joined by spaces.
func (c client) expect(sql, want string) {
	c.t.Helper()
	results, err := c.Exec(c.t.Context(), sql).ReadAll()
	var values [][]byte
	for _, result := range results {
		for _, row := range result.Rows {
			values = append(values, row...)
		}
	}
	if got := string(bytes.Join(values, []byte(" "))); err != nil || got != want {
		c.t.Fatalf("%s: got %q and error %v, want %q", sql, got, err, want)
	}
}

// fail runs a statement that must fail, with data if it is a COPY.
func (c client) fail(sql, data string) *pgconn.PgError {
	c.t.Helper()
	var err error
	if data == "" {
		err = c.Exec(c.t.Context(), sql).Close()
	} else {
		_, err = c.CopyFrom(c.t.Context(), strings.NewReader(data), sql)
	}
	e, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		c.t.Fatalf("%s: got error %v", sql, err)
	}
	return e
}

func (c client) refuse(sql, code, words string) {
	c.t.Helper()
	if e := c.fail(sql, ""); e.Code != code || !strings.Contains(e.Message, words) {
		c.t.Errorf("%s: got error %v, want %s with %q", sql, e, code, words)
	}
}

// lzwCodec is a codec as a user would write it.
type lzwCodec struct{}

func (lzwCodec) CheckOptions(options toast.Options) error { return options.Allow() }

func (lzwCodec) Compress(dst, src []byte, _ toast.Options) ([]byte, error) {
	out := bytes.NewBuffer(dst)
	w := lzw.NewWriter(out, lzw.LSB, 8)
	_, err := w.Write(src)
	err = errors.Join(err, w.Close())
	return out.Bytes(), err
}

func (lzwCodec) Decompress(dst, src []byte) error {
	_, err := io.ReadFull(lzw.NewReader(bytes.NewReader(src), lzw.LSB, 8), dst)
	return err
}

// blankCodec reads every value as zeros.
type blankCodec struct{ lzwCodec }

func (blankCodec) Decompress(_, _ []byte) error { return nil }

const essay = "(select string_agg('calf ' || g * 7 % 1009, ' ' order by g) from generate_series(1, 30000) g)"

func TestUsersCodecAcrossRestarts(t *testing.T) {
	dir := t.TempDir()
	const read = "select pg_column_compression(body), body = " + essay + " from doc order by id"
	withDatabase(t, dir, func(c client) {
		c.expect(`create access method welch type compression handler lzw_handler;
			create table doc (id int primary key, body text compression zstd);
			insert into doc values (1, `+essay+`)`, "")
		c.expect("checkpoint", "")
		c.refuse("alter table doc alter body set compression welch with (level '1')", "22023", `unrecognized parameter "level"`)
		c.expect("alter table doc alter body set compression welch; insert into doc values (2, "+essay+"), (3, "+essay+")", "")
		c.expect(read, "zstd t welch t welch t")
	}, pgcalf.Codec("lzw_handler", lzwCodec{}))

	withDatabase(t, dir, func(c client) {
		c.refuse(read, "42704", `"lzw_handler" is not registered`)
		c.refuse("insert into doc values (4, "+essay+")", "42704", `"lzw_handler" is not registered`)
		c.expect("select body = "+essay+" from doc where id = 1", "t")
		c.expect("update doc set id = 20 where id = 2; delete from doc where id = 3; select id from doc order by id", "1 20")
		c.expect("vacuum doc", "")
	})

	withDatabase(t, dir, func(c client) {
		c.refuse(read, "XX001", "corrupt")
		c.refuse("insert into doc values (4, "+essay+")", "58000", "does not decompress to its input")
	}, pgcalf.Codec("lzw_handler", blankCodec{}))

	withDatabase(t, dir, func(c client) { c.expect(read, "zstd t welch t") }, pgcalf.Codec("lzw_handler", lzwCodec{}))
}

func TestIndexNewerThanTheSnapshot(t *testing.T) {
	withDatabase(t, "", func(c client) {
		c.expect("create table n as select g from generate_series(1, 5000) g", "")
		c.expect("begin isolation level repeatable read; set enable_seqscan = off; select 1", "1")
		c.withConnection(func(other client) {
			other.expect("update n set g = -g where g = 7; delete from n where g = 8; create index on n (g)", "")
		})
		c.expect("select g from n where g between 7 and 8 order by g; select g from n where g = -7; commit", "7 8")
		c.expect("select g from n where g between 7 and 8; select g from n where g = -7", "-7")
	})
}

// The expected fields are PostgreSQL's.
func TestErrorFields(t *testing.T) {
	var lines strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&lines, "%d,x,1\n", i+10)
	}
	const load = "copy t from stdin (format csv)"
	withDatabase(t, "", func(c client) {
		c.expect(`create table t (id int, "Name" text not null, n numeric(3,1) check (n > 0), unique (id, "Name"));
			insert into t values (1, 'a', 1), (2, repeat('é', 3000), 1)`, "")
		for _, want := range []struct{ sql, data, names, detail, where string }{
			{"insert into t values (3, null, 2)", "", "public t Name", "Failing row contains (3, null, 2.0).", ""},
			{"update t set n = 0 where id = 2", "", "public t t_n_check", "Failing row contains (2, " + strings.Repeat("é", 32) + "..., 0.0).", ""},
			{`update t set id = 1, "Name" = 'a'`, "", "public t t_id_Name_key", `Key (id, "Name")=(1, a) already exists.`, ""},
			{"create unique index on t (n)", "", "public t t_n_idx", "Key (n)=(1.0) is duplicated.", ""},
			{"alter table t add constraint small check (id < 2)", "", "public t small", "", ""},
			{load, lines.String() + "7,,1\n", "public t Name", "Failing row contains (7, null, 1.0).", `COPY t, line 5001: "7,,1"`},
			{load, lines.String() + "10,x,2\n", "public t t_id_Name_key", `Key (id, "Name")=(10, x) already exists.`, "COPY t, line 5001"},
			{load, lines.String() + "7,x,one\n" + lines.String(), "  ", "", `COPY t, line 5001, column n: "one"`},
		} {
			e := c.fail(want.sql, want.data)
			if names := e.SchemaName + " " + e.TableName + " " + e.ColumnName + e.ConstraintName; names != want.names || e.Detail != want.detail || e.Where != want.where {
				t.Errorf("%s: got %q, %q, %q", want.sql, names, e.Detail, e.Where)
			}
		}
		c.expect("select count(*) from t", "2")
	})
}
