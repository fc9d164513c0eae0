package sender

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/protocol"
	"github.com/pgcalf/pgcalf/session/senders"
	"github.com/pgcalf/pgcalf/storage/waitevent"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// At a shutdown a sender waits so long for the other sessions' last commits, and then for its client to take them.
const lastCommitsTimeout, farewellTimeout = 300 * time.Millisecond, 600 * time.Millisecond

// errExhausted is a source's end, which only an old timeline has.
var errExhausted = errors.New("there is no more to send")

// A source is what a stream sends. The last two methods are called by the goroutine that reads replies.
type source interface {
	// step sends a bounded amount, and reports whether more is ready.
	step(ctx context.Context) (more bool, err error)
	// position is how far the log has been sent.
	position() wal.LSN
	// ready is closed when there may be more.
	ready() <-chan struct{}
	// finish comes when there are no more replies.
	finish() error

	flushed(upTo wal.LSN) error
	feedback(horizon wal.LSN)
}

// A stream is a running START_REPLICATION.
type stream struct {
	*Sender
	entry    *senders.Sender
	source   source
	idling   waitevent.Event
	watchdog *watchdog
	ended    <-chan error
	state    senders.State

	// Other goroutines set these, and then wake the entry.
	ping, pong atomic.Bool // to send a keepalive that asks for a reply, or one that is a reply
	// acknowledged is the furthest that the client has said it has. It wakes the entry only while stopping.
	acknowledged atomic.Uint64
	stopping     atomic.Bool

	// clock is when the step began. Reading it for each message would cost more than making the message.
	clock  datetime.Timestamp
	header []byte
	parts  [2][]byte // A list of arguments would be allocated for each row.
}

func (s *Sender) newStream(idling waitevent.Event) *stream {
	return &stream{Sender: s, entry: s.session.Sender(), idling: idling}
}

// run streams until the client has ended it.
func (st *stream) run(ctx context.Context, from source) error {
	st.source, st.state = from, senders.Catchup
	st.entry.Begin(from.position(), st.engine.InRecovery)
	defer st.entry.Enter(senders.Startup)
	st.watchdog = watch(st.session.Settings().Replication.WalSenderTimeout, st.remind, st.giveUp)
	defer st.watchdog.stop()
	var stop func()
	st.ended, stop = st.conn.CopyBoth(st.receive)
	defer stop()
	err := st.pump(ctx)
	switch {
	case err == nil:
		st.conn.CopyDone()
	case errors.Is(err, errExhausted):
		st.conn.CopyDone()
		err = st.awaitEnd(ctx)
	case st.conn.ShuttingDown() && errors.Is(err, context.Cause(ctx)):
		st.drain(ctx)
	}
	stop()
	if finishing := from.finish(); err == nil {
		return finishing
	}
	return err
}

// pump returns nil after the client's CopyDone.
func (st *stream) pump(ctx context.Context) error {
	for waits := st.session.Waits(); ; waits.End() {
		st.watchdog.setTimeout(st.session.FollowReload().Replication.WalSenderTimeout)
		more, err := st.step(ctx)
		if err != nil {
			return err
		}
		ready := alwaysReady
		if !more {
			if st.state == senders.Catchup {
				st.enter(senders.Streaming)
			}
			ready = st.source.ready()
			waits.Begin(st.idling)
		}
		select {
		case <-ready:
		case <-st.entry.Woken():
		case err := <-st.ended:
			waits.End()
			return err
		case <-ctx.Done():
			waits.End()
			return context.Cause(ctx)
		}
	}
}

var alwaysReady = func() <-chan struct{} {
	closed := make(chan struct{})
	close(closed)
	return closed
}()

func (st *stream) enter(state senders.State) {
	st.state = state
	st.entry.Enter(state)
}

func (st *stream) step(ctx context.Context) (more bool, err error) {
	st.clock = protocol.Now()
	if more, err = st.source.step(ctx); err == nil {
		err = st.answer()
	}
	if err != nil {
		return false, err
	}
	st.entry.Sent(st.source.position())
	return more, st.conn.Flush()
}

