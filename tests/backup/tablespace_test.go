package backup

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/pgcalf/pgcalf"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/tests/fixture"
)

func fileSize(t *testing.T, pattern ...string) int64 {
	info, err := os.Stat(names(t, pattern...)[0])
	fixture.Must(t, err)
	return info.Size()
}

func TestBlocksAreWhereTheirTablespaceIs(t *testing.T) {
	dir := t.TempDir()
	db := open(t, dir)
	location := db.openBank()
	if db.exec("CHECKPOINT"); fileSize(t, location, "*.data") < 3e6 || fileSize(t, dir, "pgcalf.data") > 1e6 {
		t.Errorf("the tablespace has %d bytes, and the directory %d", fileSize(t, location, "*.data"), fileSize(t, dir, "pgcalf.data"))
	}
	db.exec("ALTER TABLE ALL IN TABLESPACE vault SET TABLESPACE pg_default", "ALTER INDEX account_pkey SET TABLESPACE pg_default", "DROP TABLESPACE vault")
	if left := append(names(t, location, "*"), names(t, dir, "pg_tblspc/*")...); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
	fixture.Must(t, db.Close())
	open(t, dir).want(balanced, "true")
}

func TestTemporaryFilesGoToTheirTablespace(t *testing.T) {
	db := open(t, t.TempDir(), "temp_tablespaces=vault", "work_mem=64kB")
	location := db.openBank()
	tx, err := db.SQL().Begin()
	fixture.Must(t, err)
	_, err = tx.Exec("DECLARE sorted CURSOR FOR SELECT note || '' FROM account ORDER BY 1; MOVE 1 IN sorted")
	if fixture.Must(t, err); len(names(t, location, "*.tmp*")) != 1 {
		t.Errorf("the tablespace has %v", names(t, location, "*"))
	}
	fixture.Must(t, tx.Rollback())
}

func TestACopiedDirectoryDoesNotShareATablespace(t *testing.T) {
	parent := t.TempDir()
	original, copied, moved := filepath.Join(parent, "original"), filepath.Join(parent, "copied"), filepath.Join(parent, "moved")
	db := open(t, original)
	db.openBank()
	fixture.Must(t, db.Close())
	fixture.Must(t, exec.Command("cp", "-a", original, copied).Run())
	wantRefusal := func() {
		if _, err := tryOpen(copied); !pgerr.Is(err, pgerr.ObjectInUse) {
			t.Fatalf("opening the copy: %v", err)
		}
	}
	wantRefusal()
	fixture.Must(t, os.Rename(original, moved))
	db = open(t, moved)
	db.want(balanced, "true")
	fixture.Must(t, db.Close())
	wantRefusal()
}

func TestAStandbyFollowsTablespacesWithFilesOfItsOwn(t *testing.T) {
	primary := open(t, t.TempDir())
	url, err := primary.Listen("127.0.0.1:0")
	fixture.Must(t, err)
	primary.exec("SELECT pg_create_physical_replication_slot('standby', true)")
	dir := primary.backUp()
	touch(t, dir, "standby.signal")
	standby := open(t, dir, "primary_conninfo="+url, "primary_slot_name=standby")
	catchUp := func() {
		standby.await("pg_last_wal_replay_lsn() >= '" + primary.value("SELECT pg_current_wal_lsn()") + "'")
		standby.exec("CHECKPOINT")
		standby.want(balanced, "true")
	}
	location := primary.openBank()
	if catchUp(); len(names(t, location, "*.data")) != 2 {
		t.Errorf("the location has %v", names(t, location, "*"))
	}
	stop := primary.transfer()
	standby.await("max(balance) > 0 FROM account")
	fromStandby := standby.backUp()
	stop()
	open(t, fromStandby).want(balanced, "true")
	primary.exec("ALTER TABLE account SET TABLESPACE pg_default", "ALTER INDEX account_pkey SET TABLESPACE pg_default", "DROP TABLESPACE vault")
	if catchUp(); len(names(t, location, "*")) > 0 {
		t.Errorf("the location still has %v", names(t, location, "*"))
	}
}

func TestReplayKeepsATablespaceInPlaceIfItsLocationIsMissing(t *testing.T) {
	db, location := open(t, t.TempDir()), ""
	dir := db.backUp(pgcalf.OnProgress(func(pgcalf.BackupProgress) {
		if location == "" {
			location = db.openBank()
		}
	}))
	fixture.Must(t, db.Close())
	fixture.Must(t, os.RemoveAll(location))
	restored := open(t, dir)
	restored.want(balanced, "true")
	if restored.exec("CHECKPOINT"); fileSize(t, dir, "pg_tblspc/*/*.data") < 3e6 {
		t.Errorf("the directory has %v", names(t, dir, "pg_tblspc/*/*"))
	}
}
