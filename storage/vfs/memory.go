package vfs

import (
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
)

// Op is a kind of call that Memory can be told to fail.
type Op string

// The calls.
const (
	OpCreate   Op = "create"
	OpRemove   Op = "remove"
	OpRename   Op = "rename"
	OpRead     Op = "read"
	OpWrite    Op = "write"
	OpTruncate Op = "truncate"
	OpSync     Op = "sync"
	OpSyncDir  Op = "syncdir"
)

const sectorSize = 512

// Memory is a file system for tests. Its directories always exist.
type Memory struct {
	mu      sync.Mutex
	files   map[string]*inode
	durable map[string]*inode // the names as of the last SyncDir
	locked  map[string]bool
	hook    func(Op, string) error
}

type inode struct {
	data, synced []byte
	// Bytes outside [dirtyFrom, dirtyTo) are the same in both.
	dirtyFrom, dirtyTo int
}

// NewMemory returns an empty file system.
func NewMemory() *Memory {
	return &Memory{files: map[string]*inode{}, durable: map[string]*inode{}, locked: map[string]bool{}}
}

// Intercept runs hook before each later call; the call fails with any error that it returns.
// The hook may block, and may use the file system.
func (m *Memory) Intercept(hook func(op Op, name string) error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.hook = hook
}

// Crash returns what a power cut would leave now. With a nil random source nothing unsynced
// survives; otherwise each unsynced name, size and sector may.
func (m *Memory) Crash(random *rand.Rand) *Memory {
	m.mu.Lock()
	defer m.mu.Unlock()
	survives := func() bool { return random != nil && random.IntN(2) == 0 }
	names := maps.Clone(m.durable)
	maps.Copy(names, m.files)
	after := NewMemory()
	for _, name := range slices.Sorted(maps.Keys(names)) {
		node := m.durable[name]
		if survives() {
			node = m.files[name]
		}
		if node != nil {
			data := node.afterCrash(survives)
			after.files[name] = &inode{data: data, synced: slices.Clone(data)}
		}
	}
	after.durable = maps.Clone(after.files)
	return after
}

func (n *inode) afterCrash(survives func() bool) []byte {
	data := slices.Clone(n.synced)
	if survives() {
		data = resize(data, len(n.data))
	}
	end := min(len(data), len(n.data), n.dirtyTo)
	for at := n.dirtyFrom / sectorSize * sectorSize; at < end; at += sectorSize {
		if survives() {
			copy(data[at:], n.data[at:min(at+sectorSize, end)])
		}
	}
	return data
}

func (n *inode) touch(from, to int) {
	if n.dirtyTo == 0 {
		n.dirtyFrom = from
	}
	n.dirtyFrom, n.dirtyTo = min(n.dirtyFrom, from), max(n.dirtyTo, to)
}

func resize(data []byte, size int) []byte {
	if size <= len(data) {
		return data[:size]
	}
	return append(data, make([]byte, size-len(data))...)
}

// call runs f under the lock, unless the hook fails it.
func (m *Memory) call(op Op, name string, f func() error) (err error) {
	m.mu.Lock()
	hook := m.hook
	m.mu.Unlock()
	if hook != nil {
		if err = hook(op, name); err != nil {
			return &fs.PathError{Op: string(op), Path: name, Err: err}
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return f()
}

func (m *Memory) Create(name string) (File, error) {
	node := new(inode)
	if err := m.call(OpCreate, name, func() error { m.files[name] = node; return nil }); err != nil {
		return nil, err
	}
	return memoryFile{m, name, node}, nil
}

func (m *Memory) Open(name string) (File, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if node := m.files[name]; node != nil {
		return memoryFile{m, name, node}, nil
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}

func (m *Memory) Remove(name string) error {
	return m.call(OpRemove, name, func() error {
		if m.files[name] == nil {
			return fs.ErrNotExist
		}
		delete(m.files, name)
		return nil
	})
}

func (m *Memory) Rename(from, to string) error {
	return m.call(OpRename, from, func() error {
		if m.files[from] == nil {
			return fs.ErrNotExist
		}
		m.files[to] = m.files[from]
		delete(m.files, from)
		return nil
	})
}

func (m *Memory) MakeDir(string) error { return nil }

func (m *Memory) List(dir string) (names []string, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for name := range m.files {
		if filepath.Dir(name) == dir {
			names = append(names, filepath.Base(name))
		}
	}
	slices.Sort(names)
	return names, nil
}

func (m *Memory) SyncDir(dir string) error {
	return m.call(OpSyncDir, dir, func() error {
		maps.DeleteFunc(m.durable, func(name string, _ *inode) bool { return filepath.Dir(name) == dir })
		for name, node := range m.files {
			if filepath.Dir(name) == dir {
				m.durable[name] = node
			}
		}
		return nil
	})
}

func (m *Memory) Lock(name string) (io.Closer, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.locked[name] {
		return nil, ErrLocked
	}
	m.locked[name] = true
	return memoryLock{m, name}, nil
}

type memoryLock struct {
	fs   *Memory
	name string
}

func (l memoryLock) Close() error {
	l.fs.mu.Lock()
	defer l.fs.mu.Unlock()
	delete(l.fs.locked, l.name)
	return nil
}

type memoryFile struct {
	fs   *Memory
	name string
	*inode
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
		end := int(offset) + len(p)
		f.touch(min(int(offset), len(f.data)), end)
		f.data = resize(f.data, max(len(f.data), end))
		n = copy(f.data[offset:], p)
		return nil
	})
	return n, err
}

func (f memoryFile) Truncate(size int64) error {
	return f.fs.call(OpTruncate, f.name, func() error {
		f.touch(min(int(size), len(f.data)), max(int(size), len(f.data)))
		f.data = resize(f.data, int(size))
		return nil
	})
}

func (f memoryFile) Sync() error {
	return f.fs.call(OpSync, f.name, func() error {
		f.synced = resize(f.synced, len(f.data))
		if end := min(f.dirtyTo, len(f.data)); f.dirtyFrom < end {
			copy(f.synced[f.dirtyFrom:], f.data[f.dirtyFrom:end])
		}
		f.dirtyFrom, f.dirtyTo = 0, 0
		return nil
	})
}

func (f memoryFile) Size() (int64, error) {
	f.fs.mu.Lock()
	defer f.fs.mu.Unlock()
	return int64(len(f.data)), nil
}

func (memoryFile) Close() error { return nil }
