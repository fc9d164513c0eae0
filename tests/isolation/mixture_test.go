package isolation

import (
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"testing"

	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/tests/fixture"
	"github.com/pgcalf/pgcalf/toast"
)

// TestMixedWrites has clients write in every way, beside DDL, to tables that have every feature of the write path.
func TestMixedWrites(t *testing.T) {
	for _, level := range []string{"rc", "rr"} {
		dir := t.TempDir()
		t.Run(level, func(t *testing.T) {
			config := fixture.Pgcalf(t, dir, "fsync=off", "deadlock_timeout=10ms", "shared_buffers=128kB")
			runRace(t, config, func(r *race) { mixedWrites(&load{race: r, level: level}) })
		})
		in, err := session.Open(session.Config{Dir: dir, FS: vfs.OS{}, Settings: settings.Defaults(), Logger: slog.New(slog.DiscardHandler), Codecs: toast.NewRegistry()})
		fixture.Must(t, err)
		_, err = in.Check(t.Context(), func(problem error) { t.Errorf("%s: %v", level, problem) })
		fixture.Must(t, errors.Join(err, in.Close()))
	}
}

var mixedSchema = []string{
	`create table cow (barn int, id int, tag int, weight int check (weight >= 0), memo text, digest text,
		marks int[] generated always as (array[weight % 5, id]) stored,
		primary key (barn, id), unique (barn, tag) include (weight) deferrable initially deferred) partition by list (barn)`,
	"create table cow_0 partition of cow for values in (0)",
	"create table cow_1 partition of cow default",
	"create index on cow using gin (marks)",
	"create index on cow (md5(memo)) where weight % 2 = 0",
	`create table bell (barn int, cow int, foreign key (barn, cow) references cow on update cascade on delete cascade) partition by hash (barn)`,
	"create table bell_0 partition of bell for values with (modulus 2, remainder 0)",
	"create table bell_1 partition of bell for values with (modulus 2, remainder 1)",
	"create index on bell (barn, cow)",
	"create function sign() returns trigger language plpgsql as 'begin new.digest = md5(new.memo); return new; end'",
	"create trigger sign before insert or update of memo on cow for each row execute function sign()",
	"create function memo(n int) returns text language sql as 'select string_agg(md5((i * n)::text), null) from generate_series(0, n) i'",
}

// mixedFaults are queries that must find nothing.
var mixedFaults = []string{
	"select barn, id from cow group by 1, 2 having count(*) > 1",
	"select barn, tag from cow group by 1, 2 having count(*) > 1",
	"select barn, id from cow where digest <> md5(memo) or marks <> array[weight % 5, id] or (barn = 0) <> (tableoid = 'cow_0'::regclass)",
	"select * from bell b where not exists (select from cow c where c.barn = b.barn and c.id = b.cow)",
}

func mixedWrite(r *rand.Rand) string {
	barn, id, tag, memo := r.IntN(3), r.IntN(8), r.IntN(30), fmt.Sprintf("memo(%d)", pick(r, 1, 2, 300, 301))
	where := fmt.Sprintf(pick(r, "barn = %d and id = %d", "barn = %d and marks @> array[%d]", "barn <> %d and id = %d"), barn, id)
	insert := fmt.Sprintf("insert into cow values (%d, %d, %d, 0, %s), (%d, %d, %d, 1, '')", barn, id, tag, memo, r.IntN(3), (id+1)%8, r.IntN(30))
	switch r.IntN(10) {
	case 0:
		return insert + " on conflict (barn, id) do nothing"
	case 1, 2:
		return insert + " on conflict (barn, id) do update set memo = excluded.memo, weight = cow.weight + 1 returning digest"
	case 3:
		return fmt.Sprintf(`merge into cow using (values (%d), (%d)) v (n) on barn = %d and id = n
			when matched and weight %% 4 = 3 then delete when matched then update set barn = (barn + 1) %% 3, weight = weight + 1
			when not matched then insert values (%[3]d, n, %d + n, 0, %s)`, id, (id+1)%8, barn, tag, memo)
	case 4:
		return "delete from cow where " + where
	case 5, 6:
		return "insert into bell select barn, id from cow where " + where
	}
	return "update cow set " + pick(r, "barn = (barn + 1) % 3", "id = (id + 1) % 8", fmt.Sprint("tag = ", tag), "weight = weight + 1", "memo = "+memo) + " where " + where
}

func mixedWrites(l *load) {
	designer, reader, r := l.connect(""), l.connect(""), random(clients)
	designer.do(mixedSchema...)
	look := func() {
		for _, sql := range mixedFaults {
			if rows, _, err := reader.try(sql); sqlstate(err) != "40P01" {
				l.check(err, sql)
				l.sameRows(sql, rows, nil)
			}
		}
	}
	stopReader := l.repeat(look)
	stopDesigner := l.repeat(func() {
		sql := pick(r, "vacuum cow", "cluster cow_0 using cow_0_pkey; cluster cow_1 using cow_1_pkey", "reindex table concurrently bell_0",
			"reindex index concurrently cow_0_marks_idx", "reindex table cow_1", "alter table bell_1 set unlogged", "alter table bell_1 set logged")
		if _, _, err := designer.try(sql); sqlstate(err) != "40P01" {
			l.check(err, sql)
		}
	})
	l.swarm(func(_ int, c *client, r *rand.Rand) bool {
		return l.transact(c, func(x *txn) bool {
			for range 1 + r.IntN(3) {
				x.do("savepoint s")
				if x.do("%s", mixedWrite(r)); r.IntN(6) == 0 {
					x.do("rollback to s")
				}
			}
			return true
		}, "23505", "23503", "40001", "40P01")
	})
	stopDesigner()
	stopReader()
	look()
}
