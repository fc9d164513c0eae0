package sender

import (
	"cmp"
	"context"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/protocol"
	"github.com/pgcalf/pgcalf/storage/slot"
	"github.com/pgcalf/pgcalf/storage/waitevent"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// maxSendSize is the most of the log in one message.
const maxSendSize = 128 << 10

// logSource sends the bytes of one timeline.
type logSource struct {
	*stream
	log      *wal.Log
	reader   *wal.Reader
	timeline wal.Timeline
	sent     wal.LSN
	buffer   []byte

	slot    *slot.Slot   // or nil
	horizon slot.Horizon // its own, if it has no slot and has had feedback
}

// streamLog is START_REPLICATION PHYSICAL.
func (s *Sender) streamLog(ctx context.Context, c *protocol.StartPhysical) (err error) {
	log := s.engine.Log()
	if log == nil {
		return pgerr.Unsupported("physical replication from an instance that has no directory")
	}
	source := &logSource{stream: s.newStream(waitevent.SenderIdle), log: log, timeline: cmp.Or(c.Timeline, log.History().Timeline), sent: c.From}
	if c.Slot != "" {
		if source.slot, err = s.session.Slots().Acquire(c.Slot); err != nil {
			return err
		}
		defer source.slot.Release()
	}
	if err := source.check(); err != nil {
		return err
	}
	if end, _, over := log.History().End(source.timeline); !over || c.From < end {
		s.engine.TimeCommits()
		_ = s.engine.Slots().PublishAll() // On a full disk a standby is worth more than its copies of them.
		source.reader, source.buffer = log.NewReader(c.From), make([]byte, maxSendSize)
		if err := source.run(ctx, source); err != nil {
			return err
		}
	}
	if end, next, over := log.History().End(source.timeline); over {
		s.conn.Result([]protocol.Column{numberColumn("next_tli"), textColumn("next_tli_startpos")}, []*string{number(uint64(next)), position(end)})
	}
	s.conn.Complete("START_STREAMING")
	return nil
}

// check fails unless the stream can begin, and makes a slot that has reserved nothing hold what it will send.
func (p *logSource) check() error {
	flushed, history := p.log.Flushed(), p.log.History()
	switch end, _, over := history.End(p.timeline); {
	case p.slot != nil && p.slot.State().Plugin != "":
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cannot use a logical replication slot for physical replication")
	case !over && p.timeline != history.Timeline:
		return pgerr.New(pgerr.InternalError, "requested timeline %d is not in this server's history", p.timeline)
	case over && p.sent > end:
		return pgerr.New(pgerr.InternalError, "requested starting point %s on timeline %d is not in this server's history", wal.FormatLSN(p.sent), p.timeline).
			WithDetail("This server's history forked from timeline %d at %s.", p.timeline, wal.FormatLSN(end))
	case p.sent > flushed:
		return pgerr.New(pgerr.InternalError, "requested starting point %s is ahead of the WAL flush position of this server %s",
			wal.FormatLSN(p.sent), wal.FormatLSN(flushed))
	case p.slot == nil:
		return nil
	}
	if state := p.slot.State(); state.Reserves() {
		return nil
	}
	if err := p.slot.Advance(slot.Progress{Restart: max(p.sent, 1)}); err != nil {
		return err
	}
	return p.slot.Save()
}

func (p *logSource) step(context.Context) (more bool, err error) {
	// In this order, since a promotion changes the history before it adds to the log.
	limit := p.log.Flushed()
	end, _, over := p.log.History().End(p.timeline)
	if over {
		if limit = end; p.sent >= end {
			return false, errExhausted
		}
	}
	if p.sent >= limit {
		return false, p.log.Err()
	}
	n, err := p.reader.ReadAt(p.buffer[:min(maxSendSize, limit-p.sent)], p.sent)
	if !over && p.log.History().Timeline != p.timeline { // A standby may have replaced those bytes meanwhile.
		return true, nil
	}
	if err == nil {
		err = p.send(p.sent, limit, p.buffer[:n])
	}
	p.sent += wal.LSN(n)
	return p.sent < limit || over, err
}

func (p *logSource) position() wal.LSN { return p.sent }

func (p *logSource) ready() <-chan struct{} {
	ready := p.log.Beyond(p.sent)
	if p.log.History().Timeline != p.timeline {
		return alwaysReady
	}
	return ready
}

func (p *logSource) finish() error {
	if p.horizon != nil {
		p.horizon.Close()
	}
	return p.reader.Close()
}

func (p *logSource) flushed(upTo wal.LSN) error {
	if p.slot == nil || upTo <= p.slot.State().Restart {
		return nil
	}
	return p.slot.Advance(slot.Progress{Restart: upTo})
}

func (p *logSource) feedback(horizon wal.LSN) {
	create := func() slot.Horizon { return p.engine.NewFeedback() }
	if p.slot != nil {
		p.slot.SetHorizon(horizon, create)
		return
	}
	if p.horizon == nil {
		p.horizon = create()
	}
	p.horizon.Set(horizon)
}
