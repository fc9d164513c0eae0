// Package upstream is a client of the replication protocol, for a subscriber and a standby.
//
// pgconn opens the connection, and this package then reads the frames itself, so that a message is
// never copied and no length is trusted: memory grows only as bytes arrive. A call whose context ends
// closes the connection. No error quotes a password. An error that the server sent is a *pgerr.Error
// with its SQLSTATE.
//
// This package is internal to pgcalf; its API may change.
package upstream

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/pgcalf/pgcalf/pgerr"
)

// Conn is a replication connection. It runs one command at a time; only Close may be called meanwhile.
type Conn struct {
	socket net.Conn
	frames frameReader
	// ServerVersion is the server's major version.
	ServerVersion int
}

// Connect opens a connection. The caller adds to an error's message whom it could not connect to.
func Connect(ctx context.Context, c Config) (*Conn, error) {
	config, err := c.forPgconn()
	if ours, ok := errors.AsType[*pgerr.Error](err); ok {
		return nil, ours
	} else if err != nil {
		return nil, pgerr.New(pgerr.ConnectionFailure, "%v", err)
	}
	opened, err := pgconn.ConnectConfig(ctx, config)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case c.Untrusted && strings.Contains(err.Error(), "require_auth check failed"):
		return nil, errNoPasswordAsked()
	default:
		return nil, pgerr.New(pgerr.ConnectionFailure, "%s", strings.Join(strings.Fields(err.Error()), " "))
	}
	err = opened.SyncConn(ctx)
	var taken *pgconn.HijackedConn
	if err == nil {
		taken, err = opened.Hijack()
	}
	if err != nil {
		_ = opened.Close(ctx) // The first error is the one to report.
		return nil, pgerr.New(pgerr.ConnectionFailure, "%v", err)
	}
	conn := &Conn{socket: taken.Conn, frames: frameReader{source: taken.Conn}}
	version := taken.ParameterStatuses["server_version"] + "."
	conn.ServerVersion, _ = strconv.Atoi(version[:strings.IndexFunc(version, func(r rune) bool { return r < '0' || r > '9' })])
	if c.Logical {
		if _, err := conn.Query(ctx, "SELECT pg_catalog.set_config('search_path', '', false)"); err != nil {
			conn.Close()
			return nil, err
		}
	}
	return conn, nil
}

// RemoteAddr is where the connection leads.
func (c *Conn) RemoteAddr() net.Addr { return c.socket.RemoteAddr() }

// Close says goodbye if it can, and closes the connection.
func (c *Conn) Close() {
	_ = c.socket.SetWriteDeadline(time.Now().Add(100 * time.Millisecond))
	_ = c.send('X', nil)
	c.abandon()
}

func (c *Conn) abandon() { _ = c.socket.Close() } // It may be closed already.

func (c *Conn) send(kind byte, body []byte) error {
	frame := binary.BigEndian.AppendUint32(append(make([]byte, 0, 5+len(body)), kind), uint32(4+len(body)))
	_, err := c.socket.Write(append(frame, body...))
	return err
}

func (c *Conn) command(text string) error { return c.send('Q', append([]byte(text), 0)) }

// failure explains an error of the socket, which the end of ctx may have closed.
func failure(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if ours, ok := errors.AsType[*pgerr.Error](err); ok {
		return ours
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return pgerr.New(pgerr.ConnectionFailure, "server closed the connection unexpectedly")
	}
	return pgerr.New(pgerr.ConnectionFailure, "%v", err)
}

func violation(format string, args ...any) error {
	return pgerr.New(pgerr.ProtocolViolation, format, args...)
}

// serverError reads an ErrorResponse.
func serverError(body []byte) error {
	var response pgproto3.ErrorResponse
	if response.Decode(body) != nil || len(response.Code) != 5 {
		return violation("invalid error message from the server")
	}
	return &pgerr.Error{Code: pgerr.Code(response.Code), Message: response.Message, Detail: response.Detail, Hint: response.Hint}
}