// answer sends the keepalive that is due, if one is.
func (st *stream) answer() error {
	if !st.ping.Load() && !st.pong.Load() {
		return nil
	}
	st.pong.Store(false)
	return st.keepalive(st.ping.Swap(false))
}

func (st *stream) keepalive(reply bool) error {
	st.header = protocol.Keepalive{End: st.source.position(), Sent: protocol.Now(), Reply: reply}.Append(st.header[:0])
	return st.conn.CopyData(st.header)
}

func (st *stream) send(start, end wal.LSN, data []byte) error {
	st.header = protocol.XLogData{Start: start, End: end, Sent: st.clock}.Append(st.header[:0])
	st.parts = [...][]byte{st.header, data}
	err := st.conn.CopyData(st.parts[:]...)
	st.parts[1] = nil
	return err
}

// awaitEnd waits for the client to answer the sender's CopyDone with its own.
func (st *stream) awaitEnd(ctx context.Context) error {
	if err := st.conn.Flush(); err != nil {
		return err
	}
	select {
	case err := <-st.ended:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// drain gives the client the last of the log at a shutdown, if it is quick. Failures only cut that short.
func (st *stream) drain(ended context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ended), lastCommitsTimeout)
	defer cancel()
	if st.instance.AwaitClients(ctx); !st.engine.InRecovery() && st.engine.Log().Flush(st.engine.LSN()) != nil {
		return
	}
	ctx, cancel = context.WithTimeout(context.WithoutCancel(ended), farewellTimeout)
	defer cancel()
	st.stopping.Store(true)
	st.enter(senders.Stopping)
	for more := true; more; {
		var err error
		if more, err = st.step(ctx); err != nil || ctx.Err() != nil {
			return
		}
	}
	if st.acknowledged.Load() < st.source.position() && (st.keepalive(true) != nil || st.conn.Flush() != nil) {
		return
	}
	for st.acknowledged.Load() < st.source.position() {
		select {
		case <-st.entry.Woken():
		case <-st.ended: //nolint:errcheck // However it ended, there is nobody left to wait for.
			return
		case <-ctx.Done():
			return
		}
	}
	st.conn.Complete("COPY 0") // which PostgreSQL's clients take for an orderly end
}

func (st *stream) remind() {
	st.ping.Store(true)
	st.entry.Wake()
}

func (st *stream) giveUp() {
	const message = "terminating walsender process due to replication timeout"
	st.instance.Config().Logger.Warn(message, "pid", st.session.Identity().PID)
	st.session.Terminate(pgerr.New(pgerr.ConnectionFailure, message))
}

// receive takes a message from the client.
func (st *stream) receive(data []byte) error {
	st.watchdog.hear()
	switch {
	case len(data) == 0:
		return pgerr.New(pgerr.ProtocolViolation, "no data left in message")
	case data[0] == protocol.StatusKind:
		return st.receiveStatus(data)
	case data[0] != protocol.FeedbackKind:
		return pgerr.New(pgerr.ProtocolViolation, `unexpected message type "%c"`, data[0])
	}
	feedback, err := protocol.ParseFeedback(data)
	if err == nil {
		st.source.feedback(feedback.Horizon)
	}
	return err
}

func (st *stream) receiveStatus(data []byte) error {
	status, err := protocol.ParseStatus(data)
	if err != nil {
		return err
	}
	// No client has what is not there, and its word for that must not release later commits.
	limit := st.engine.Log().Flushed()
	positions := senders.Positions{min(status.Written, limit), min(status.Flushed, limit), min(status.Applied, limit)}
	st.entry.Report(positions, status.Sent.Time())
	if st.acknowledged.Store(max(status.Written, status.Flushed)); status.Reply {
		st.pong.Store(true)
	}
	if status.Reply || st.stopping.Load() {
		st.entry.Wake()
	}
	return st.source.flushed(positions[senders.Flushed])
}
