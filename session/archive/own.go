package archive

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wal"
)

const (
	// writingMark says that the end of the log was written here. A start in recovery renames it after the
	// segment with that end.
	writingMark = "writing"
	ownSuffix   = ".own"
)

// ownLog is how far a former primary wrote the log itself. It is zero for any other server.
type ownLog struct {
	timeline wal.Timeline
	end      wal.LSN // of its whole segments
	writing  bool    // the mark is there
}

func (o ownLog) has(name string) bool {
	if _, start, segment := wal.ParseSegmentName(name); segment {
		return start < o.end
	}
	return name == wal.HistoryFileName(o.timeline)
}

// findOwn comes before anything is received.
func (a *Archiver) findOwn() error {
	dir := filepath.Join(a.dir, StatusDirectory)
	marks, err := a.fs.List(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var own []string
	for _, mark := range marks {
		name, ok := strings.CutSuffix(mark, ownSuffix)
		if timeline, start, segment := wal.ParseSegmentName(name); ok && segment {
			own, a.own = append(own, mark), ownLog{timeline: timeline, end: start}
		}
	}
	if a.own.writing = slices.Contains(marks, writingMark); !a.own.writing || !a.engine.InRecovery() {
		return err
	}
	a.own = ownLog{timeline: a.engine.History().Timeline, end: wal.SegmentStart(a.engine.Log().Flushed())}
	for _, mark := range own {
		err = errors.Join(err, a.fs.Remove(filepath.Join(dir, mark)))
	}
	mark := wal.SegmentName(a.own.timeline, a.own.end) + ownSuffix
	return errors.Join(err, a.fs.Rename(filepath.Join(dir, writingMark), filepath.Join(dir, mark)), a.fs.SyncDir(dir))
}

// markWriting leaves the mark, once the server is a primary.
func (a *Archiver) markWriting() error {
	if a.own.writing || a.engine.InRecovery() {
		return nil
	}
	dir := filepath.Join(a.dir, StatusDirectory)
	err := vfs.MakeDurableDir(a.fs, dir)
	if err == nil {
		err = vfs.WriteFile(a.fs, filepath.Join(dir, writingMark), nil)
	}
	if err == nil {
		err = a.fs.SyncDir(dir)
	}
	a.own.writing = err == nil
	return err
}
