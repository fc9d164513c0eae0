package upstream

import (
	"encoding/binary"
	"io"
)

const (
	headerSize   = 5
	bufferSize   = 256 << 10
	maxFrameSize = 1<<30 + 1<<20
)

// frameReader cuts a stream into messages. It never overwrites a byte that it has read, so a body can be kept.
type frameReader struct {
	source io.Reader
	unread []byte // with room behind it
}

// ready reports whether a whole message is waiting.
func (r *frameReader) ready() bool {
	return len(r.unread) >= headerSize && len(r.unread) > int(binary.BigEndian.Uint32(r.unread[1:]))
}

func (r *frameReader) next() (kind byte, body []byte, err error) {
	if err := r.fill(headerSize); err != nil {
		return 0, nil, err
	}
	size := 1 + int(binary.BigEndian.Uint32(r.unread[1:]))
	if size < headerSize || size > maxFrameSize {
		return 0, nil, violation("invalid message length from the server")
	}
	if err := r.fill(size); err != nil {
		return 0, nil, err
	}
	kind, body, r.unread = r.unread[0], r.unread[headerSize:size:size], r.unread[size:]
	return kind, body, nil
}

func (r *frameReader) fill(size int) error {
	for len(r.unread) < size {
		if len(r.unread) == cap(r.unread) {
			r.unread = append(make([]byte, 0, max(bufferSize, min(size, 4*len(r.unread)))), r.unread...)
		}
		n, err := r.source.Read(r.unread[len(r.unread):cap(r.unread)])
		if r.unread = r.unread[:len(r.unread)+n]; n == 0 && err != nil {
			return err
		}
	}
	return nil
}
