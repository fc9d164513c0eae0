package server

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgproto3/v2"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/protocol"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/types"
)

// frameHeaderSize is that of a message's kind and length.
const frameHeaderSize = 5

func parseReplication(value string) (session.ReplicationMode, error) {
	switch strings.ToLower(value) {
	case "database":
		return session.LogicalReplication, nil
	case "true", "t", "on", "yes", "y", "1":
		return session.PhysicalReplication, nil
	case "false", "f", "off", "no", "n", "0":
		return session.NoReplication, nil
	}
	return 0, pgerr.New(pgerr.InvalidParameterValue, `invalid value for parameter "replication": "%s"`, value).
		WithHint(`Valid values are: "false", 0, "true", 1, "database".`)
}

func (c *conn) refuseExtended(*message) error {
	return errProtocol("extended query protocol not supported in a replication connection")
}

// replicationConn is a connection's protocol.Conn.
type replicationConn struct{ c *conn }

func (r replicationConn) Result(columns []protocol.Column, rows ...[]*string) {
	var description pgproto3.RowDescription
	for _, column := range columns {
		description.Fields = append(description.Fields, pgproto3.FieldDescription{
			Name: []byte(column.Name), DataTypeOID: uint32(column.Type.OID), DataTypeSize: column.Type.Length, TypeModifier: types.NoTypmod,
		})
	}
	r.c.send(&description)
	for _, row := range rows {
		values := make([][]byte, len(row))
		for i, value := range row {
			if value != nil {
				values[i] = append([]byte{}, r.c.encoded(*value)...)
			}
		}
		r.c.send(&pgproto3.DataRow{Values: values})
	}
}

func (r replicationConn) Complete(tag string) { r.c.Complete(session.Tag{Command: tag}) }
func (r replicationConn) CopyOut()            { r.c.CopyOut(0, session.Text) }
func (r replicationConn) CopyDone()           { r.c.CopyDone() }
func (r replicationConn) Flush() error        { return r.c.flush() }
func (r replicationConn) ShuttingDown() bool  { return r.c.server.ctx.Err() != nil }

func (r replicationConn) CopyData(parts ...[]byte) error {
	c, size := r.c, 0
	for _, part := range parts {
		size += len(part)
	}
	if size > maxLargeMessage {
		return errRowTooLong()
	}
	start := c.begin('d')
	for _, part := range parts {
		c.out = append(c.out, part...)
	}
	c.end(start)
	err := c.flushIfFull()
	if size > 16*keptOutputSize {
		c.out = nil
	}
	return err
}

func (r replicationConn) CopyBoth(receive func(data []byte) error) (ended <-chan error, stop func()) {
	c := r.c
	start := c.begin('W')
	c.out = append(c.out, byte(session.Text), 0, 0) // and no columns
	c.end(start)
	c.streaming.Store(true)
	var reader sync.WaitGroup
	var fatal error
	end := make(chan error, 1)
	reader.Go(func() {
		defer func() { end <- fatal }()
		defer func() {
			if cause := recover(); cause != nil {
				fatal = pgerr.FromPanic(cause)
			}
		}()
		fatal = c.readReplies(receive)
	})
	return end, sync.OnceFunc(func() {
		// The end of the context may put the deadline off, but only by farewellTimeout.
		_ = c.socket.SetReadDeadline(time.Now())
		reader.Wait()
		c.streaming.Store(false)
		_ = c.socket.SetReadDeadline(time.Time{}) // Whoever reads next looks at the context first.
		if c.broken == nil && !errors.Is(fatal, os.ErrDeadlineExceeded) {
			c.broken = fatal
		}
	})
}

// readReplies consumes only whole messages, so a deadline can stop it without loss.
func (c *conn) readReplies(receive func(data []byte) error) error {
	for {
		header, err := c.in.Peek(frameHeaderSize)
		if err != nil {
			return err
		}
		kind, size := header[0], 1+int(binary.BigEndian.Uint32(header[1:]))
		switch {
		case kind == 'X':
			return io.EOF
		case kind != 'd' && kind != 'c':
			return errProtocol(`invalid standby message type "%c"`, kind)
		case size < frameHeaderSize || size > inputBufferSize:
			return errProtocol("invalid message length")
		}
		frame, err := c.in.Peek(size)
		if err == nil && kind == 'd' {
			err = receive(frame[frameHeaderSize:])
		}
		if err == nil {
			_, err = c.in.Discard(size)
		}
		if err != nil || kind == 'c' {
			return err
		}
	}
}
