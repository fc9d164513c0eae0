package backup

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/tests/fixture"
)

func TestARestartDoesNotPassTheTarget(t *testing.T) {
	archive := t.TempDir()
	db := open(t, t.TempDir(), archiving(archive)...)
	db.exec("CREATE TABLE calf (n int)")
	base := db.backUp()
	db.exec("INSERT INTO calf VALUES (1)")
	lsn := db.value("SELECT pg_current_wal_lsn()")
	db.exec("SELECT pg_create_restore_point('one')")
	xid := db.value("INSERT INTO calf VALUES (2) RETURNING xmin::text")
	db.exec("INSERT INTO calf VALUES (3)")
	db.archiveAll()
	for target, want := range map[string]string{"name=one": "1", "lsn=" + lsn: "1", "xid=" + xid: "2"} {
		dir := filepath.Join(t.TempDir(), "restored")
		fixture.Must(t, os.CopyFS(dir, os.DirFS(base)))
		touch(t, dir, "recovery.signal")
		for range 4 {
			paused := open(t, dir, `restore_command=cp "`+archive+`/%f" %p`, "recovery_target_"+target)
			paused.exec("CHECKPOINT")
			paused.want("SELECT max(n) FROM calf", want)
			open(t, paused.backUp()).want("SELECT max(n) FROM calf", want)
			fixture.Must(t, paused.Close())
		}
	}
}

func TestATargetThatTheBackupHasPassedIsRefused(t *testing.T) {
	db := open(t, t.TempDir(), archiving(t.TempDir())...)
	db.exec("CREATE TABLE calf (n int)")
	targets := []string{"time=" + db.value("SELECT clock_timestamp()::text"), "lsn=" + db.value("SELECT pg_current_wal_lsn()")}
	db.exec("DROP TABLE calf")
	dir := db.backUp()
	touch(t, dir, "recovery.signal")
	for _, target := range targets {
		_, err := tryOpen(dir, "restore_command=false", "recovery_target_"+target)
		if err == nil || pgerr.From(err).Message != "requested recovery stop point is before consistent recovery point" {
			t.Errorf("%s: got %v", target, err)
		}
	}
}

func TestAFormerPrimaryArchivesWhatItLeft(t *testing.T) {
	dir, archive := t.TempDir(), filepath.Join(t.TempDir(), "not yet")
	old := open(t, dir, archiving(archive)...)
	old.exec("CREATE TABLE calf (n int)", "SELECT pg_switch_wal()", "INSERT INTO calf VALUES (1)")
	old.await("failed_count > 0 FROM pg_stat_archiver")
	copied := old.backUp()
	fixture.Must(t, old.Close())
	touch(t, copied, "standby.signal")
	touch(t, dir, "standby.signal")
	next := open(t, copied, "wal_keep_size=1GB")
	fixture.Must(t, next.Promote(t.Context()))
	url, err := next.Listen("127.0.0.1:0")
	fixture.Must(t, err)
	next.exec("SELECT pg_switch_wal()", "INSERT INTO calf VALUES (2)")
	settings := append(archiving(archive), fmt.Sprint("primary_conninfo=", url))
	old = open(t, dir, settings...)
	old.await("count(*) = 2 FROM calf")
	old.exec("CHECKPOINT")
	fixture.Must(t, old.Close())
	fixture.Must(t, os.Mkdir(archive, 0o700))
	fixture.Must(t, open(t, dir, settings...).Close())
	if got := names(t, archive, "*"); len(got) != 1 || filepath.Base(got[0]) != "000000010000000000000000" {
		t.Errorf("the archive has %v", got)
	}
}
