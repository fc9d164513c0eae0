package subscriber

import (
	"bytes"
	"encoding/binary"
	"sync"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
)

const (
	chunkSize = 256 << 10
	// spoolMemory is how much the spools of one subscription keep before they go to temporary files.
	spoolMemory = 16 << 20
)

// A spool is a queue of the messages of one streamed transaction, in chunks. One goroutine adds to it, and one takes.
type spool struct {
	engine *storage.Engine
	memory *atomic.Int64
	added  chan struct{}

	mu     sync.Mutex
	chunks []chunk
	file   *storage.TempFile
	// The unread part of the file.
	head, tail int64
}

// A chunk is messages, each after its length. It is in the file if it has no data.
type chunk struct {
	data []byte
	size int
}

func appendMessage(chunk, message []byte) []byte {
	return append(binary.AppendUvarint(chunk, uint64(len(message))), message...)
}

func eachMessage(chunk []byte, visit func(message []byte) error) error {
	for len(chunk) > 0 {
		size, n := binary.Uvarint(chunk)
		if n <= 0 || size > uint64(len(chunk)-n) {
			return pgerr.New(pgerr.DataCorrupted, "invalid length in the changes of a streamed transaction")
		}
		if err := visit(chunk[n:][:size]); err != nil {
			return err
		}
		chunk = chunk[n:][size:]
	}
	return nil
}

// add copies a chunk.
func (s *spool) add(data []byte) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer signal(s.added)
	if size := int64(len(data)); s.memory.Load()+size <= spoolMemory || !s.engine.CanSpill() {
		s.memory.Add(size)
		s.chunks = append(s.chunks, chunk{data: bytes.Clone(data)})
		return nil
	}
	if s.file == nil {
		if s.file, err = s.engine.TempFile(); err != nil {
			return err
		}
	}
	if _, err := s.file.WriteAt(data, s.tail); err != nil {
		return err
	}
	s.chunks, s.tail = append(s.chunks, chunk{size: len(data)}), s.tail+int64(len(data))
	return nil
}

// take returns the oldest chunk, which is the caller's to keep, or nil.
func (s *spool) take() ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.chunks) == 0 {
		return nil, nil
	}
	first := s.chunks[0]
	if s.chunks[0], s.chunks = (chunk{}), s.chunks[1:]; first.data != nil {
		s.memory.Add(-int64(len(first.data)))
		return first.data, nil
	}
	data := make([]byte, first.size)
	_, err := s.file.ReadAt(data, s.head)
	if s.head += int64(first.size); s.head == s.tail {
		s.head, s.tail = 0, 0
	}
	return data, err
}

// close follows the last use by either goroutine.
func (s *spool) close() {
	for _, c := range s.chunks {
		s.memory.Add(-int64(len(c.data)))
	}
	if s.file != nil {
		_ = s.file.Close() // The next Open removes what is left.
	}
}
