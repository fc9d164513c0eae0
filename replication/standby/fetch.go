package standby

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// fetcher is the state of the goroutine that fetches the log.
type fetcher struct {
	*Standby
	follower *wal.Follower
	// goal is the history to recover along. The log's timeline is in it.
	goal     *wal.History
	lastSaid string // the last failure that was logged
	// removedBefore is a segment before which the primary has been found to have nothing.
	removedBefore wal.LSN
}

// run returns when no more of the log will come.
func (f *fetcher) run(ctx context.Context) error {
	for {
		_, promoting, changed := f.requests()
		switch err := f.restore(ctx); {
		case ctx.Err() != nil:
			return nil
		case !f.follows || err != nil && !isPassing(err) || f.engine.Log().Err() != nil:
			return err
		case err != nil:
			f.complain("could not restore the log from the archive", err)
		}
		if promoting {
			return nil
		}
		if f.instance.Settings().Standby.PrimaryConnInfo != "" {
			err := f.receive(ctx)
			if err == nil || ctx.Err() != nil {
				continue
			}
			f.complain("could not stream the log from the primary", err)
		}
		select {
		case <-time.After(f.instance.Settings().Replication.RetryInterval):
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// isPassing reports whether a standby should try again after a failure.
func isPassing(err error) bool {
	return pgerr.Is(err, pgerr.DiskFull) || pgerr.Is(err, pgerr.DataCorrupted) || pgerr.Is(err, pgerr.ObjectNotInPrerequisiteState)
}

// complain logs a failure, unless it is the same as the last.
func (f *fetcher) complain(what string, err error) {
	report := pgerr.From(err)
	if text := report.Message + report.Detail; text != f.lastSaid {
		f.lastSaid = text
		f.logger.Error(what, "error", report.Message, "detail", report.Detail, "hint", report.Hint)
	}
}

func errDiverged(format string, args ...any) error {
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "this server's history has diverged from that of its source").WithDetail(format, args...).
		WithHint("Make it a standby again from a new base backup.")
}

// aim makes a history the goal, if the log can go on along it.
func (f *fetcher) aim(goal *wal.History) error {
	ours := f.engine.History()
	shared := goal.Of(ours.Timeline)
	if shared == nil || !slices.EqualFunc(shared.Forks, ours.Forks, func(a, b wal.Fork) bool { return a.Timeline == b.Timeline && a.End == b.End }) {
		return errDiverged("Timeline %d of the source is not a child of this server's timeline %d.", goal.Timeline, ours.Timeline)
	}
	if end, next, ok := goal.End(ours.Timeline); ok && f.recovery.Replayed() > end {
		return f.errPastFork(next, end)
	}
	f.goal = goal
	return nil
}

func (f *fetcher) errPastFork(next wal.Timeline, fork wal.LSN) error {
	return errDiverged("New timeline %d forked off current database system timeline %d at %s, before current recovery point %s.",
		next, f.engine.History().Timeline, wal.FormatLSN(fork), wal.FormatLSN(f.recovery.Replayed()))
}

// followForks goes on to each timeline of the goal whose beginning the log has reached.
func (f *fetcher) followForks() error {
	for {
		end, next, ok := f.goal.End(f.engine.History().Timeline)
		if !ok || f.engine.Log().Flushed() < end {
			return nil
		}
		if err := f.recovery.Follow(f.goal.Of(next)); errors.Is(err, storage.ErrPastFork) {
			return f.errPastFork(next, end)
		} else if err != nil {
			return err
		}
		f.logger.Info("following a new timeline", "timeline", next, "at", wal.FormatLSN(end))
	}
}

// add gives the follower some of a source's log.
func (f *fetcher) add(at wal.LSN, data []byte) error {
	err := f.follower.Add(at, data)
	if errors.Is(err, wal.ErrDiverged) {
		return errDiverged("On timeline %d %v.", f.engine.History().Timeline, err)
	}
	return err
}

// archived returns a file of the archive, or nil.
func (s *Standby) archived(ctx context.Context, name string) ([]byte, error) {
	if s.plan.Archive == nil {
		return nil, nil
	}
	data, err := s.plan.Archive.Fetch(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// newestArchived returns the last of the timelines that come after the log's in the archive, or else that one.
func (s *Standby) newestArchived(ctx context.Context) (wal.Timeline, error) {
	for t := s.engine.History().Timeline; ; t++ {
		if text, err := s.archived(ctx, wal.HistoryFileName(t+1)); text == nil {
			return t, err
		}
	}
}

// chooseTimeline sets the goal by the plan and the archive.
func (f *fetcher) chooseTimeline(ctx context.Context) (err error) {
	if f.goal == nil {
		f.goal = f.engine.History()
	}
	wanted := f.plan.Timeline
	if wanted == LatestTimeline {
		wanted, err = f.newestArchived(ctx)
	}
	if err != nil || wanted == CurrentTimeline || wanted == f.goal.Timeline || f.plan.Timeline == LatestTimeline && wanted < f.goal.Timeline {
		return err
	}
	text, err := f.archived(ctx, wal.HistoryFileName(wanted))
	switch {
	case err != nil:
		return err
	case wanted < f.goal.Timeline:
		return errDiverged("Requested timeline %d is older than this server's timeline %d.", wanted, f.goal.Timeline)
	case text == nil && f.follows: // The primary may have it.
		return nil
	case text == nil:
		return pgerr.New(pgerr.InvalidParameterValue, "recovery target timeline %d does not exist", wanted)
	}
	goal, err := wal.ParseHistory(wanted, text)
	if err == nil {
		err = f.aim(goal)
	}
	if err != nil {
		return err
	}
	return f.followForks()
}

// restore takes all that the archive has.
func (f *fetcher) restore(ctx context.Context) error {
	if f.plan.Archive == nil {
		return nil
	}
	f.follower.Reset()
	if err := f.chooseTimeline(ctx); err != nil {
		return err
	}
	for {
		// The disk need not hold the whole archive.
		flushed := f.engine.Log().Flushed()
		if f.fromArchive && flushed > wal.SegmentSize {
			if err := f.engine.AwaitReplay(ctx, flushed-wal.SegmentSize); err != nil {
				return err
			}
		}
		at, timeline := f.follower.Position(), f.engine.History().Timeline
		segment, err := f.segmentAt(ctx, at)
		if segment == nil {
			return err
		}
		start := wal.SegmentStart(at)
		if end, _, ok := f.goal.End(timeline); ok {
			segment = segment[:min(wal.LSN(len(segment)), end-min(end, start))]
		}
		from := at
		if at == flushed && at > start {
			if from, err = f.follower.Overlap(at); err != nil {
				return err
			}
			from = max(from, start)
		}
		added := f.add(from, segment[min(from-start, wal.LSN(len(segment))):])
		if added != nil && !errors.Is(added, wal.ErrNoFrame) {
			return added
		}
		f.setSource(true)
		if err := f.recovery.Flush(); err != nil {
			return err
		}
		if err := f.followForks(); err != nil {
			return err
		}
		switch {
		case added != nil && bytes.HasSuffix(segment, make([]byte, vfs.SectorSize)): // It is one that was never finished.
			return nil
		case added != nil:
			return pgerr.New(pgerr.DataCorrupted, "the archived log is damaged or is another system's: %v", added)
		case f.follower.Position() == at && f.engine.History().Timeline == timeline:
			return nil
		}
	}
}

// segmentAt fetches the segment with a position of the log's timeline, by the newest name that it may have.
func (f *fetcher) segmentAt(ctx context.Context, at wal.LSN) ([]byte, error) {
	ours := f.engine.History().Timeline
	for h := f.goal.Of(f.goal.TimelineAt(at | (wal.SegmentSize - 1))); ; h = h.Of(h.Forks[len(h.Forks)-1].Timeline) {
		if segment, err := f.archived(ctx, wal.SegmentName(h.Timeline, at)); segment != nil || err != nil || h.Timeline <= ours {
			return segment, err
		}
	}
}

func (f *fetcher) setSource(archive bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.fromArchive = archive
}
