package decode

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/logical"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// An entry is a change that waits for its transaction's end. In a page it is
//
//	size of the payload (4) | kind (1) | table (2) | subtransaction (4) | position (8) | payload | size again (4)
//
// so that a rollback can go backwards.
type entry struct {
	kind    logical.Kind
	table   *table // nil for a message and a truncation
	xid     uint32
	at      wal.LSN // the start of its record, or for a message the end
	payload []byte
	// offset is where the payload lies in the buffer's file, or -1.
	offset int64
}

const (
	entryHeader   = 19
	entryOverhead = entryHeader + 4

	firstPageSize = 512
	pageSize      = 64 << 10
	maxPageTables = 64
)

// page holds whole entries. It is larger than pageSize only for a single one.
type page struct {
	data   []byte // nil once it is spilled
	offset int64
	size   int
	first  wal.LSN
	tables []*table
}

// buffer is a transaction's entries in order, the earlier ones perhaps in a file.
type buffer struct {
	pages   []page
	spilled int // pages
	memory  int64
	file    *storage.TempFile
	fileEnd int64
}

// pagePool keeps the memory of all but small pages, so that spilling and streaming make little garbage. With
// a page of garbage for each that is filled, the heap would grow to twice the limit.
type pagePool struct {
	free  map[int][][]byte // by capacity
	bytes int
}

// pooledSize rounds up by at most an eighth, so that pages for entries of about the same length are alike.
func pooledSize(size int) int {
	step := 1 << (bits.Len(uint(size)) - 4)
	return (size + step - 1) &^ (step - 1)
}

func (p *pagePool) get(size int) []byte {
	if size <= pageSize/4 {
		return make([]byte, 0, size)
	}
	if size = pooledSize(size); len(p.free[size]) > 0 {
		return p.take(size)
	}
	// Others make room for it, so that the pool and the buffers together stay within the limit.
	kept := p.bytes - size
	for other := range p.free {
		for len(p.free[other]) > 0 && p.bytes > kept {
			p.take(other)
		}
	}
	return make([]byte, 0, size)
}

func (p *pagePool) take(size int) []byte {
	pages := p.free[size]
	last := len(pages) - 1
	data := pages[last]
	pages[last], p.free[size], p.bytes = nil, pages[:last], p.bytes-size
	return data
}

func (p *pagePool) put(data []byte) {
	if size := cap(data); size > pageSize/4 && size == pooledSize(size) {
		if p.free == nil {
			p.free = map[int][][]byte{}
		}
		p.free[size], p.bytes = append(p.free[size], data[:0]), p.bytes+size
	}
}

func (b *buffer) add(pool *pagePool, e *entry) {
	size, next := entryOverhead+len(e.payload), firstPageSize
	var p *page
	if len(b.pages) > b.spilled {
		p = &b.pages[len(b.pages)-1]
		next = min(4*cap(p.data), pageSize)
	}
	if p == nil || len(p.data)+size > cap(p.data) || len(p.tables) == maxPageTables {
		if size > next && size > pageSize/4 || p != nil && len(p.data) < cap(p.data)/4 {
			next = size // A page of the usual size would be left mostly empty.
		}
		b.pages = append(b.pages, page{data: pool.get(max(next, size)), first: e.at})
		p = &b.pages[len(b.pages)-1]
	}
	place := slices.Index(p.tables, e.table)
	if place < 0 {
		place, p.tables = len(p.tables), append(p.tables, e.table)
	}
	order := binary.LittleEndian
	data := append(order.AppendUint32(p.data, uint32(len(e.payload))), byte(e.kind))
	data = order.AppendUint64(order.AppendUint32(order.AppendUint16(data, uint16(place)), e.xid), e.at)
	p.data = order.AppendUint32(append(data, e.payload...), uint32(len(e.payload)))
	b.memory += int64(size)
}

// entryAt reads the entry that begins at start in the page's data.
func (p *page) entryAt(data []byte, start int) entry {
	order, head := binary.LittleEndian, data[start:]
	e := entry{
		kind: logical.Kind(head[4]), table: p.tables[order.Uint16(head[5:])], xid: order.Uint32(head[7:]), at: order.Uint64(head[11:]),
		payload: head[entryHeader:][:order.Uint32(head)], offset: -1,
	}
	if p.data == nil {
		e.offset = p.offset + int64(start+entryHeader)
	}
	return e
}

// spill moves every page to the file.
func (b *buffer) spill(engine *storage.Engine, pool *pagePool) (err error) {
	if b.file == nil {
		if b.file, err = engine.TempFile(); err != nil {
			return err
		}
	}
	for ; b.spilled < len(b.pages); b.spilled++ {
		p := &b.pages[b.spilled]
		if _, err := b.file.WriteAt(p.data, b.fileEnd); err != nil {
			return err
		}
		pool.put(p.data)
		p.data, p.offset, p.size = nil, b.fileEnd, len(p.data)
		b.fileEnd, b.memory = b.fileEnd+int64(p.size), b.memory-int64(p.size)
	}
	return nil
}

// load returns a page's data, for which it may use scratch.
func (b *buffer) load(p *page, scratch *[]byte) ([]byte, error) {
	if p.data != nil {
		return p.data, nil
	}
	*scratch = slices.Grow((*scratch)[:0], p.size)[:p.size]
	_, err := b.file.ReadAt(*scratch, p.offset)
	return *scratch, err
}

func (b *buffer) each(scratch *[]byte, visit func(*entry) error) error {
	var e entry
	for i := range b.pages {
		p := &b.pages[i]
		data, err := b.load(p, scratch)
		for start := 0; start < len(data) && err == nil; start += entryOverhead + len(e.payload) {
			e = p.entryAt(data, start)
			err = visit(&e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// discardAfter drops the entries whose records come after a position, which lies between records.
func (b *buffer) discardAfter(pool *pagePool, at wal.LSN) error {
	for len(b.pages) > 0 {
		p := &b.pages[len(b.pages)-1]
		if p.data == nil {
			b.spilled, b.fileEnd = b.spilled-1, p.offset
		}
		if p.data == nil && p.first <= at {
			data, err := b.load(p, new([]byte))
			if err != nil {
				return err
			}
			p.data, b.memory = data, b.memory+int64(len(data))
		}
		for len(p.data) > 0 {
			start := len(p.data) - entryOverhead - int(binary.LittleEndian.Uint32(p.data[len(p.data)-4:]))
			if e := p.entryAt(p.data, start); e.at < at || e.at == at && e.kind == logical.Message {
				return nil
			}
			p.data, b.memory = p.data[:start], b.memory-int64(len(p.data)-start)
		}
		pool.put(p.data)
		*p, b.pages = page{}, b.pages[:len(b.pages)-1]
	}
	return nil
}

// empty drops the entries. Unless keepFile, the file's contents may then be overwritten.
func (b *buffer) empty(pool *pagePool, keepFile bool) {
	for i := b.spilled; i < len(b.pages); i++ {
		pool.put(b.pages[i].data)
	}
	clear(b.pages)
	if b.pages, b.spilled, b.memory = b.pages[:0], 0, 0; !keepFile {
		b.fileEnd = 0
	}
}
