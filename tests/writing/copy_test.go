package writing

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

const yields = "(id int8 primary key, cow varchar(8), litres numeric(6,2), at timestamptz, fed bool[], photo bytea)"

func TestBinaryCopyFromPgxAndThroughFiles(t *testing.T) {
	withDatabase(t, "", func(c client) {
		c.expect("create table yield "+yields, "")
		pool, err := c.db.Pool(t.Context())
		must(t, err)
		defer pool.Close()
		const rows = 5000
		copied, err := pool.CopyFrom(t.Context(), pgx.Identifier{"yield"}, []string{"id", "cow", "litres", "at", "fed", "photo"},
			pgx.CopyFromSlice(rows, func(i int) ([]any, error) {
				if i%10 == 0 {
					return []any{i, nil, nil, nil, nil, make([]byte, 20*i)}, nil
				}
				return []any{i, "Zoé,\n", 1.005, time.Unix(int64(i), 0), []bool{true, false}, []byte{}}, nil
			}))
		if err != nil || copied != rows {
			t.Fatalf("copied %d rows, error %v", copied, err)
		}
		c.expect("select count(cow), sum(litres), max(extract(epoch from at))::int, sum(length(photo)) from yield", "4500 4545.00 4999 24950000")

		file := filepath.Join(t.TempDir(), "yield")
		for _, options := range []string{"format binary", "format text, encoding 'latin1'", "format csv, header"} {
			c.expect(fmt.Sprintf("copy yield to '%s' (%s)", file, options), "")
			c.expect(fmt.Sprintf("create table twin %s; copy twin from '%s' (%s)", yields, file, options), "")
			c.expect("select count(*) from (table yield intersect table twin) t; drop table twin", "5000")
		}
	})
}

func TestBinaryOutputIsPostgreSQLs(t *testing.T) {
	withDatabase(t, "", func(c client) {
		var out strings.Builder
		_, err := c.CopyTo(t.Context(), &out, "copy (select 7::int2, null) to stdout (format binary)")
		const want = "PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x00" + "\x00\x02\x00\x00\x00\x02\x00\x07\xff\xff\xff\xff" + "\xff\xff"
		if err != nil || out.String() != want {
			t.Errorf("got %q and error %v", out.String(), err)
		}
	})
}

func TestCopyIsInTheClientsEncoding(t *testing.T) {
	withDatabase(t, "", func(c client) {
		c.expect("create table t as select 'é' as name; set client_encoding = latin1", "")
		for _, format := range []string{"text", "binary"} {
			var out strings.Builder
			if _, err := c.CopyTo(t.Context(), &out, "copy t to stdout (format "+format+")"); err != nil || !strings.Contains(out.String(), "\xe9") {
				t.Fatalf("got %q and error %v", out.String(), err)
			}
			_, err := c.CopyFrom(t.Context(), strings.NewReader(out.String()), "copy t from stdin (format "+format+")")
			must(t, err)
		}
		c.expect("select count(*) from t where name = chr(233)", "4")
	})
}

func TestFilesThatCopyCannotUse(t *testing.T) {
	dir := t.TempDir()
	withDatabase(t, "", func(c client) {
		c.expect("create table t (a int)", "")
		c.refuse("copy t from '"+dir+"/none'", "58P01", "for reading: No such file or directory")
		c.refuse("copy t to '"+dir+"/none/t'", "58P01", "for writing: No such file or directory")
		c.refuse("copy t from '"+dir+"'", "42809", "is a directory")
		c.refuse("copy t to '"+dir+"'", "42809", "Is a directory")
		c.refuse("copy t from 't.csv'", "0A000", "relative path")
		c.refuse("copy t to program 'true'", "0A000", "PROGRAM")

		must(t, os.WriteFile(dir+"/t", []byte("1\n2\n"), 0o600))
		c.expect("create function load() returns void language sql as $$ copy t from '"+dir+"/t' $$; select from load(); select sum(a) from t", "3")
	})
}
