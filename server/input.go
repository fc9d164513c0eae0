package server

import (
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"unsafe"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/waitevent"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/charset"
)

// The limits on a message's length. Only those that carry SQL or data may be large.
const (
	maxSmallMessage = 10_000
	maxLargeMessage = types.MaxValueSize
)

func errProtocol(format string, args ...any) error {
	return pgerr.New(pgerr.ProtocolViolation, format, args...)
}

// flushingReader sends what is pending before it waits for the client, who may be waiting too.
type flushingReader struct{ *conn }

func (r flushingReader) Read(p []byte) (int, error) {
	if r.streaming.Load() {
		return r.stream.Read(p)
	}
	if !r.outputLent && r.flush() != nil {
		return 0, r.broken
	}
	defer r.waits.Begin(waitevent.ClientRead).End()
	return r.stream.Read(p)
}

// readLength reads the length field of a frame and returns the size of its body.
func (c *conn) readLength(limit int) (int, error) {
	field, err := c.in.Peek(4)
	if err != nil {
		return 0, err
	}
	length := int(int32(binary.BigEndian.Uint32(field)))
	if length < len(field) || length > limit {
		return 0, errProtocol("invalid message length")
	}
	_, err = c.in.Discard(len(field))
	return length - len(field), err
}

// readBody reads a length and that many bytes, allocating no more than twice what has arrived.
func (c *conn) readBody(limit int) (message, error) {
	size, err := c.readLength(limit)
	var body []byte
	for err == nil && len(body) < size {
		arrived := len(body)
		next := min(size-arrived, max(arrived, inputBufferSize))
		body = slices.Grow(body, next)[:arrived+next]
		_, err = io.ReadFull(c.in, body[arrived:])
	}
	// Nothing else refers to body, so it can become a string without a copy.
	return message{rest: unsafe.String(unsafe.SliceData(body), len(body))}, err
}

// A message is the unread part of a frontend message. Its fields are substrings, which may be kept.
// After an error every field is zero, so a decoder checks only once, with finish.
type message struct {
	rest string
	err  error
	// encoding is that of its strings, or nil at start-up.
	encoding *charset.Charset
}

func (m *message) fail(problem string) {
	if m.rest = ""; m.err == nil {
		m.err = errProtocol("%s", problem)
	}
}

func (m *message) bytes(n int) (field string) {
	if n < 0 || n > len(m.rest) {
		m.fail("insufficient data left in message")
		return ""
	}
	field, m.rest = m.rest[:n], m.rest[n:]
	return field
}

func (m *message) unsigned(width int) (n uint32) {
	for _, b := range []byte(m.bytes(width)) {
		n = n<<8 | uint32(b)
	}
	return n
}

func (m *message) byte() byte   { return byte(m.unsigned(1)) }
func (m *message) count() int   { return int(m.unsigned(2)) }
func (m *message) int32() int32 { return int32(m.unsigned(4)) }

func (m *message) text() (field string) {
	field, rest, terminated := strings.Cut(m.rest, "\x00")
	if m.rest = rest; !terminated {
		m.fail("invalid string in message")
		return ""
	}
	if m.encoding != nil && m.encoding.Converts() {
		if field, m.err = m.encoding.Decode(field); m.err != nil {
			m.rest = ""
			return ""
		}
	}
	return field
}

func (m *message) finish() error {
	if m.rest != "" {
		m.fail("invalid message format")
	}
	return m.err
}

// readList reads a count and that many items into the memory of list.
func readList[T any](m *message, list []T, item func() T) []T {
	list = list[:0]
	for n := m.count(); n > 0 && m.err == nil; n-- {
		list = append(list, item())
	}
	return list
}
