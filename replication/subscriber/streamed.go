package subscriber

import (
	"cmp"
	"context"
	"slices"

	"github.com/pgcalf/pgcalf/replication/pgoutput"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// A streamed is a transaction that comes while it is in progress. Its messages go to a spool, from which either a
// parallel worker takes them at once, or the leader at its commit.
type streamed struct {
	xid    uint32
	spool  spool
	helper *helper // or nil

	// Without a helper, messages are numbered, so that those of aborted subtransactions can be passed over.
	messages        int
	subtransactions subtransactions
	starts          []int // of each subtransaction
	aborted         []span
}

type span struct{ from, to int }

// subtransactions numbers those of a transaction in the order of their first changes. An abort takes with it all that follow.
type subtransactions struct {
	order  []uint32
	places map[uint32]int
}

// meet reports whether a message is the first of a subtransaction.
func (s *subtransactions) meet(message pgoutput.Message, top uint32) bool {
	xid := xidOf(message)
	if xid == top || xid == 0 || len(s.order) > 0 && s.order[len(s.order)-1] == xid {
		return false
	}
	if _, known := s.places[xid]; known {
		return false
	}
	if s.places == nil {
		s.places = map[uint32]int{}
	}
	s.places[xid], s.order = len(s.order), append(s.order, xid)
	return true
}

// abort returns the number of a subtransaction, unless that sent nothing.
func (s *subtransactions) abort(xid uint32) (place int, known bool) {
	if place, known = s.places[xid]; known {
		for _, later := range s.order[place:] {
			delete(s.places, later)
		}
		s.order = s.order[:place]
	}
	return place, known
}

// steerStream takes the messages about streamed transactions that come between their changes.
func (l *leader) steerStream(message pgoutput.Message, data []byte) error {
	var xid uint32
	var finalLSN, end wal.LSN
	switch m := message.(type) {
	case *pgoutput.StreamStart:
		return l.startStream(m, data)
	case *pgoutput.StreamAbort:
		return l.abortStream(m, data)
	case *pgoutput.StreamCommit:
		xid, finalLSN, end = m.XID, m.LSN, m.EndLSN
	case *pgoutput.StreamPrepare:
		xid, finalLSN, end = m.XID, m.LSN, m.EndLSN
	}
	s := l.streams[xid]
	if s == nil {
		return errOutOfOrder()
	}
	l.reception.report()
	var err error
	if s.helper != nil {
		l.supervisor.passed = max(l.supervisor.passed, end)
		err = l.awaitHelper(s, data)
	} else if err = l.replay(s, finalLSN); err == nil {
		if err = l.endStream(message); err == nil {
			l.supervisor.spoolNext.Store(false)
		}
	}
	l.forget(s)
	return l.endTransaction(finalLSN, end, err)
}

func (w *worker) endStream(message pgoutput.Message) error {
	if m, ok := message.(*pgoutput.StreamPrepare); ok {
		return w.prepare(&m.Phase)
	}
	return w.commit(&message.(*pgoutput.StreamCommit).Commit)
}

func (l *leader) startStream(m *pgoutput.StreamStart, data []byte) error {
	s := l.streams[m.XID]
	if m.First != (s == nil) {
		return errOutOfOrder()
	}
	if m.First {
		s = &streamed{xid: m.XID, spool: spool{engine: l.engine(), memory: &l.spooled, added: make(chan struct{}, 1)}}
		l.streams[m.XID] = s
		if err := l.startHelper(s); err != nil {
			return err
		}
	}
	if l.streaming = s; s.helper != nil {
		l.release(s)
		l.chunk = appendMessage(l.chunk, data)
	}
	return nil
}

// putAside takes a message from between a stream's start and its stop.
func (l *leader) putAside(message pgoutput.Message, data []byte) error {
	s := l.streaming
	_, stop := message.(*pgoutput.StreamStop)
	if relation, ok := message.(*pgoutput.Relation); ok && s.helper != nil {
		l.applier.Describe(relation) // The publisher takes it as known once the transaction has committed.
	}
	if s.helper == nil && s.subtransactions.meet(message, s.xid) {
		s.starts = append(s.starts, s.messages)
	}
	if s.helper != nil || !stop {
		l.chunk, s.messages = appendMessage(l.chunk, data), s.messages+1
	}
	if !stop && len(l.chunk) < chunkSize {
		return nil
	}
	if err := l.seal(s); err != nil || !stop {
		return err
	}
	if l.streaming = nil; s.helper == nil {
		return nil
	}
	return l.hold(s)
}

func (l *leader) seal(s *streamed) error {
	if len(l.chunk) == 0 {
		return nil
	}
	err := s.spool.add(l.chunk)
	if l.chunk = l.chunk[:0]; cap(l.chunk) > 4*chunkSize {
		l.chunk = nil
	}
	return err
}

func (l *leader) abortStream(m *pgoutput.StreamAbort, data []byte) error {
	switch s := l.streams[m.XID]; {
	case s == nil:
	case m.SubXID == m.XID:
		if l.forget(s); l.parallel == 0 {
			l.giveTurn()
		}
	case s.helper != nil:
		if err := l.pass(s, data); err != nil {
			return err
		}
		return l.hold(s)
	default:
		if place, known := s.subtransactions.abort(m.SubXID); known {
			from := s.starts[place]
			kept, _ := slices.BinarySearchFunc(s.aborted, from, func(gone span, from int) int { return gone.from - from })
			s.starts, s.aborted = s.starts[:place], append(s.aborted[:kept], span{from, s.messages})
		}
	}
	return nil
}

// replay begins a transaction, and applies in it what was put aside.
func (l *leader) replay(s *streamed, finalLSN wal.LSN) error {
	if err := l.beginTransaction(s.xid, finalLSN); err != nil {
		return err
	}
	parser, number := pgoutput.Parser{InStream: true}, 0
	apply := func(data []byte) error {
		for len(s.aborted) > 0 && number >= s.aborted[0].to {
			s.aborted = s.aborted[1:]
		}
		if number++; len(s.aborted) > 0 && number > s.aborted[0].from {
			return nil
		}
		message, err := parser.Parse(data)
		if err != nil {
			return err
		}
		if _, describes := message.(*pgoutput.Relation); l.skipping && !describes {
			return nil
		}
		return l.applier.Apply(message)
	}
	for {
		chunk, err := s.spool.take()
		if err = cmp.Or(err, context.Cause(l.ctx())); err != nil || chunk == nil {
			return err
		}
		if err := eachMessage(chunk, apply); err != nil {
			return err
		}
	}
}

// forget ends a streamed transaction, which is rolled back unless its helper has ended it.
func (l *leader) forget(s *streamed) {
	if h := s.helper; h != nil {
		h.replica.Stop(errDismissed)
		<-h.ended
		l.release(s)
		l.parallel--
	}
	s.spool.close()
	delete(l.streams, s.xid)
}

func (l *leader) abandonStreams() {
	for _, s := range l.streams {
		l.forget(s)
	}
}

// xidOf returns the transaction or subtransaction of a message within a stream, or 0.
func xidOf(message pgoutput.Message) uint32 {
	switch m := message.(type) {
	case *pgoutput.Insert:
		return m.XID
	case *pgoutput.Update:
		return m.XID
	case *pgoutput.Delete:
		return m.XID
	case *pgoutput.Truncate:
		return m.XID
	case *pgoutput.Relation:
		return m.XID
	case *pgoutput.LogicalMessage:
		return m.XID
	}
	return 0
}
