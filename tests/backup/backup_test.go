package backup

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/pgcalf/pgcalf"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/tests/fixture"
)

func TestABackupUnderWritesIsConsistent(t *testing.T) {
	for _, source := range []string{"directory", "memory", "fork"} {
		t.Run(source, func(t *testing.T) {
			dir := t.TempDir()
			if source == "memory" {
				dir = ""
			}
			db := open(t, dir, "shared_buffers=1MB")
			db.openBank()
			db.exec("CREATE DATABASE other", "CREATE SEQUENCE tag", "SELECT setval('tag', 7)")
			if source == "fork" {
				fork, err := db.Fork()
				fixture.Must(t, err)
				t.Cleanup(func() { fixture.Must(t, fork.Close()) })
				db = database{fork, t}
			}
			unfinished, err := db.SQL().Begin()
			fixture.Must(t, err)
			_, err = unfinished.Exec("INSERT INTO account VALUES (-1, 5, '')")
			fixture.Must(t, err)
			stop := db.transfer()
			db.await("max(balance) > 0 FROM account WHERE id >= 0")
			var last pgcalf.BackupProgress
			dir = db.backUp(pgcalf.OnProgress(func(p pgcalf.BackupProgress) {
				if p.Done < last.Done || p.Done > p.Total {
					t.Errorf("progress went from %v to %v", last, p)
				}
				last = p
			}))
			if stop(); !last.Verifying || last.Done < 1<<20 {
				t.Errorf("the last progress was %v", last)
			}
			fixture.Must(t, unfinished.Rollback())
			for range 2 {
				restored := open(t, dir)
				restored.want(balanced, "true")
				restored.want("SELECT nextval('tag') > 7 AND EXISTS (SELECT FROM pg_database WHERE datname = 'other')", "true")
				restored.want("SELECT pg_tablespace_location(oid) = 'pg_tblspc/' || oid FROM pg_tablespace WHERE spcname = 'vault'", "true")
				restored.exec("UPDATE account SET balance = -balance")
				fixture.Must(t, restored.Close())
			}
		})
	}
}

func TestABackupHasTheConfigurationButNoSlots(t *testing.T) {
	dir := t.TempDir()
	db := open(t, dir)
	db.exec("ALTER SYSTEM SET work_mem = '7MB'", "SELECT pg_create_physical_replication_slot('s', true)")
	fixture.Must(t, os.Mkdir(filepath.Join(dir, "conf.d"), 0o700))
	touch(t, dir, "conf.d/more.conf")
	dir = db.backUp()
	if len(names(t, dir, "conf.d/more.conf")) != 1 || len(names(t, dir, "pgcalf.lock")) != 0 {
		t.Errorf("it has %v", names(t, dir, "*"))
	}
	restored := open(t, dir)
	restored.want("SHOW work_mem", "7MB")
	restored.want("SELECT count(*) FROM pg_replication_slots", "0")
}

func TestAFailedBackupLeavesNothing(t *testing.T) {
	source := t.TempDir()
	for _, db := range []database{open(t, source), open(t, "")} {
		db.openBank()
		dir := filepath.Join(t.TempDir(), "copy")
		ctx, cancel := context.WithCancel(t.Context())
		err := db.Backup(ctx, dir, pgcalf.OnProgress(func(p pgcalf.BackupProgress) {
			if p.Done > 0 && ctx.Err() == nil {
				// This is what a kill would leave.
				killed := filepath.Join(t.TempDir(), "killed")
				fixture.Must(t, os.CopyFS(killed, os.DirFS(dir)))
				if _, err := tryOpen(killed); !pgerr.Is(err, pgerr.ObjectNotInPrerequisiteState) {
					t.Errorf("opening half a backup: %v", err)
				}
				cancel()
			}
		}))
		if !errors.Is(err, context.Canceled) || len(names(t, dir)) > 0 {
			t.Errorf("got %v, and %v is left", err, names(t, dir))
		}
		if err := db.Backup(t.Context(), source); err == nil || len(names(t, source, "pgcalf.data")) != 1 {
			t.Errorf("a backup over a database: %v", err)
		}
		fixture.Must(t, db.Close())
		if err := db.Backup(t.Context(), dir); !errors.Is(err, pgcalf.ErrClosed) {
			t.Errorf("after Close: %v", err)
		}
	}
}

func TestVerifyingFindsWhatTheDiskHasLost(t *testing.T) {
	db, dir := open(t, t.TempDir()), t.TempDir()
	db.openBank()
	err := db.Backup(t.Context(), dir, pgcalf.OnProgress(func(p pgcalf.BackupProgress) {
		if p.Verifying {
			fixture.Must(t, os.Truncate(names(t, dir, "pg_tblspc/*/*.data")[0], 1<<20))
		}
	}))
	if !pgerr.Is(err, pgerr.DataCorrupted) || len(names(t, dir, "*")) > 0 {
		t.Errorf("got %v, and %v is left", err, names(t, dir, "*"))
	}
}
