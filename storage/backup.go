package storage

import (
	"bytes"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/extent"
	"github.com/pgcalf/pgcalf/storage/tablespace"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// LogDirectory is where a data directory has its log.
const LogDirectory = logDirectory

// BackupFile is a file of a backup.
type BackupFile struct {
	Name string // with slashes
	Size int64
	// Copy writes Size bytes, or fails.
	Copy func(w io.Writer) error
}

// BackupBytes returns a file with the given contents.
func BackupBytes(name string, data []byte) BackupFile {
	return BackupFile{name, int64(len(data)), func(w io.Writer) error {
		_, err := bytes.NewReader(data).WriteTo(w)
		return err
	}}
}

// BackupTablespace is a tablespace's file, named from its location.
type BackupTablespace struct {
	ID       TablespaceID
	Location string
	Linked   bool // unless it is in place
	File     BackupFile
}

// Contents is storage's part of a backup. A copy that gets the Manifest last never opens unless it is whole.
type Contents struct {
	Data        []BackupFile
	Tablespaces []BackupTablespace
	Manifest    BackupFile
}

// addTablespace gives the copy's file a name that no other has.
func (c *Contents) addTablespace(t BackupTablespace) {
	token := tablespace.NewToken()
	t.File.Name = tablespace.DataName(token)
	c.Tablespaces, c.Data = append(c.Tablespaces, t), append(c.Data, BackupBytes(tablespace.TokenName(t.ID), []byte(token)))
}

// OwnsFile reports whether a name in a data directory is storage's, and so no part of a backup but through Contents.
func OwnsFile(name string) bool {
	return slices.Contains([]string{
		lockFile, manifestFile, stagedFile, dataFile, logDirectory, tempDirectory, IncompleteFile, "pg_replslot", tablespace.Links,
		tablespace.MapName, tablespace.MapName + ".old", labelFile, labelFile + ".old",
	}, name) || strings.HasPrefix(name, strings.TrimSuffix(tablespace.TokenName(0), "0"))
}

// Backup holds a checkpoint's extents and the log after it, until it is closed.
type Backup struct {
	Contents
	Start, Stop wal.LSN // the latter after Finish
	History     *wal.History

	engine *Engine
	pinned *manifest
	hold   *wal.Hold
	began  time.Time
}

// BeginBackup makes a checkpoint and holds it. With verify set, copying a damaged block fails.
func (e *Engine) BeginBackup(verify bool) (_ *Backup, err error) {
	d := e.disk
	if d == nil {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "a base backup of a database without a data directory is not supported")
	}
	if err := e.checkpoint(false); err != nil {
		return nil, err
	}
	d.checkpointing.RLock()
	defer d.checkpointing.RUnlock()
	if err := e.check(); err != nil {
		return nil, err
	}
	encoded, err := vfs.ReadFile(d.fs, d.path(manifestFile))
	if err != nil {
		return nil, diskError(err, "could not read the manifest")
	}
	b := &Backup{Start: d.durable.redo, History: e.History(), engine: e, pinned: d.durable, began: time.Now()}
	if b.hold, err = e.log.Hold(b.Start); err != nil {
		return nil, err
	}
	b.pinned.pins.Add(1)
	d.users.Add(1)
	extents := cache.Extents{}
	for _, blocks := range b.pinned.blocks() {
		blocks.ListExtents(extents)
	}
	b.Manifest, b.Data = BackupBytes(manifestFile, encoded), []BackupFile{copyOfExtents(d.data, extents[DefaultTablespace], verify)}
	for _, t := range b.pinned.databases[SharedDatabase].tablespaces() {
		f := e.tablespaceFile(t.number)
		b.addTablespace(BackupTablespace{t.number, f.Location, f.Linked, copyOfExtents(f.Extents, extents[t.number], verify)})
	}
	return b, nil
}

func copyOfExtents(f *extent.File, extents extent.Set, verify bool) BackupFile {
	return BackupFile{dataFile, extents.Size(), func(w io.Writer) error {
		if err := f.Copy(w, extents, verify); err != nil {
			return diskError(err, "could not copy the blocks")
		}
		return nil
	}}
}

// Finish ends the backup after every commit so far. It returns the label, by which a restore knows
// how much of the log it needs.
func (b *Backup) Finish(name string) (label BackupFile, err error) {
	e := b.engine
	if err := e.flush(e.LSN()); err != nil {
		return label, err
	}
	if b.Stop = e.endOfCommits(); e.History().Timeline != b.History.Timeline {
		return label, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "the timeline changed during online backup").WithHint("Try taking another online backup.")
	}
	return BackupBytes(labelFile, b.label(name)), nil
}

// endOfCommits is the start of a frame, before which the log has every visible commit. It leaves out
// what a standby is still to replay, unless that comes before the timeline which it has reached.
func (e *Engine) endOfCommits() wal.LSN {
	r := e.Recovery()
	if r == nil {
		return e.log.Flushed()
	}
	if forks := e.History().Forks; len(forks) > 0 {
		return max(r.shown.Load(), forks[len(forks)-1].End)
	}
	return r.shown.Load()
}

// Histories returns the file of each timeline that has one.
func (b *Backup) Histories() (files []BackupFile) {
	for h := b.History; len(h.Forks) > 0; h = h.Of(h.Forks[len(h.Forks)-1].Timeline) {
		files = append(files, BackupBytes(path.Join(logDirectory, wal.HistoryFileName(h.Timeline)), h.Text()))
	}
	return files
}

// Log returns the segments from Start to Stop, where the last ends.
func (b *Backup) Log() (files []BackupFile) {
	for at := b.Start - b.Start%wal.SegmentSize; at < b.Stop; at += wal.SegmentSize {
		size := int64(min(wal.SegmentSize, b.Stop-at))
		files = append(files, BackupFile{path.Join(logDirectory, b.History.FileName(at)), size, func(w io.Writer) error {
			r := b.engine.log.NewReader(b.Start)
			_, err := io.CopyN(w, io.NewSectionReader(logBytes{r}, int64(at), size), size)
			return errors.Join(err, r.Close())
		}})
	}
	return files
}

type logBytes struct{ *wal.Reader }

func (l logBytes) ReadAt(p []byte, at int64) (int, error) { return l.Reader.ReadAt(p, wal.LSN(at)) }

// Close lets go of the checkpoint and the log.
func (b *Backup) Close() error {
	b.hold.Release()
	b.pinned.release()
	return b.engine.files.leave()
}
