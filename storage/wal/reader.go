package wal

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// readAhead is how much a Reader asks for at a time, if the log has it.
const readAhead = 256 << 10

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

	frame, next LSN         // the current frame, and the one after it
	records     wire.Reader // the unread rest of the current frame
	ahead       []byte      // what has been read of the log from next on
	buffer      []byte      // the memory of both
	history     *History    // as it was before that was read
}

// NewReader returns a Reader whose records begin with those of the frame at a position.
func (l *Log) NewReader(from LSN) *Reader {
	return &Reader{log: l, files: l.files.another(), frame: from, next: from}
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
func (r *Reader) Position() LSN { return r.next - LSN(r.records.Len()) }

// Next returns the next record, whose memory is valid until the next call, or false if no more is flushed yet.
func (r *Reader) Next() (_ Record, ok bool, err error) {
	for r.records.Len() == 0 {
		if r.next >= r.log.Flushed() {
			return Record{}, false, r.log.Err()
		}
		if err := r.readFrame(); err != nil {
			return Record{}, false, err
		}
	}
	start, data := r.Position(), r.records.Bytes()
	if r.records.Err() != nil {
		return Record{}, false, errDamaged(r.frame)
	}
	return Record{Frame: r.frame, Start: start, End: r.Position(), Data: data}, true, nil
}

func (r *Reader) readFrame() error {
	if now := r.log.History(); now != r.history { // A standby may have given up what was read ahead.
		r.history, r.ahead = now, nil
	}
	if err := r.fill(headerSize); err != nil {
		return err
	}
	h, ok := parseHeader(r.ahead, r.next, r.log.salt)
	if !ok {
		return errDamaged(r.next)
	}
	size := headerSize + h.size
	if err := r.fill(size); err != nil {
		return err
	}
	payload := r.ahead[headerSize:size]
	if wire.Checksum(0, payload) != h.checksum {
		return errDamaged(r.next)
	}
	r.records, r.ahead = *wire.NewReader(payload), r.ahead[size:]
	r.frame, r.next = r.next, r.next+size
	return nil
}

// fill makes sure that n bytes have been read ahead.
func (r *Reader) fill(n uint64) error {
	have, flushed := uint64(len(r.ahead)), r.log.Flushed()
	if have >= n {
		return nil
	}
	if r.next+n > flushed {
		return errDamaged(r.next)
	}
	size := int(min(max(n, readAhead), flushed-r.next))
	if cap(r.buffer) > 2*eagerBacklog && size < cap(r.buffer)/4 {
		r.buffer = nil // the load is over
	}
	r.buffer = append(slices.Grow(r.buffer[:0], size), r.ahead...)[:size]
	r.ahead = r.buffer[:have]
	if _, err := r.ReadAt(r.buffer[have:], r.next+have); err != nil {
		return err
	}
	r.ahead = r.buffer
	return nil
}

func errDamaged(at LSN) error {
	return fmt.Errorf("%w: %w", pgerr.New(pgerr.DataCorrupted, "the log has no valid frame at %s", FormatLSN(at)), wire.ErrMalformed)
}
