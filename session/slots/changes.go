package slots

import (
	"context"
	"unsafe"

	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// Reading is a call of pg_logical_slot_get_changes or of one of its family.
type Reading struct {
	Slot string
	// Decoding stops after the record that reaches UpTo, or the one that brings the rows to Rows. Zero is no limit.
	UpTo wal.LSN
	Rows int64
	// Options has a name and a value for each.
	Options         [][2]string
	Consume, Binary bool
}

// Change is a row of a Reading's result.
type Change struct {
	LSN  wal.LSN
	XID  uint32
	Data string
}

// spoolExtent is how much of a result is kept in memory, if there is a place for the rest.
const spoolExtent = 1 << 20

// Changes is the result of a Reading. It is whole before its first row is read, so the slot is free by then,
// and has moved however few are.
type Changes struct {
	engine *storage.Engine
	rows   int64
	tail   []byte
	// What comes before the tail, in a file or else in memory.
	file    *storage.TempFile
	extents []extent
	size    int64

	reader wire.Reader
}

type extent struct {
	data   []byte
	offset int64
	size   int
}

// Read decodes from a slot. The result lasts until it has been read, or the transaction ends.
func (u User) Read(ctx context.Context, r Reading) (*Changes, error) {
	changes := &Changes{engine: u.Engine}
	if err := u.Decoding.Read(ctx, r, changes); err != nil {
		return nil, err
	}
	return changes, nil
}

// Rows counts the calls of Write.
func (c *Changes) Rows() int64 { return c.rows }

// Spilled reports whether it needs closing.
func (c *Changes) Spilled() bool { return c.file != nil }

// Write adds a row.
func (c *Changes) Write(at wal.LSN, xid uint32, data []byte) (err error) {
	c.rows++
	if c.tail = wire.AppendBytes(wire.Append(wire.Append(c.tail, at), xid), data); len(c.tail) < spoolExtent {
		return nil
	}
	if !c.engine.CanSpill() {
		c.extents, c.tail = append(c.extents, extent{data: c.tail}), nil
		return nil
	}
	if c.file == nil {
		if c.file, err = c.engine.TempFile(); err != nil {
			return err
		}
	}
	_, err = c.file.WriteAt(c.tail, c.size)
	c.extents = append(c.extents, extent{offset: c.size, size: len(c.tail)})
	c.size, c.tail = c.size+int64(len(c.tail)), c.tail[:0]
	return err
}

// Next returns the next row, or false after the last.
func (c *Changes) Next() (_ Change, ok bool, err error) {
	if c.reader.Len() == 0 {
		if err := c.load(); err != nil || c.reader.Len() == 0 {
			return Change{}, false, err
		}
	}
	at, xid, data := c.reader.Uint(), uint32(c.reader.Uint()), c.reader.Bytes()
	return Change{at, xid, unsafe.String(unsafe.SliceData(data), len(data))}, true, c.reader.Err()
}

// load reads into new memory each time, since strings are never overwritten.
func (c *Changes) load() (err error) {
	if len(c.extents) == 0 {
		c.reader, c.tail = *wire.NewReader(c.tail), nil
		return c.Close()
	}
	next := c.extents[0]
	if c.extents[0], c.extents = (extent{}), c.extents[1:]; next.data == nil {
		next.data = make([]byte, next.size)
		_, err = c.file.ReadAt(next.data, next.offset)
	}
	c.reader = *wire.NewReader(next.data)
	return err
}

// Close may be called again.
func (c *Changes) Close() error {
	file := c.file
	if c.file, c.extents = nil, nil; file == nil {
		return nil
	}
	return file.Close()
}
