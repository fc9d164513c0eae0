package pgcalf_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/pgcalf/pgcalf"
)

func TestOpenFollowsAPrimaryUntilPromote(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, dir := t.Context(), filepath.Join(t.TempDir(), "copy")
	primary, err := pgcalf.Open(t.TempDir(), pgcalf.Logger(nil), pgcalf.Set("synchronous_standby_names", "*"), pgcalf.Set("synchronous_commit", "remote_apply"))
	check(err)
	defer func() { check(primary.Close()) }()
	url, err := primary.Listen("127.0.0.1:0")
	check(err)
	check(primary.Backup(ctx, dir))
	check(os.WriteFile(filepath.Join(dir, "standby.signal"), nil, 0o600))
	db, err := pgcalf.Open(dir, pgcalf.Logger(nil), pgcalf.Set("primary_conninfo", url))
	check(err)
	defer func() { check(db.Close()) }()
	_, err = primary.SQL().ExecContext(ctx, "CREATE TABLE calf AS SELECT 7 id")
	check(err)
	var id int
	check(db.SQL().QueryRowContext(ctx, "TABLE calf").Scan(&id))
	if _, err := db.SQL().ExecContext(ctx, "DELETE FROM calf"); id != 7 || err == nil || !db.InRecovery() {
		t.Fatalf("the standby read %d, and its write gave %v", id, err)
	}
	check(db.Promote(ctx))
	check(db.AwaitRecovery(ctx))
	_, err = db.SQL().ExecContext(ctx, "DELETE FROM calf")
	check(err)
	if db.InRecovery() || db.Promote(ctx) == nil {
		t.Error("it is still in recovery")
	}
}
