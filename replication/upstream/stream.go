package upstream

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// Timing gives the current wal_receiver_status_interval and wal_receiver_timeout. Zero turns either off.
// Any goroutine may call it.
type Timing func() (statusInterval, timeout time.Duration)

// Message is a piece of the log or of a plugin's output, or else a keepalive, whose Data is nil.
type Message struct {
	Data       []byte // never overwritten
	Start, End wal.LSN
	sent       int64
}

// Sent is when the server sent the message, by its clock.
func (m Message) Sent() time.Time { return time.UnixMicro(m.sent + epoch) }

// epoch is the start of 2000, in microseconds of Unix time.
const epoch = 946_684_800_000_000

// Position is how far the receiver has come.
type Position struct{ Write, Flush, Apply wal.LSN }

// Stream is a running START_REPLICATION. One goroutine calls Receive, and any may call Report. A goroutine of
// its own sends the reports, repeats them and answers keepalives, so a receiver that is busy is not taken for dead.
type Stream struct {
	conn    *Conn
	ctx     context.Context
	timing  Timing
	unwatch func() bool
	wake    chan struct{}
	quit    chan struct{}
	ended   sync.WaitGroup
	ending  sync.Once
	asking  sync.Once // the server to end
	askErr  error

	mu       sync.Mutex
	position Position
	ping     bool
	feedback []byte
}

// Start runs a START_REPLICATION command. If the server has nothing to stream, as at the very end of a
// timeline, the stream is nil and the rows are its answer. Otherwise the caller ends with Finish or Close.
func (c *Conn) Start(ctx context.Context, command string, timing Timing) (*Stream, []Row, error) {
	unwatch := context.AfterFunc(ctx, c.abandon)
	rows, copying, err := c.startCopy(ctx, command, 'W')
	if !copying {
		unwatch()
		return nil, rows, err
	}
	s := &Stream{conn: c, ctx: ctx, timing: timing, unwatch: unwatch, wake: make(chan struct{}, 1), quit: make(chan struct{})}
	c.frames.source = patientReader{s}
	s.ended.Go(s.sendReports)
	return s, nil, nil
}

// Ready reports whether Receive would return without waiting.
func (s *Stream) Ready() bool { return s.conn.frames.ready() }

// Receive returns the next message, or io.EOF if the server has ended the stream.
func (s *Stream) Receive() (Message, error) {
	for {
		kind, body, err := s.conn.frames.next()
		switch {
		case err != nil:
			return Message{}, failure(s.ctx, err)
		case kind == 'd':
			return s.parse(body)
		case kind == 'c' || kind == 'C':
			return Message{}, io.EOF
		case kind == 'E':
			return Message{}, serverError(body)
		case kind != 'N' && kind != 'S':
			return Message{}, violation("unexpected message type 0x%02X in the replication stream", kind)
		}
	}
}

func (s *Stream) parse(body []byte) (Message, error) {
	word := func(i int) uint64 { return binary.BigEndian.Uint64(body[1+8*i:]) }
	switch {
	case len(body) >= 25 && body[0] == 'w':
		return Message{Data: body[25:], Start: word(0), End: word(1), sent: int64(word(2))}, nil
	case len(body) == 18 && body[0] == 'k':
		if body[17] != 0 {
			s.signal()
		}
		return Message{Start: word(0), End: word(0), sent: int64(word(1))}, nil
	}
	return Message{}, violation("invalid replication message")
}

// Report raises the position, in each field that is higher, and has it sent at once if that changes it. It does not wait.
func (s *Stream) Report(p Position) {
	s.mu.Lock()
	was := s.position
	s.position = Position{max(was.Write, p.Write), max(was.Flush, p.Flush), max(was.Apply, p.Apply)}
	changed := s.position != was
	s.mu.Unlock()
	if changed {
		s.signal()
	}
}

// HotStandbyFeedback has the oldest transactions that a standby needs sent. Zeros say that it needs none.
func (s *Stream) HotStandbyFeedback(xmin, catalogXmin uint64) {
	message := binary.BigEndian.AppendUint64([]byte{'h'}, now())
	for _, id := range []uint64{xmin, catalogXmin} {
		message = binary.BigEndian.AppendUint64(message, id<<32|id>>32) // the id, then its epoch
	}
	s.mu.Lock()
	s.feedback = message
	s.mu.Unlock()
	s.signal()
}

func now() uint64 { return uint64(time.Now().UnixMicro() - epoch) }

func (s *Stream) signal() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *Stream) sendReports() {
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	for {
		timer.Stop()
		if interval, _ := s.timing(); interval > 0 {
			timer.Reset(interval)
		}
		select {
		case <-s.quit:
			return
		case <-s.wake:
		case <-timer.C:
		}
		if s.sendReport() != nil {
			return // Receive meets the failure too, and perhaps the server's reason for it.
		}
	}
}

func (s *Stream) sendReport() error {
	s.mu.Lock()
	p, ping, feedback := s.position, s.ping, s.feedback
	s.ping, s.feedback = false, nil
	s.mu.Unlock()
	report := append(make([]byte, 0, 34), 'r')
	for _, word := range [...]uint64{p.Write, p.Flush, p.Apply, now()} {
		report = binary.BigEndian.AppendUint64(report, word)
	}
	if report = append(report, 0); ping {
		report[33] = 1
	}
	if err := s.conn.send('d', report); err != nil || feedback == nil {
		return err
	}
	return s.conn.send('d', feedback)
}

// patientReader counts against the timeout only the time spent waiting, and halfway asks the server for a sign of life.
type patientReader struct{ *Stream }

func (r patientReader) Read(p []byte) (int, error) {
	for range 2 {
		var deadline time.Time
		if _, timeout := r.timing(); timeout > 0 {
			deadline = time.Now().Add(timeout / 2)
		}
		if err := r.conn.socket.SetReadDeadline(deadline); err != nil {
			return 0, err
		}
		if n, err := r.conn.socket.Read(p); n > 0 || !errors.Is(err, os.ErrDeadlineExceeded) {
			return n, err
		}
		r.mu.Lock()
		r.ping = true
		r.mu.Unlock()
		r.signal()
	}
	return 0, ErrTimeout
}

// ErrTimeout is the error of Receive when the server has been silent for the whole timeout.
var ErrTimeout error = &pgerr.Error{Code: pgerr.ConnectionFailure, Message: "terminating due to timeout"}

func (s *Stream) stopReports() {
	s.ending.Do(func() { close(s.quit) })
	s.ended.Wait()
}

// End sends the last report, and asks the server to end the stream, which ends a Receive. Any goroutine may call it.
func (s *Stream) End() {
	s.asking.Do(func() {
		s.stopReports()
		s.askErr = errors.Join(s.sendReport(), s.conn.send('c', nil))
	})
}

// Finish ends the stream in good order, dropping what else it holds, and returns the rows that follow it, such as
// the next timeline. The connection can then run another command. Receive must not be running.
func (s *Stream) Finish() ([]Row, error) {
	defer s.unwatch()
	if s.End(); s.askErr != nil {
		return nil, failure(s.ctx, s.askErr)
	}
	rows, _, err := s.conn.result(s.ctx, 0)
	s.conn.frames.source = s.conn.socket
	_ = s.conn.socket.SetReadDeadline(time.Time{}) // The next read reports a closed socket.
	return rows, err
}

// Close sends the last report if it can, and closes the connection, which ends a Receive.
func (s *Stream) Close() {
	s.unwatch()
	_ = s.conn.socket.SetWriteDeadline(time.Now().Add(100 * time.Millisecond))
	s.stopReports()
	_ = s.sendReport()
	s.conn.Close()
}
