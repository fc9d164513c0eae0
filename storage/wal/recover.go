package wal

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// Open passes each record from start on to replay, cuts off a torn tail, and returns the log,
// ready to append. Start must come from Cut, or be 0. A record's memory is valid only during the
// call. Damage is reported as wire.ErrMalformed, and changes no file.
func Open(fs vfs.FS, dir string, start LSN, salt uint32, replay func(record []byte) error) (*Log, error) {
	l := &Log{files: segments{fs: fs, dir: dir}, salt: salt}
	for i := range l.turn {
		l.turn[i].L = &l.mu
	}
	end, err := l.recover(start, replay)
	if err == nil {
		err = l.files.truncate(end)
	}
	if err != nil {
		return nil, errors.Join(err, l.files.close())
	}
	l.start, l.opened = end, end
	l.end.Store(end)
	l.flushed.Store(end)
	return l, nil
}

func (l *Log) recover(at LSN, replay func(record []byte) error) (end LSN, err error) {
	limit, err := l.limit(at)
	if err != nil {
		return 0, err
	}
	var payload []byte
	for {
		if payload, err = l.readFrame(payload, at, limit); err != nil {
			return 0, err
		}
		if len(payload) == 0 {
			return at, l.checkTail(at, limit)
		}
		for r := wire.NewReader(payload); r.Len() > 0; {
			record := r.Bytes()
			if err = r.Err(); err == nil {
				err = replay(record)
			}
			if err != nil {
				return 0, fmt.Errorf("replaying the log at %s: %w", FormatLSN(at), err)
			}
		}
		at += headerSize + LSN(len(payload))
	}
}

// limit returns the end of the last segment file, having checked that none is missing.
func (l *Log) limit(start LSN) (LSN, error) {
	numbers, err := l.files.list()
	if err != nil {
		return 0, err
	}
	limit, next := start, start/segmentSize
	for _, number := range numbers {
		if number > next {
			return 0, fmt.Errorf("log segment %q is missing: %w", l.files.path(next), wire.ErrMalformed)
		}
		if number == next {
			if err := l.files.open(number); err != nil {
				return 0, err
			}
			limit, next = number*segmentSize+LSN(l.files.size), next+1
		}
	}
	if limit < start || next == start/segmentSize && start%segmentSize != 0 {
		return 0, fmt.Errorf("the log ends before the checkpoint at %s: %w", FormatLSN(start), wire.ErrMalformed)
	}
	return limit, nil
}

// readFrame returns the payload of the frame at the position, or nothing if no whole one is there.
func (l *Log) readFrame(buffer []byte, at, limit LSN) ([]byte, error) {
	var raw [headerSize]byte
	if err := l.files.read(raw[:], at); err != nil {
		return nil, err
	}
	h, ok := parseHeader(raw[:], at, l.salt)
	if !ok || at+headerSize+h.size > limit {
		return nil, nil
	}
	payload := slices.Grow(buffer[:0], int(h.size))[:h.size]
	if err := l.files.read(payload, at+headerSize); err != nil || wire.Checksum(0, payload) != h.checksum {
		return nil, err
	}
	return payload, nil
}

// checkTail makes sure that no frame begins after the bad one at end.
func (l *Log) checkTail(end, limit LSN) error {
	const step = 64 << 10
	window := make([]byte, step+headerSize)
	for at := end + 1; at < limit; at += step {
		if err := l.files.read(window, at); err != nil {
			return err
		}
		for i := range LSN(step) {
			if _, ok := parseHeader(window[i:], at+i, l.salt); ok {
				return fmt.Errorf("the log is damaged between %s and %s: %w", FormatLSN(end), FormatLSN(at+i), wire.ErrMalformed)
			}
		}
	}
	return nil
}
