package storage

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/storage/wire"
)

const (
	// IncompleteFile keeps a backup from being opened while it is written.
	IncompleteFile = "backup_incomplete"

	// labelFile marks a backup that has not been recovered to its end. Its lines are like PostgreSQL's,
	// and only those of these two fields are read.
	labelFile  = "backup_label"
	startField = "START WAL LOCATION: "
	stopField  = "\nSTOP WAL LOCATION: "
)

func (b *Backup) label(name string) []byte {
	from := "primary"
	if b.engine.InRecovery() {
		from = "standby"
	}
	text := fmt.Appendf(nil, "%s%s (file %s)", startField, wal.FormatLSN(b.Start), b.History.FileName(b.Start))
	text = fmt.Appendf(text, "%s%s (file %s)\n", stopField, wal.FormatLSN(b.Stop), b.History.FileName(max(b.Stop, 1)-1))
	return fmt.Appendf(text, "CHECKPOINT LOCATION: %s\nBACKUP METHOD: streamed\nBACKUP FROM: %s\nSTART TIME: %s\nLABEL: %s\nSTART TIMELINE: %d\n",
		wal.FormatLSN(b.Start), from, b.began.UTC().Format("2006-01-02 15:04:05 MST"), strings.ReplaceAll(name, "\n", " "), b.History.TimelineAt(b.Start))
}

// BackupRange returns the part of the log that the backup in a directory needs, which is empty if it is none.
func BackupRange(disk vfs.FS, dir string) (start, end wal.LSN, err error) {
	text, err := vfs.ReadFile(disk, filepath.Join(dir, labelFile))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, 0, nil
	} else if err != nil {
		return 0, 0, err
	}
	position := func(field string) wal.LSN {
		var high, low uint32
		_, value, _ := bytes.Cut(text, []byte(field))
		if _, cause := fmt.Sscanf(string(value), "%X/%X (", &high, &low); cause != nil {
			err = fmt.Errorf("invalid data in file %q: %w", labelFile, wire.ErrMalformed)
		}
		return wal.LSN(high)<<32 | wal.LSN(low)
	}
	start, end = position(startField), position(stopField)
	return start, end, err
}

// noticeBackup finds out whether the directory is a backup, before anything in it is used.
func (d *disk) noticeBackup(exporting bool) error {
	names, err := d.fs.List(d.dir)
	d.restored = slices.Contains(names, labelFile)
	switch {
	case err != nil:
		return err
	case slices.Contains(names, IncompleteFile) && !exporting, d.restored && !slices.Contains(names, manifestFile):
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "it is a backup that was not completed")
	case !d.restored:
		return nil
	}
	if _, d.backupEnd, err = BackupRange(d.fs, d.dir); err != nil {
		return err
	}
	return d.directory().FollowMap()
}

// trimBackup ends a backup's log after its last whole frame, if the directory is a backup and no more of
// the log is to come. It changes nothing if that is too soon.
func (d *disk) trimBackup(redo wal.LSN) error {
	if !d.restored {
		return nil
	}
	log, err := wal.Survey(d.fs, d.path(logDirectory), redo, d.salt)
	if err == nil {
		err = d.checkBackupEnd(log.End)
	}
	if err != nil {
		return err
	}
	return log.Trim()
}

// checkBackupEnd fails if a recovery that ends at the position would lack commits that the backup has.
func (d *disk) checkBackupEnd(end wal.LSN) error {
	if end >= d.backupEnd {
		return nil
	}
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "WAL ends before end of online backup").
		WithDetail("The backup ends at %s, and the log at %s.", wal.FormatLSN(d.backupEnd), wal.FormatLSN(end)).
		WithHint("All WAL generated while online backup was taken must be available at recovery.")
}

// leaveBackup makes a backup an ordinary directory, if its log is durable up to the backup's end.
func (d *disk) leaveBackup(durable wal.LSN) error {
	if !d.restored || durable < d.backupEnd {
		return nil
	}
	// A map is followed only beside a label, so it goes first.
	err := d.directory().RetireMap()
	if err == nil {
		err = d.fs.Rename(d.path(labelFile), d.path(labelFile+".old"))
	}
	if err != nil {
		return err
	}
	d.restored = false
	return d.fs.SyncDir(d.dir)
}
