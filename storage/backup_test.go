package storage

import (
	"bytes"
	"io"
	"path"
	"slices"
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/tablespace"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// backUp returns a backup's files by name, as a tar has them. Meanwhile runs before any is copied.
func (f *fixture) backUp(meanwhile func()) map[string][]byte {
	b, err := f.BeginBackup(true)
	f.ok(err)
	defer func() { f.ok(b.Close()) }()
	meanwhile()
	label, err := b.Finish("test")
	f.ok(err)
	files := slices.Concat(b.Data, b.Log(), []BackupFile{label, b.Manifest})
	for _, t := range b.Tablespaces {
		t.File.Name = path.Join(t.Location, t.File.Name)
		files = append(files, t.File, BackupBytes(tablespace.MapName, tablespace.Link{ID: t.ID, Location: t.Location}.Append(nil)))
	}
	copies := map[string][]byte{}
	for _, file := range files {
		var data bytes.Buffer
		if f.ok(file.Copy(&data)); int64(data.Len()) != file.Size {
			f.Fatalf("%s has %d bytes, not %d", file.Name, data.Len(), file.Size)
		}
		copies[file.Name] = data.Bytes()
	}
	return copies
}

func (f *fixture) restore(fs *vfs.Memory, dir string, files map[string][]byte) Options {
	for name, data := range files {
		if !path.IsAbs(name) {
			name = path.Join(dir, name)
		}
		f.ok(vfs.WriteFile(fs, name, data))
	}
	options := optionsFor(fs)
	options.Dir = dir
	return options
}

func TestABackupHoldsItsCheckpointAndItsLog(t *testing.T) {
	f := open(t, vfs.NewMemory())
	rows, unfinished := f.herd(0), f.NewTx()
	f.insert(unfinished, account(-1, 0))
	files := f.backUp(func() {
		for round := range int64(2) {
			f.commit(func(tx *Tx) {
				for id, r := range rows {
					rows[id] = account(r.key, round)
					f.update(tx, id, rows[id])
				}
			})
			_, err := f.SwitchLog()
			f.ok(err)
			f.ok(f.Checkpoint())
		}
	})
	fs := vfs.NewMemory()
	restored := openWith(t, fs, f.restore(fs, "/db", files))
	restored.wantCommitted(rows)
	restored.wantPlaced()
	if f.ok(f.Checkpoint()); f.log.Oldest() != 2*wal.SegmentSize {
		t.Errorf("after the backup the log is kept from %d", f.log.Oldest())
	}
}

func TestARestoreNeedsTheLogToTheEndOfTheBackup(t *testing.T) {
	f := open(t, vfs.NewMemory())
	var rows map[RowID]row
	files := f.backUp(func() { rows = f.herd(0) })
	segment := path.Join(logDirectory, wal.SegmentName(wal.FirstTimeline, 0))
	whole := files[segment]
	for _, log := range [][]byte{whole[:len(whole)-8], whole[:len(whole)/2], nil} {
		if files[segment] = log; log == nil {
			delete(files, segment)
		}
		_, err := Open(f.restore(vfs.NewMemory(), "/db", files))
		f.wantCode(err, pgerr.ObjectNotInPrerequisiteState)
	}
	// A streamed log may go on into part of a frame.
	f.herd(1000)
	longer, err := vfs.ReadFile(f.fs, path.Join("/db", segment))
	f.ok(err)
	files[segment] = longer[:len(whole)+100]
	fs := vfs.NewMemory()
	openWith(t, fs, f.restore(fs, "/db", files)).wantCommitted(rows)
}

func TestABackupOfADamagedBlockFails(t *testing.T) {
	f := open(t, vfs.NewMemory())
	f.herd(0)
	b, err := f.BeginBackup(true)
	f.ok(err)
	defer func() { f.ok(b.Close()) }()
	data, err := f.fs.Open("/db/" + dataFile)
	f.ok(err)
	_, err = data.WriteAt([]byte("?!"), b.Data[0].Size-2)
	f.ok(err)
	f.wantCode(b.Data[0].Copy(io.Discard), pgerr.DataCorrupted)
}

func TestRestoresToOneLocationShareNoFile(t *testing.T) {
	f := open(t, vfs.NewMemory())
	f.buildBarn()
	f.commit(func(tx *Tx) { f.relocate(tx, barn) })
	f.herd(0)
	files := f.backUp(func() {})
	states := map[Options]map[RowID]row{}
	for i, dir := range []string{"/first", "/second"} {
		options := f.restore(f.fs, dir, files)
		restored := openWith(t, f.fs, options)
		states[options] = restored.herd(1000 * int64(i+1))
		f.ok(restored.Close())
	}
	states[optionsFor(f.fs)] = f.herd(5000)
	f.ok(f.Close())
	for options, rows := range states {
		f := openWith(t, f.fs, options)
		f.wantCommitted(rows)
		f.wantPlaced()
	}
}

func TestASwitchEndsTheSegmentWithAFrame(t *testing.T) {
	f := open(t, vfs.NewMemory())
	f.herd(0)
	for range 2 { // The second has nothing to do.
		_, err := f.SwitchLog()
		if f.ok(err); f.log.Flushed() != wal.SegmentSize || f.LSN() != wal.SegmentSize {
			t.Fatalf("the log ends at %d", f.LSN())
		}
	}
	_, err := f.LogRestorePoint("here")
	f.ok(err)
	rows := f.herd(1000)
	f.crash().wantCommitted(rows)
}
