package backup

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/pgcalf/pgcalf"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/tests/fixture"
)

func archiving(archive string) []string {
	return []string{"archive_mode=on", fmt.Sprintf(`archive_command=test ! -f "%[1]s/%%f" && cp %%p "%[1]s/%%f"`, archive)}
}

func (d database) archiveAll() {
	d.await("last_archived_wal IS NOT DISTINCT FROM '" + d.value("SELECT pg_walfile_name(pg_switch_wal())") + "' FROM pg_stat_archiver")
}

func TestTheLogStaysUntilItIsArchived(t *testing.T) {
	dir, archive := t.TempDir(), filepath.Join(t.TempDir(), "not yet")
	db := open(t, dir, archiving(archive)...)
	db.exec("CREATE TABLE calf (n int)", "SELECT pg_switch_wal()", "INSERT INTO calf VALUES (1)", "CHECKPOINT")
	db.await("failed_count > 0 AND archived_count = 0 FROM pg_stat_archiver")
	fixture.Must(t, db.Close())
	fixture.Must(t, os.Mkdir(archive, 0o700))
	db = open(t, dir, append(archiving(archive), "archive_timeout=1")...)
	db.await("archived_count = 2 AND failed_count = 0 FROM pg_stat_archiver")
	db.exec("INSERT INTO calf VALUES (2)", "CHECKPOINT", "SELECT pg_stat_reset_shared('archiver')")
	if first := "000000010000000000000000"; len(names(t, dir, "pg_wal", first)) != 0 || fileSize(t, archive, first) != 16<<20 {
		t.Errorf("the log has %v", names(t, dir, "pg_wal/*"))
	}
	if fixture.Must(t, db.Close()); len(names(t, archive, "*")) != 3 {
		t.Errorf("after Close the archive has %v", names(t, archive, "*"))
	}
}

func TestRecoveryStopsAtItsTarget(t *testing.T) {
	archive := t.TempDir()
	db := open(t, t.TempDir(), archiving(archive)...)
	db.exec("CREATE TABLE calf (n int)", "INSERT INTO calf VALUES (1)")
	base := db.backUp()
	db.exec("INSERT INTO calf VALUES (2)", "SELECT pg_create_restore_point('two')")
	xid := db.value("INSERT INTO calf VALUES (3) RETURNING xmin::text")
	db.archiveAll()
	db.exec("INSERT INTO calf VALUES (4)")
	lsn := db.value("SELECT pg_current_wal_lsn()")
	db.exec("INSERT INTO calf VALUES (5)")
	moment := db.value("SELECT clock_timestamp()::text")
	db.exec("INSERT INTO calf VALUES (6)")
	db.archiveAll()
	restore := func(t *testing.T) string {
		dir := filepath.Join(t.TempDir(), "restored")
		fixture.Must(t, os.CopyFS(dir, os.DirFS(base)))
		fixture.Must(t, os.RemoveAll(filepath.Join(dir, "pg_wal")))
		touch(t, dir, "recovery.signal")
		return dir
	}
	fetching := `restore_command=cp "` + archive + `/%f" %p`
	recovered := func(t *testing.T, settings ...string) database {
		db := open(t, restore(t), append(settings, fetching, "recovery_target_action=promote")...)
		db.await("NOT pg_is_in_recovery()")
		return db
	}
	for i, c := range []struct {
		settings []string
		want     string
	}{
		{[]string{"recovery_target=immediate"}, "1"},
		{[]string{"recovery_target_name=two"}, "2"},
		{[]string{"recovery_target_xid=" + xid, "recovery_target_inclusive=off"}, "2"},
		{[]string{"recovery_target_xid=" + xid}, "3"},
		{[]string{"recovery_target_lsn=" + lsn}, "4"},
		{[]string{"recovery_target_time=" + moment}, "5"},
		{nil, "6"},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) { recovered(t, c.settings...).want("SELECT max(n) FROM calf", c.want) })
	}
	t.Run("pause", func(t *testing.T) {
		db := open(t, restore(t), fetching, "recovery_target_name=two")
		db.await("pg_get_wal_replay_pause_state() = 'paused'")
		db.want("SELECT max(n) FROM calf", "2")
		db.exec("SELECT pg_wal_replay_resume()")
		db.await("NOT pg_is_in_recovery()")
	})
	t.Run("timelines", func(t *testing.T) {
		branch := recovered(t, append(archiving(archive), "recovery_target_name=two")...)
		branch.exec("INSERT INTO calf VALUES (20)")
		branch.archiveAll()
		branch.want("SELECT failed_count FROM pg_stat_archiver", "0")
		const all = "SELECT string_agg(n::text, ' ' ORDER BY n) FROM calf"
		recovered(t).want(all, "1 2 20")
		recovered(t, "recovery_target_timeline=current").want(all, "1 2 3 4 5 6")
	})
	t.Run("wrong settings", func(t *testing.T) {
		for _, settings := range [][]string{
			nil, {fetching, "recovery_target_time=soon"}, {fetching, "recovery_target_lsn=1"}, {fetching, "recovery_target=later"},
			{fetching, "recovery_target_name=two", "recovery_target_xid=5"}, {fetching, "recovery_target_timeline=9"},
		} {
			if db, err := tryOpen(restore(t), settings...); err == nil {
				t.Errorf("%v was accepted", settings)
				fixture.Must(t, db.Close())
			}
		}
	})
}

func TestAnArchiveThatEndsInsideTheBackupIsRefused(t *testing.T) {
	db := open(t, t.TempDir())
	db.exec("CREATE TABLE calf (n int)")
	dir := db.backUp(pgcalf.OnProgress(func(pgcalf.BackupProgress) { db.exec("INSERT INTO calf VALUES (1)") }))
	fixture.Must(t, os.RemoveAll(filepath.Join(dir, "pg_wal")))
	touch(t, dir, "recovery.signal")
	if _, err := tryOpen(dir, "restore_command=false"); !pgerr.Is(err, pgerr.ObjectNotInPrerequisiteState) {
		t.Errorf("got %v", err)
	}
}
