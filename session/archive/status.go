package archive

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// StatusDirectory has the marks, in a data directory.
const StatusDirectory = storage.LogDirectory + "/archive_status"

const doneSuffix = ".done"

// Mark names the file which says that one of pg_wal is done.
func Mark(name string) string { return path.Join(StatusDirectory, name+doneSuffix) }

// pending returns the files that are not done, in order, up to a position.
func (a *Archiver) pending(h *wal.History, upTo wal.LSN) (names []string, err error) {
	if err := a.fs.MakeDir(filepath.Join(a.dir, StatusDirectory)); err != nil {
		return nil, err
	}
	marks, err := a.fs.List(filepath.Join(a.dir, StatusDirectory))
	if err != nil {
		return nil, err
	}
	for _, t := range slices.Compact([]wal.Timeline{a.own.timeline, h.Timeline}) {
		if history := wal.HistoryFileName(t); t > wal.FirstTimeline && !slices.Contains(marks, history+doneSuffix) {
			names = append(names, history)
		}
	}
	// A segment of a timeline that was left behind does not count.
	whole := func(name string) (wal.LSN, bool) {
		_, start, ok := wal.ParseSegmentName(name)
		return start, ok && h.FileName(start) == name && start+wal.SegmentSize <= upTo
	}
	var done wal.LSN
	for _, mark := range marks {
		if start, ok := whole(strings.TrimSuffix(mark, doneSuffix)); ok && strings.HasSuffix(mark, doneSuffix) {
			done = max(done, start+wal.SegmentSize)
		}
	}
	files, err := a.fs.List(filepath.Join(a.dir, storage.LogDirectory))
	for _, name := range files {
		if start, ok := whole(name); ok && start >= done {
			names = append(names, name)
		}
	}
	return names, err
}

// markDone replaces the marks of other segments by a segment's, or adds a history's.
func (a *Archiver) markDone(name string) error {
	dir := filepath.Join(a.dir, StatusDirectory)
	marks, err := a.fs.List(dir)
	if err == nil {
		err = vfs.WriteFile(a.fs, filepath.Join(a.dir, Mark(name)), nil)
	}
	if err == nil {
		err = a.fs.SyncDir(dir)
	}
	if _, _, segment := wal.ParseSegmentName(name); err != nil || !segment {
		return err
	}
	for _, mark := range marks {
		marked := strings.TrimSuffix(mark, doneSuffix)
		if _, _, segment := wal.ParseSegmentName(marked); segment && marked != name {
			err = errors.Join(err, a.fs.Remove(filepath.Join(dir, mark)))
		}
	}
	return err
}
