package wal

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// Timeline numbers a branch of the log. Each promotion begins one.
type Timeline = uint32

// FirstTimeline is that of a new database.
const FirstTimeline Timeline = 1

const historySuffix = ".history"

// Fork is the end of a timeline, which is also the start of a frame of the next.
type Fork struct {
	Timeline Timeline
	End      LSN
	Reason   string
}

// History is a timeline and its ancestors, oldest first. It never changes.
type History struct {
	Timeline Timeline
	Forks    []Fork
}

// History is that of the timeline that the log is on.
func (l *Log) History() *History { return l.files.history.Load() }

// HistoryFileName names the file in pg_wal that lists a timeline's ancestors. The first has none.
func HistoryFileName(t Timeline) string { return fmt.Sprintf("%08X%s", t, historySuffix) }

// SegmentName names a timeline's segment that holds a position.
func SegmentName(t Timeline, at LSN) string {
	number := at / segmentSize
	return fmt.Sprintf("%08X%08X%08X", t, number/perLogID, number%perLogID)
}

// TimelineAt is the timeline that wrote the byte at a position.
func (h *History) TimelineAt(at LSN) Timeline {
	for _, fork := range h.Forks {
		if at < fork.End {
			return fork.Timeline
		}
	}
	return h.Timeline
}

// FileName names the file that holds a position. A timeline begins with a copy of what its first
// segment held, so that is the file of the last timeline to have a part in the segment.
func (h *History) FileName(at LSN) string {
	return SegmentName(h.TimelineAt(at|(segmentSize-1)), at)
}

// End returns where an ancestor ended and which timeline came next, if it is an ancestor.
func (h *History) End(t Timeline) (end LSN, next Timeline, ok bool) {
	i := slices.IndexFunc(h.Forks, func(f Fork) bool { return f.Timeline == t })
	switch {
	case i < 0:
		return 0, 0, false
	case i+1 < len(h.Forks):
		return h.Forks[i].End, h.Forks[i+1].Timeline, true
	}
	return h.Forks[i].End, h.Timeline, true
}

// Of returns the history of h's timeline or of an ancestor, or nil for any other.
func (h *History) Of(t Timeline) *History {
	if i := slices.IndexFunc(h.Forks, func(f Fork) bool { return f.Timeline == t }); i >= 0 {
		return &History{t, h.Forks[:i:i]}
	} else if t != h.Timeline {
		return nil
	}
	return h
}

// Text is the contents of the history's file, which are PostgreSQL's.
func (h *History) Text() (text []byte) {
	for _, fork := range h.Forks {
		text = fmt.Appendf(text, "%d\t%s\t%s\n", fork.Timeline, FormatLSN(fork.End), fork.Reason)
	}
	return text
}

// ParseHistory reads the file of a timeline.
func ParseHistory(t Timeline, text []byte) (*History, error) {
	h := &History{Timeline: t}
	var last Fork
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		var fork Fork
		var high, low uint32
		fields := append(strings.SplitN(line, "\t", 3), "", "")
		_, err := fmt.Sscanf(fields[0]+" "+fields[1], "%d %X/%X", &fork.Timeline, &high, &low)
		fork.End, fork.Reason = LSN(high)<<32|LSN(low), strings.TrimSpace(fields[2])
		if err != nil || fork.Timeline <= last.Timeline || fork.Timeline >= t || fork.End < last.End {
			return nil, fmt.Errorf("history file %q has a wrong line, %.100q: %w", HistoryFileName(t), line, wire.ErrMalformed)
		}
		h.Forks, last = append(h.Forks, fork), fork
	}
	if t != FirstTimeline && len(h.Forks) == 0 {
		return nil, fmt.Errorf("history file %q is empty: %w", HistoryFileName(t), wire.ErrMalformed)
	}
	return h, nil
}

// readHistory returns the history of the newest timeline among a directory's names.
func readHistory(disk vfs.FS, dir string) (*History, error) {
	names, err := disk.List(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, name := range slices.Backward(names) {
		number, ok := strings.CutSuffix(name, historySuffix)
		if !ok {
			continue
		}
		if t, err := strconv.ParseUint(number, 16, 32); err == nil && HistoryFileName(Timeline(t)) == name {
			text, err := vfs.ReadFile(disk, filepath.Join(dir, name))
			if err != nil {
				return nil, err
			}
			return ParseHistory(Timeline(t), text)
		}
	}
	return &History{Timeline: FirstTimeline}, nil
}
