package spill

import (
	"hash/crc32"
	"math/bits"
	"slices"
	"sync"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/waitevent"
)

// file hands out the room of a temporary file.
type file struct {
	engine     *storage.Engine
	tablespace storage.TablespaceID

	mu   sync.Mutex
	temp *storage.TempFile // nil until it is needed
	end  int64
	free map[int][]int64 // offsets, by the room there
}

// An extent is some bytes of the file.
type extent struct {
	offset   int64
	size     int
	checksum uint32
}

// room rounds a size up to one of a few, so that freed extents are soon reused.
func room(size int) int {
	step := 1 << max(bits.Len(uint(size))-3, 9)
	return (size + step - 1) / step * step
}

func (f *file) allocate(size int) (offset int64, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.temp == nil {
		if f.temp, err = f.engine.TempFileIn(f.tablespace); err != nil {
			return 0, err
		}
		f.free = map[int][]int64{}
	}
	size = room(size)
	if free := f.free[size]; len(free) > 0 {
		f.free[size] = free[:len(free)-1]
		return free[len(free)-1], nil
	}
	offset, f.end = f.end, f.end+int64(size)
	return offset, nil
}

func (f *file) release(extents []extent) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, e := range extents {
		f.free[room(e.size)] = append(f.free[room(e.size)], e.offset)
	}
}

func (f *file) close() {
	if f.temp != nil {
		_ = f.temp.Close() // The statement's result stands, and the next start removes what is left.
	}
	f.engine, f.tablespace, f.temp, f.end, f.free = nil, 0, nil, 0, nil
}

func (a *Account) write(data []byte) (extent, error) {
	defer waitevent.Of(a.Waiter).Begin(waitevent.TempFileWrite).End()
	offset, err := a.space.file.allocate(len(data))
	if err == nil {
		_, err = a.space.file.temp.WriteAt(data, offset)
	}
	a.usage.Written += len(data)
	return extent{offset, len(data), crc32.ChecksumIEEE(data)}, err
}

// read returns an extent's bytes, in buffer if that is large enough.
func (a *Account) read(e extent, buffer []byte) ([]byte, error) {
	defer waitevent.Of(a.Waiter).Begin(waitevent.TempFileRead).End()
	data := slices.Grow(buffer[:0], e.size)[:e.size]
	if _, err := a.space.file.temp.ReadAt(data, e.offset); err != nil {
		return nil, err
	}
	if a.usage.Read += len(data); crc32.ChecksumIEEE(data) != e.checksum {
		return nil, errDamaged()
	}
	return data, nil
}

func errDamaged() error { return pgerr.New(pgerr.DataCorrupted, "invalid data in temporary file") }
