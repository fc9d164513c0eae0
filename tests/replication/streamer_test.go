package replication

import (
	"context"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/pgcalf/pgcalf/tests/fixture"
)

// A streamer is a replication client that says only what its test tells it to.
type streamer struct{ client }

// A piece is XLogData, or with no data a keepalive.
type piece struct {
	start, end uint64
	data       []byte
	wantsReply bool
}

func (c client) position(sql string) uint64 {
	c.Helper()
	var high, low uint64
	_, err := fmt.Sscanf(c.run(sql), "%X/%X", &high, &low)
	fixture.Must(c.T, err)
	return high<<32 | low
}

func (c client) flushed() uint64 { return c.position("SELECT pg_current_wal_lsn()") }

func printLSN(at uint64) string { return fmt.Sprintf("%X/%X", at>>32, uint32(at)) }

func (c client) stream(command string) streamer {
	c.Helper()
	s := streamer{c}
	s.send(&pgproto3.Query{String: command})
	if message, err := s.receive(); err != nil {
		c.Fatalf("%s: %v", command, err)
	} else if _, ok := message.(*pgproto3.CopyBothResponse); !ok {
		c.Fatalf("%s: got %T", command, message)
	}
	return s
}

func (s streamer) send(message pgproto3.FrontendMessage) {
	s.conn.Frontend().Send(message)
	fixture.Must(s.T, s.conn.Frontend().Flush())
}

func (s streamer) receive() (pgproto3.BackendMessage, error) {
	ctx, cancel := context.WithTimeout(s.Context(), patience)
	defer cancel()
	message, err := s.conn.ReceiveMessage(ctx)
	if refusal, ok := message.(*pgproto3.ErrorResponse); ok {
		err = pgconn.ErrorResponseToPgError(refusal)
	}
	return message, err
}

func (s streamer) next() piece {
	s.Helper()
	message, err := s.receive()
	fixture.Must(s.T, err)
	copied, ok := message.(*pgproto3.CopyData)
	if !ok {
		s.Fatalf("got %T in the stream", message)
	}
	body := copied.Data
	first := binary.BigEndian.Uint64(body[1:])
	if body[0] == 'k' {
		return piece{start: first, end: first, wantsReply: body[17] != 0}
	}
	return piece{start: first, end: binary.BigEndian.Uint64(body[9:]), data: append([]byte{}, body[25:]...)}
}

// transaction returns test_decoding's lines up to the next COMMIT, and where that ends.
func (s streamer) transaction() (lines string, end uint64) {
	s.Helper()
	for {
		if p := s.next(); strings.HasPrefix(string(p.data), "COMMIT") {
			return lines + "COMMIT", p.start
		} else if p.data != nil {
			lines += string(p.data) + "; "
		}
	}
}

func (s streamer) report(written, flushed, applied uint64) {
	body := []byte{'r'}
	for _, word := range []uint64{written, flushed, applied, 1} {
		body = binary.BigEndian.AppendUint64(body, word)
	}
	s.send(&pgproto3.CopyData{Data: append(body, 0)})
}

func (s streamer) confirm(at uint64) { s.report(at, at, at) }

// failure reads on until the stream fails.
func (s streamer) failure() error {
	for {
		if _, err := s.receive(); err != nil {
			return err
		}
	}
}

// finish ends the stream, and returns the command tags that follow it.
func (s streamer) finish() (tags string) {
	s.Helper()
	for s.send(&pgproto3.CopyDone{}); ; {
		message, err := s.receive()
		fixture.Must(s.T, err)
		switch message := message.(type) {
		case *pgproto3.CommandComplete:
			tags += string(message.CommandTag) + ";"
		case *pgproto3.ReadyForQuery:
			return tags
		}
	}
}
