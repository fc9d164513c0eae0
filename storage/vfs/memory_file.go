package vfs

import (
	"io"
	"io/fs"
	"maps"
	"slices"
	"syscall"
)

// inode is a file of Memory.
type inode struct {
	data, synced []byte       // in the cache, and on the disk
	dirty        map[int]bool // the sectors that the next sync writes
	shortest     int          // the least size since the last sync
	allocated    int64        // at least the size
	target       string       // of a link
}

func (n *inode) clone() *inode {
	return &inode{slices.Clone(n.data), slices.Clone(n.synced), maps.Clone(n.dirty), n.shortest, n.allocated, n.target}
}

func (n *inode) afterCrash(survives func() bool) *inode {
	data := n.writeBack(slices.Clone(n.synced), survives)
	return &inode{data: data, synced: slices.Clone(data), shortest: len(data), allocated: max(n.allocated, int64(len(data))), target: n.target}
}

// writeBack applies some of the unsynced changes to what is on the disk.
func (n *inode) writeBack(disk []byte, chosen func() bool) []byte {
	if chosen() {
		disk = resize(disk[:n.shortest], len(n.data))
	}
	for _, sector := range slices.Sorted(maps.Keys(n.dirty)) {
		if at := sector * SectorSize; at < min(len(disk), len(n.data)) && chosen() {
			copy(disk[at:], n.data[at:min(at+SectorSize, len(n.data))])
		}
	}
	return disk
}

func (n *inode) write(p []byte, offset int) int {
	if len(p) == 0 {
		return 0
	}
	if n.dirty == nil {
		n.dirty = map[int]bool{}
	}
	for sector := offset / SectorSize; sector*SectorSize < offset+len(p); sector++ {
		n.dirty[sector] = true
	}
	n.data = resize(n.data, max(len(n.data), offset+len(p)))
	return copy(n.data[offset:], p)
}

func (n *inode) truncate(size int) {
	n.data, n.shortest, n.allocated = resize(n.data, size), min(n.shortest, size), int64(size)
}

func resize(data []byte, size int) []byte {
	if size <= len(data) {
		return data[:size]
	}
	return append(data, make([]byte, size-len(data))...)
}

type memoryFile struct {
	fs   *Memory
	name string
	*inode
}

// grow allocates space up to end or, as ext4 does, all that is left.
func (f memoryFile) grow(op Op, end int64) error {
	if end <= f.allocated {
		return nil
	}
	if limit := f.fs.capacity - (f.fs.used() - f.allocated); end > limit {
		f.allocated = max(f.allocated, limit/SectorSize*SectorSize)
		return &fs.PathError{Op: string(op), Path: f.name, Err: syscall.ENOSPC}
	}
	f.allocated = end
	return nil
}

func (f memoryFile) ReadAt(p []byte, offset int64) (n int, err error) {
	err = f.fs.call(OpRead, f.name, func() error {
		if n = copy(p, f.data[min(int(offset), len(f.data)):]); n < len(p) {
			return io.EOF
		}
		return nil
	})
	return n, err
}

func (f memoryFile) WriteAt(p []byte, offset int64) (n int, err error) {
	err = f.fs.call(OpWrite, f.name, func() error {
		err := f.grow(OpWrite, offset+int64(len(p)))
		n = f.write(p[:min(max(f.allocated-offset, 0), int64(len(p)))], int(offset))
		return err
	})
	return n, err
}

func (f memoryFile) Allocate(offset, size int64) error {
	return f.fs.call(OpAllocate, f.name, func() error { return f.grow(OpAllocate, offset+size) })
}

func (f memoryFile) Truncate(size int64) error {
	return f.fs.call(OpTruncate, f.name, func() error { f.truncate(int(size)); return nil })
}

// Sync, when it fails, takes the dirty sectors for clean as Linux does, so a retry would not write them.
func (f memoryFile) Sync() error {
	err := f.fs.call(OpSync, f.name, func() error {
		f.synced = f.writeBack(f.synced, func() bool { return true })
		f.dirty, f.shortest = nil, len(f.data)
		return nil
	})
	if err != nil {
		f.fs.mu.Lock()
		defer f.fs.mu.Unlock()
		f.dirty = nil
	}
	return err
}

func (f memoryFile) Size() (int64, error) {
	f.fs.mu.Lock()
	defer f.fs.mu.Unlock()
	return int64(len(f.data)), nil
}

func (memoryFile) Close() error { return nil }
