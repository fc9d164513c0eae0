package wal

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/wire"
)

const (
	// readAhead is how much a Reader asks for at a time, if the log has it.
	readAhead = 256 << 10
	// maxWholeFrame is the largest frame that a Reader keeps in memory. It reads a larger one twice: to check it, and for its records.
	maxWholeFrame = 2 * eagerBacklog
)

// Flushed is the position up to which the log is durable. A frame begins there.
func (l *Log) Flushed() LSN { return l.flushed.Load() }

// Beyond returns a channel that is closed by the next flush, or is so already if the log is flushed
// past the position or has stopped.
func (l *Log) Beyond(at LSN) <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.advanced == nil {
		l.advanced = make(chan struct{})
	}
	advanced := l.advanced
	if l.Flushed() > at || l.err != nil {
		l.announce()
	}
	return advanced
}

// announce wakes those who wait on Beyond. The mutex is held.
func (l *Log) announce() {
	if l.advanced != nil {
		close(l.advanced)
		l.advanced = nil
	}
}

// Record is a record and its place in the log.
type Record struct {
	Frame      LSN // where its frame begins, and so a Reader may
	Start, End LSN // End is what Append returned
	Data       []byte
}

// Reader reads what has been flushed, as bytes or as records. One goroutine uses it at a time. It
// does not keep the log from being removed: a Hold does.
type Reader struct {
	log   *Log
	files segments

	frame, next LSN      // the current frame, and the one after it
	at          LSN      // between the two
	ahead       []byte   // what has been read of the log from at on
	buffer      []byte   // its memory
	history     *History // as it was before that was read
}

// NewReader returns a Reader whose records begin with those of the frame at a position.
func (l *Log) NewReader(from LSN) *Reader {
	return &Reader{log: l, files: l.files.another(), frame: from, next: from, at: from}
}

// Close closes the Reader's file.
func (r *Reader) Close() error { return r.files.close() }

// ReadAt fills p with the bytes at any position, or as much of it as the log is flushed. At the end
// of the log it returns 0, and an error only if the log has stopped.
func (r *Reader) ReadAt(p []byte, at LSN) (n int, err error) {
	flushed := r.log.Flushed()
	if at >= flushed {
		return 0, r.log.Err()
	}
	p = p[:min(LSN(len(p)), flushed-at)]
	if r.log.memory != nil {
		err = r.log.memory.read(p, at)
	} else {
		err = r.files.read(p, at)
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = r.log.errRemoved(at)
	}
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

func (l *Log) errRemoved(at LSN) error {
	return pgerr.New(pgerr.UndefinedFile, "requested WAL segment %s has already been removed", l.History().FileName(at))
}

// Position is the end of the last record that Next gave, or where the Reader began.
func (r *Reader) Position() LSN { return r.at }

// Next returns the next record, whose memory is valid until the next call, or false if no more is flushed yet.
func (r *Reader) Next() (_ Record, ok bool, err error) {
	for r.at == r.next {
		if r.next >= r.log.Flushed() {
			return Record{}, false, r.log.Err()
		}
		if err := r.enterFrame(); err != nil {
			return Record{}, false, err
		}
	}
	start, rest := r.at, r.next-r.at
	most := min(rest, binary.MaxVarintLen64)
	if err := r.fill(most); err != nil {
		return Record{}, false, err
	}
	size, prefix := binary.Uvarint(r.ahead[:most])
	if prefix <= 0 || size > rest-uint64(prefix) {
		return Record{}, false, errDamaged(r.frame)
	}
	size += uint64(prefix)
	if err := r.fill(size); err != nil {
		return Record{}, false, err
	}
	data := r.ahead[prefix:size:size]
	r.at, r.ahead = start+size, r.ahead[size:]
	return Record{Frame: r.frame, Start: start, End: r.at, Data: data}, true, nil
}

// enterFrame checks the next frame, and passes its header.
func (r *Reader) enterFrame() error {
	if now := r.log.History(); now != r.history { // A standby may have given up what was read ahead.
		r.history, r.ahead = now, nil
	}
	if err := r.fill(headerSize); err != nil {
		return err
	}
	h, ok := parseHeader(r.ahead, r.at, r.log.salt)
	if !ok {
		return errDamaged(r.at)
	}
	checksum, err := r.checksum(h.size)
	if err != nil {
		return err
	}
	if checksum != h.checksum {
		return errDamaged(r.at)
	}
	r.frame, r.next = r.at, r.at+headerSize+h.size
	r.at, r.ahead = r.at+headerSize, r.ahead[headerSize:]
	return nil
}

// checksum returns that of the next frame's payload.
func (r *Reader) checksum(size uint64) (sum uint32, err error) {
	if size <= maxWholeFrame {
		if err := r.fill(headerSize + size); err != nil {
			return 0, err
		}
		return wire.Checksum(0, r.ahead[headerSize:][:size]), nil
	}
	piece := make([]byte, readAhead)
	for at, end := r.at+headerSize, r.at+headerSize+size; at < end; {
		n, err := r.ReadAt(piece[:min(readAhead, end-at)], at)
		if n == 0 {
			return 0, cmp.Or(err, errDamaged(r.at))
		}
		sum, at = wire.Checksum(sum, piece[:n]), at+LSN(n)
	}
	return sum, nil
}

// fill makes sure that n bytes have been read ahead.
func (r *Reader) fill(n uint64) error {
	have := uint64(len(r.ahead))
	if have >= n {
		return nil
	}
	flushed := r.log.Flushed()
	if r.at+n > flushed {
		return errDamaged(r.at)
	}
	size := int(min(max(n, readAhead), flushed-r.at))
	if cap(r.buffer) > 2*maxWholeFrame && size < cap(r.buffer)/4 {
		r.buffer = nil // It grew for one long record.
	}
	r.buffer = append(slices.Grow(r.buffer[:0], size), r.ahead...)[:size]
	r.ahead = r.buffer[:have]
	if _, err := r.ReadAt(r.buffer[have:], r.at+have); err != nil {
		return err
	}
	r.ahead = r.buffer
	return nil
}

func errDamaged(at LSN) error {
	return fmt.Errorf("%w: %w", pgerr.New(pgerr.DataCorrupted, "the log has no valid frame at %s", FormatLSN(at)), wire.ErrMalformed)
}
