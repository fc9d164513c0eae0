package server

import (
	"bufio"
	"context"
	"io"
	"net"
	"sync/atomic"
	"time"

	"github.com/jackc/pgproto3/v2"
	"github.com/xdg-go/scram"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/sender"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/storage/waitevent"
	"github.com/pgcalf/pgcalf/types"
)

const inputBufferSize = 8 << 10

// A conn is one client's connection. It is the session.Client of its session.
type conn struct {
	server  *Server
	socket  net.Conn
	stream  io.ReadWriter // the socket, or TLS over it
	session *session.Session
	waits   *waitevent.Slot // the session's
	// ctx ends when the connection must: with the server, and once there is a session, with that.
	ctx context.Context
	in  *bufio.Reader
	out []byte
	// broken is why the connection cannot go on: the socket failed, or the stream lost its framing.
	broken error
	// skipping is set from an error in the extended protocol until the next Sync.
	skipping bool
	// outputLent is set while out and broken belong to the goroutine that sends notifications.
	outputLent bool

	sender *sender.Sender // nil unless it is a replication connection
	// streaming is set while another goroutine has in, and reads replies to a replication stream.
	streaming atomic.Bool

	origin      origin
	certificate *Certificate // or nil
	binding     scram.ChannelBinding

	// Reused from one message to the next.
	message     message
	oids        []types.OID
	bind        session.Bind
	description pgproto3.RowDescription
}

func newConn(server *Server, socket net.Conn) *conn {
	c := &conn{server: server, socket: socket, stream: socket, ctx: server.ctx}
	c.in = bufio.NewReaderSize(flushingReader{c}, inputBufferSize)
	return c
}

// run serves the connection. If it returns a *pgerr.Error, the client is to be told.
func (c *conn) run() (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = pgerr.FromPanic(cause)
		}
	}()
	defer func() {
		if c.ctx.Err() != nil {
			err = context.Cause(c.ctx)
		}
		if c.session != nil {
			c.session.Close()
		}
	}()
	if err := c.startup(); err != nil {
		return err
	}
	c.ctx = c.session.Context()
	defer atEnd(c.ctx, c.hurry)()
	for err == nil {
		err = c.next()
	}
	return err
}

// hurry ends the connection's wait for its client.
func (c *conn) hurry() {
	if c.streaming.Load() && c.server.ctx.Err() != nil { // The client may acknowledge the last of the log.
		_ = c.socket.SetReadDeadline(time.Now().Add(farewellTimeout))
	} else {
		_ = c.socket.SetReadDeadline(time.Now())
	}
	_ = c.socket.SetWriteDeadline(time.Now().Add(farewellTimeout))
}

// A handler serves one kind of frontend message.
type handler struct {
	serve     func(*conn, *message) error
	limit     int
	extended  bool // an error in it skips the messages up to Sync
	thenReady bool
}

var handlers = [256]handler{
	'Q': {serve: (*conn).query, limit: maxLargeMessage, thenReady: true},
	'F': {serve: (*conn).functionCall, limit: maxLargeMessage, thenReady: true},
	'S': {serve: (*conn).sync, limit: maxSmallMessage, thenReady: true},
	'P': {serve: (*conn).parse, limit: maxLargeMessage, extended: true},
	'B': {serve: (*conn).bindPortal, limit: maxLargeMessage, extended: true},
	'D': {serve: (*conn).describe, limit: maxSmallMessage, extended: true},
	'E': {serve: (*conn).execute, limit: maxSmallMessage, extended: true},
	'C': {serve: (*conn).close, limit: maxSmallMessage, extended: true},
	'H': {serve: (*conn).flushRequest, limit: maxSmallMessage, extended: true},
	'd': {serve: (*conn).strayCopyMessage, limit: maxLargeMessage},
	'c': {serve: (*conn).strayCopyMessage, limit: maxSmallMessage},
	'f': {serve: (*conn).strayCopyMessage, limit: maxSmallMessage},
}

// next serves one message. It returns an error only to end the connection.
func (c *conn) next() (err error) {
	if c.ctx.Err() != nil {
		return context.Cause(c.ctx)
	}
	if err := c.notifyUntilInput(); err != nil {
		return err
	}
	kind, err := c.in.ReadByte()
	h := &handlers[kind]
	switch {
	case err != nil:
		return err
	case kind == 'X':
		return io.EOF
	case h.serve == nil:
		return errProtocol("invalid frontend message type %d", kind)
	}
	if c.message, err = c.readBody(h.limit); err != nil || c.skipping && kind != 'S' {
		return err
	}
	c.message.encoding = c.encoding()
	serve := h.serve
	if h.extended && c.sender != nil && kind != 'H' {
		serve = (*conn).refuseExtended
	}
	failure := serve(c, &c.message)
	if c.broken != nil || c.ctx.Err() != nil && failure != nil {
		return c.broken
	}
	if failure != nil {
		c.report("ERROR", pgerr.From(failure))
		c.session.Abort()
	}
	if c.skipping = failure != nil && h.extended; h.thenReady {
		return c.ready()
	}
	return c.flushIfFull()
}

func (c *conn) query(m *message) error {
	sql := m.text()
	if err := m.finish(); err != nil {
		return err
	}
	if c.sender != nil {
		return c.sender.Query(sql)
	}
	return c.session.Query(sql)
}

func (c *conn) functionCall(*message) error {
	return pgerr.Unsupported("the fast-path function call")
}

// strayCopyMessage drops what a client still sends after its COPY has failed.
func (c *conn) strayCopyMessage(*message) error { return nil }
