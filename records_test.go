package pgcalf_test

import (
	"fmt"
	"testing"
)

func TestRecordsTravelInBinary(t *testing.T) {
	db, ctx := open(t, ""), t.Context()
	exec(t, db, "CREATE TYPE coat AS ENUM ('red', 'dun'); CREATE TYPE calf AS (name text, gone int, coat coat); ALTER TYPE calf DROP ATTRIBUTE gone")
	pool, err := db.Pool(ctx)
	if err != nil {
		t.Fatal(err)
	}
	conn, err := pool.Acquire(ctx)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Release()
	for _, name := range []string{"coat", "calf"} {
		loaded, err := conn.Conn().LoadType(ctx, name)
		if err != nil {
			t.Fatal(err)
		}
		conn.Conn().TypeMap().RegisterType(loaded)
	}
	type calf struct{ Name, Coat string }
	sent, got := calf{`Daisy "D"`, "dun"}, calf{}
	var anonymous any
	if err := conn.QueryRow(ctx, "SELECT $1::calf, (1, NULL::int, ($1).coat, ROW(2.5::float8))", sent).Scan(&got, &anonymous); err != nil {
		t.Fatal(err)
	}
	if want := "[1 <nil> dun [2.5]]"; got != sent || fmt.Sprint(anonymous) != want {
		t.Errorf("got %v and %v, want %v and %s", got, anonymous, sent, want)
	}
}
