package sender

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/pgcalf/pgcalf/replication/decode"
	"github.com/pgcalf/pgcalf/replication/feed"
	"github.com/pgcalf/pgcalf/replication/protocol"
	"github.com/pgcalf/pgcalf/storage/waitevent"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/types/datetime"
)

const (
	// progressInterval is how often a busy sender with nothing to send tells its client how far it has come.
	progressInterval = datetime.Timestamp(time.Second / time.Microsecond)
	// answerInterval is the number of a large transaction's messages between looks at whether a keepalive is due.
	answerInterval = 1024
)

// changeSource sends what a slot's plugin writes.
type changeSource struct {
	*stream
	feed      *feed.Feed
	confirmed atomic.Uint64 // by the client
	messages  int
	// The furthest position that the client has been told of, and when it last was.
	told   wal.LSN
	toldAt datetime.Timestamp
}

// streamChanges is START_REPLICATION LOGICAL.
func (s *Sender) streamChanges(ctx context.Context, c *protocol.StartLogical) (err error) {
	source := &changeSource{stream: s.newStream(waitevent.SenderAwaitsLog)}
	config := feed.Config{From: c.From, Output: source}
	for _, o := range c.Options {
		option := decode.Option{Name: o.Name, Bare: o.Value == nil}
		if !option.Bare {
			option.Value = *o.Value
		}
		config.Options = append(config.Options, option)
	}
	if source.feed, err = feed.Open(ctx, s.session, c.Slot, config); err != nil {
		return err
	}
	defer source.feed.Close()
	if err := source.run(ctx, source); err != nil {
		return err
	}
	s.conn.Complete("COPY 0")
	return nil
}

// Write is the plugin's decode.Output.
func (l *changeSource) Write(at wal.LSN, _ uint32, data []byte) error {
	if l.messages++; l.messages%answerInterval == 0 {
		if l.clock = protocol.Now(); l.answer() != nil {
			return l.conn.Flush() // which has the same failure
		}
	}
	l.told = max(l.told, at)
	return l.send(at, at, data)
}

func (l *changeSource) step(ctx context.Context) (more bool, err error) {
	if err := l.feed.Confirm(l.confirmed.Load()); err != nil {
		return false, err
	}
	if more, err = l.feed.Step(ctx, feed.ToTheEnd); err != nil {
		return false, err
	}
	// The client hears nothing else of what was not for it, and a commit or the slot may be waiting for its word.
	if at := l.position(); at > l.told && (!more || l.entry.Awaited() || l.clock-l.toldAt > progressInterval) {
		l.told, l.toldAt = at, l.clock
		err = l.keepalive(false)
	}
	return more, err
}

func (l *changeSource) position() wal.LSN      { return l.feed.Position() }
func (l *changeSource) ready() <-chan struct{} { return l.feed.Ready() }
func (l *changeSource) finish() error          { return l.feed.Confirm(l.confirmed.Load()) }

func (l *changeSource) flushed(upTo wal.LSN) error {
	l.confirmed.Store(max(upTo, l.confirmed.Load()))
	l.entry.Wake()
	return nil
}

// feedback means nothing here: decoding needs no old rows.
func (l *changeSource) feedback(wal.LSN) {}
