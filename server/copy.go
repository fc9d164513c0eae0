package server

import (
	"errors"
	"io"
	"slices"

	"github.com/jackc/pgproto3/v2"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session"
)

func (c *conn) CopyOut(columns int, format session.Format) {
	c.send(&pgproto3.CopyOutResponse{OverallFormat: byte(format), ColumnFormatCodes: slices.Repeat([]uint16{uint16(format)}, columns)})
}

func (c *conn) CopyLine(line []byte) error {
	if len(line) > maxLargeMessage {
		return errRowTooLong()
	}
	start := c.begin('d')
	c.out = append(c.out, line...)
	c.end(start)
	return c.flushIfFull()
}

func (c *conn) CopyDone() { c.send(&pgproto3.CopyDone{}) }

func (c *conn) CopyIn(columns int, format session.Format) io.ReadCloser {
	c.send(&pgproto3.CopyInResponse{OverallFormat: byte(format), ColumnFormatCodes: slices.Repeat([]uint16{uint16(format)}, columns)})
	return &copyReader{conn: c}
}

// A copyReader streams the bodies of CopyData messages, holding none of them in memory.
type copyReader struct {
	*conn
	unread int   // of the current message
	end    error // io.EOF after CopyDone
}

func (r *copyReader) Read(p []byte) (int, error) {
	for r.unread == 0 && r.end == nil {
		r.end = r.nextMessage()
	}
	if r.end != nil {
		return 0, r.end
	}
	n, err := r.in.Read(p[:min(len(p), r.unread)])
	if r.unread -= n; err != nil {
		r.end = r.lose(err)
	}
	return n, r.end
}

// Close skips to the end of the current message, where the connection can take up reading again.
func (r *copyReader) Close() error {
	if r.end != nil {
		return nil
	}
	_, err := r.in.Discard(r.unread)
	return r.lose(err)
}

func (r *copyReader) nextMessage() error {
	kind, err := r.in.ReadByte()
	if err != nil {
		return r.lose(err)
	}
	if kind == 'd' {
		r.unread, err = r.readLength(maxLargeMessage)
		return r.lose(err)
	}
	if kind != 'c' && kind != 'f' && kind != 'H' && kind != 'S' {
		return r.lose(errProtocol("unexpected message type 0x%02X during COPY from stdin", kind))
	}
	m, err := r.readBody(maxSmallMessage)
	switch {
	case err != nil:
		return r.lose(err)
	case kind == 'c':
		return io.EOF
	case kind == 'f':
		return pgerr.New(pgerr.QueryCanceled, "COPY from stdin failed: %s", m.text())
	}
	return nil // Drivers send Flush and Sync without knowing that the statement is a COPY.
}

// lose ends the connection for err, if there is one. The end of the stream is not the end of the data.
func (r *copyReader) lose(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = pgerr.New(pgerr.ConnectionFailure, "unexpected EOF on client connection with an open transaction")
	}
	if err != nil {
		r.broken = err
	}
	return err
}
