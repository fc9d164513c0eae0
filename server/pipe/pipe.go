// Package pipe is a network connection in memory. Unlike net.Pipe it is buffered, so a write
// returns before its reader runs and a round trip costs two hand-overs. The buffer is bounded, so
// a reader that stops holds its writer back.
//
// This package is internal to pgcalf; its API may change.
package pipe

import (
	"bytes"
	"io"
	"net"
	"os"
	"sync"
	"time"
)

// capacity is the most bytes in flight in each direction.
const capacity = 256 << 10

// New returns the two ends of a connection.
func New() (net.Conn, net.Conn) {
	forth, back := newStream(), newStream()
	return &conn{in: back, out: forth}, &conn{in: forth, out: back}
}

// A stream is one direction of a connection.
type stream struct {
	mu             sync.Mutex
	changed        sync.Cond
	buffer         bytes.Buffer
	reader, writer side
}

// A side is the state of a stream's reader or writer.
type side struct {
	closed   bool
	deadline time.Time
	alarm    *time.Timer
}

func newStream() *stream {
	s := &stream{}
	s.changed.L = &s.mu
	return s
}

func (d *side) err() error {
	switch {
	case d.closed:
		return net.ErrClosed
	case !d.deadline.IsZero() && time.Until(d.deadline) <= 0:
		return os.ErrDeadlineExceeded
	}
	return nil
}

func (s *stream) read(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; s.reader.err() == nil; s.changed.Wait() {
		if s.buffer.Len() > 0 || len(p) == 0 {
			s.changed.Broadcast()
			return s.buffer.Read(p)
		}
		if s.writer.closed {
			return 0, io.EOF
		}
	}
	return 0, s.reader.err()
}

func (s *stream) write(p []byte) (written int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; s.writer.err() == nil; s.changed.Wait() {
		if s.reader.closed {
			return written, io.ErrClosedPipe
		}
		if n := min(len(p)-written, capacity-s.buffer.Len()); n > 0 {
			s.buffer.Write(p[written : written+n])
			written += n
			s.changed.Broadcast()
		}
		if written == len(p) {
			return written, nil
		}
	}
	return written, s.writer.err()
}

// update changes a side, and has whoever waits look again, now and at the deadline.
func (s *stream) update(d *side, deadline time.Time, closed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if d.alarm != nil {
		d.alarm.Stop()
	}
	*d = side{closed: d.closed || closed, deadline: deadline}
	if !d.closed && !deadline.IsZero() {
		d.alarm = time.AfterFunc(time.Until(deadline), s.wake)
	}
	s.changed.Broadcast()
}

func (s *stream) wake() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changed.Broadcast()
}

type conn struct{ in, out *stream }

func (c *conn) Read(p []byte) (int, error)  { return c.in.read(p) }
func (c *conn) Write(p []byte) (int, error) { return c.out.write(p) }
func (c *conn) LocalAddr() net.Addr         { return address{} }
func (c *conn) RemoteAddr() net.Addr        { return address{} }

func (c *conn) Close() error {
	c.in.update(&c.in.reader, time.Time{}, true)
	c.out.update(&c.out.writer, time.Time{}, true)
	return nil
}

func (c *conn) SetDeadline(t time.Time) error {
	c.in.update(&c.in.reader, t, false)
	return c.SetWriteDeadline(t)
}

func (c *conn) SetReadDeadline(t time.Time) error {
	c.in.update(&c.in.reader, t, false)
	return nil
}

func (c *conn) SetWriteDeadline(t time.Time) error {
	c.out.update(&c.out.writer, t, false)
	return nil
}

type address struct{}

func (address) Network() string { return "pipe" }
func (address) String() string  { return "pipe" }
