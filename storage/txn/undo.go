package txn

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/extent"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// FirstPosition is where the undo log of a new database begins.
const FirstPosition Position = 1

const (
	blockRecords = 128
	// A block whose records point to this much memory takes no more.
	blockBytes = 256 << 10
)

// RecordCodec stores undo records.
type RecordCodec[R any] interface {
	// Append appends a record, which may be zero, of a block that is needed until the horizon
	// reaches end.
	Append(dst []byte, record *R, end Position) []byte
	// Read reads what Append wrote, and returns the size of the memory that the record points to.
	Read(r *wire.Reader, record *R) int
}

// UndoLog is an append-only sequence of records, whose old end is dropped as the horizon moves. Its
// blocks may be evicted once they are sealed. Reading one that is in memory takes no lock.
type UndoLog[R any] struct {
	cache *cache.Cache
	codec cache.Codec[undoBlock[R]]

	mu         sync.Mutex
	start, end atomic.Uint64
	directory  atomic.Pointer[directory[R]]
	tail       *undoBlock[R] // the last block, unless it is sealed
}

type undoBlock[R any] struct {
	records [blockRecords]R
	end     Position
	bytes   int // that the records point to
}

// directory lists the blocks from number first on. Its successors share its array.
type directory[R any] struct {
	first  uint64
	blocks []*cache.Frame[undoBlock[R]]
}

func (u *UndoLog[R]) init(start Position, c *cache.Cache, codec RecordCodec[R]) {
	u.cache, u.codec = c, blockCodec[R]{codec}
	u.start.Store(uint64(start))
	u.end.Store(uint64(start))
	u.directory.Store(&directory[R]{first: uint64(start) / blockRecords})
}

// Start is the position below which records are gone. It follows the horizon.
func (u *UndoLog[R]) Start() Position { return Position(u.start.Load()) }

// End is the position of the next record.
func (u *UndoLog[R]) End() Position { return Position(u.end.Load()) }

// Add appends the record that fill makes of a zero one, and which never changes afterwards. Fill
// returns the size of the memory that the record points to.
func (u *UndoLog[R]) Add(fill func(*R) int) Position {
	u.mu.Lock()
	defer u.mu.Unlock()
	p := u.End()
	if u.tail == nil {
		u.tail = &undoBlock[R]{end: p - p%blockRecords + blockRecords}
		u.extend(cache.NewFrame(u.cache, u.codec, u.tail))
	}
	u.tail.bytes += fill(&u.tail.records[p%blockRecords])
	if u.end.Add(1); p+1 == u.tail.end || u.tail.bytes >= blockBytes {
		u.seal()
	}
	return p
}

func (u *UndoLog[R]) extend(block *cache.Frame[undoBlock[R]]) {
	d := u.directory.Load()
	u.directory.Store(&directory[R]{d.first, append(d.blocks, block)})
}

// seal ends the last block, skipping the positions that it has left.
func (u *UndoLog[R]) seal() {
	if u.tail != nil {
		blocks := u.directory.Load().blocks
		blocks[len(blocks)-1].Admit()
		u.end.Store(uint64(u.tail.end))
		u.tail = nil
	}
}

// At returns the record at a position that is not below the horizon.
func (u *UndoLog[R]) At(p Position) (*R, error) {
	d := u.directory.Load()
	b, err := d.blocks[uint64(p)/blockRecords-d.first].Get(nil)
	if err != nil {
		return nil, err
	}
	return &b.records[p%blockRecords], nil
}

func (u *UndoLog[R]) trim(horizon Position) {
	if horizon <= u.Start() {
		return
	}
	// Less than a block is not worth a wait.
	if horizon/blockRecords > u.Start()/blockRecords {
		u.mu.Lock()
	} else if !u.mu.TryLock() {
		return
	}
	defer u.mu.Unlock()
	start := u.Start()
	if horizon <= start {
		return
	}
	u.start.Store(uint64(horizon))
	if d, last := u.directory.Load(), uint64(horizon)/blockRecords; last > d.first {
		gone := d.blocks[:last-d.first]
		u.directory.Store(&directory[R]{last, d.blocks[len(gone):]})
		for i, block := range gone {
			block.Release()
			gone[i] = nil
		}
	}
	// An idle database should hold no old values.
	if u.tail != nil && horizon > u.tail.end-blockRecords {
		clear(u.tail.records[max(start, u.tail.end-blockRecords)%blockRecords : horizon%blockRecords])
	}
}

// UndoImage is the undo log from a position on, as a checkpoint holds it.
type UndoImage[R any] struct {
	start  Position
	blocks []*cache.Frame[undoBlock[R]]
}

// share returns the log from a position that is not below the horizon.
func (u *UndoLog[R]) share(from Position) *UndoImage[R] {
	u.mu.Lock()
	defer u.mu.Unlock()
	image := &UndoImage[R]{start: from}
	if from == u.End() {
		return image
	}
	u.seal()
	d := u.directory.Load()
	for _, block := range d.blocks[uint64(from)/blockRecords-d.first:] {
		block.Retain()
		image.blocks = append(image.blocks, block)
	}
	return image
}

// Flush gives every block an extent.
func (i *UndoImage[R]) Flush() error {
	for _, block := range i.blocks {
		if err := block.Flush(); err != nil {
			return err
		}
	}
	return nil
}

// Append appends the first position and the list of blocks.
func (i *UndoImage[R]) Append(dst []byte) []byte {
	dst = wire.Append(wire.Append(dst, i.start), len(i.blocks))
	for _, block := range i.blocks {
		dst = block.Append(dst)
	}
	return dst
}

// ListExtents adds those of the flushed blocks.
func (i *UndoImage[R]) ListExtents(to cache.Extents) {
	for _, block := range i.blocks {
		block.ListExtent(to)
	}
}

// Release drops the blocks.
func (i *UndoImage[R]) Release() {
	for _, block := range i.blocks {
		block.Release()
	}
}

type blockCodec[R any] struct{ records RecordCodec[R] }

func (blockCodec[R]) Clone(*undoBlock[R]) *undoBlock[R] { panic("a sealed undo block never changes") }

func (blockCodec[R]) Footprint(b *undoBlock[R]) int { return int(unsafe.Sizeof(*b)) + b.bytes }

func (c blockCodec[R]) Encode(b *undoBlock[R], w *extent.Writer) {
	w.Part(func(dst []byte) []byte {
		dst = wire.Append(dst, b.end)
		for i := range b.records {
			dst = c.records.Append(dst, &b.records[i], b.end)
		}
		return dst
	})
}

func (c blockCodec[R]) Decode(from *extent.Reader, have *undoBlock[R], _ cache.Need) (*undoBlock[R], error) {
	if have != nil {
		return have, nil
	}
	data, err := from.Part(0)
	if err != nil {
		return nil, err
	}
	r := wire.NewReader(data)
	b := &undoBlock[R]{end: Position(r.Uint())}
	for i := range b.records {
		b.bytes += c.records.Read(r, &b.records[i])
	}
	return b, r.Close()
}