// Row is a row of a result, as text. NULL is the empty string.
type Row []string

const maxResultBytes = 256 << 20

// Query runs a command or, on a logical connection, SQL. The caller checks the width of each row.
func (c *Conn) Query(ctx context.Context, text string) ([]Row, error) {
	defer context.AfterFunc(ctx, c.abandon)()
	if err := c.command(text); err != nil {
		return nil, failure(ctx, err)
	}
	rows, _, err := c.result(ctx, 0)
	return rows, err
}

// result reads until the server is ready for a command, or begins the kind of copy that is expected.
func (c *Conn) result(ctx context.Context, copyKind byte) (rows []Row, copying bool, refusal error) {
	for size := 0; ; {
		kind, body, err := c.frames.next()
		switch {
		case err != nil && refusal != nil:
			return nil, false, refusal
		case err != nil:
			return nil, false, failure(ctx, err)
		case kind == 'Z':
			return rows, false, refusal
		case kind == 'E':
			refusal = serverError(body)
		case kind == 'D':
			if size += 16 * len(body); size > maxResultBytes {
				return nil, false, pgerr.New(pgerr.ProgramLimitExceeded, "the server's answer is too large")
			}
			row, err := parseRow(body)
			if err != nil {
				return nil, false, err
			}
			rows = append(rows, row)
		case kind == copyKind && kind != 0:
			return nil, true, nil
		case strings.IndexByte("TCINSAdc", kind) < 0:
			return nil, false, violation("unexpected message type 0x%02X from the server", kind)
		}
	}
}

func parseRow(body []byte) (row Row, err error) {
	if len(body) < 2 {
		return nil, violation("invalid row from the server")
	}
	for body = body[2:]; len(body) > 0; {
		if len(body) < 4 {
			return nil, violation("invalid row from the server")
		}
		size := max(int(int32(binary.BigEndian.Uint32(body))), 0)
		if size > len(body)-4 {
			return nil, violation("invalid row from the server")
		}
		row, body = append(row, string(body[4:4+size])), body[4+size:]
	}
	return row, nil
}

// CopyOut runs COPY ... TO STDOUT and returns its data. Until that has given io.EOF, the connection can only be closed.
func (c *Conn) CopyOut(ctx context.Context, text string) (io.Reader, error) {
	stop := context.AfterFunc(ctx, c.abandon)
	_, copying, err := c.startCopy(ctx, text, 'H')
	if err == nil && !copying {
		err = violation("the server did not start COPY")
	}
	if err != nil {
		stop()
		return nil, err
	}
	return &copyReader{conn: c, ctx: ctx, stop: stop}, nil
}

func (c *Conn) startCopy(ctx context.Context, text string, kind byte) ([]Row, bool, error) {
	if err := c.command(text); err != nil {
		return nil, false, failure(ctx, err)
	}
	return c.result(ctx, kind)
}

type copyReader struct {
	conn *Conn
	ctx  context.Context
	stop func() bool
	rest []byte
	err  error
}

func (r *copyReader) Read(p []byte) (n int, err error) {
	for n < len(p) && r.err == nil {
		if len(r.rest) == 0 {
			if n > 0 && !r.conn.frames.ready() {
				break
			}
			r.advance()
		}
		copied := copy(p[n:], r.rest)
		n, r.rest = n+copied, r.rest[copied:]
	}
	return n, r.err
}

func (r *copyReader) advance() {
	switch kind, body, err := r.conn.frames.next(); {
	case err != nil:
		r.err = failure(r.ctx, err)
	case kind == 'd':
		r.rest = body
	case kind == 'E':
		r.err = serverError(body)
	case kind == 'c':
		if _, _, r.err = r.conn.result(r.ctx, 0); r.err == nil {
			r.err = io.EOF
		}
	}
	if r.err != nil {
		r.stop()
	}
}
