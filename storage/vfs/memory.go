package vfs

import (
	"io"
	"io/fs"
	"maps"
	"math"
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
	OpOpen     Op = "open"
	OpList     Op = "list"
	OpMakeDir  Op = "mkdir"
	OpRemove   Op = "remove"
	OpRename   Op = "rename"
	OpRead     Op = "read"
	OpWrite    Op = "write"
	OpAllocate Op = "allocate"
	OpTruncate Op = "truncate"
	OpSync     Op = "sync"
	OpSyncDir  Op = "syncdir"
)

// Memory is a file system for tests. A directory that MakeDir did not make has always existed.
type Memory struct {
	mu       sync.Mutex
	files    map[string]*inode // and directories
	durable  map[string]*inode // the names as of the last SyncDir
	locked   map[string]bool
	capacity int64
	hook     func(Op, string) error
}

// NewMemory returns an empty file system of unlimited capacity.
func NewMemory() *Memory {
	return &Memory{files: map[string]*inode{}, durable: map[string]*inode{}, locked: map[string]bool{}, capacity: math.MaxInt64}
}

// SetFree sets the capacity to what the files take and so many bytes more. A negative number lifts
// the limit.
func (m *Memory) SetFree(bytes int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.capacity = m.used() + bytes; bytes < 0 {
		m.capacity = math.MaxInt64
	}
}

// Used is the space that the files take, with what is allocated to them.
func (m *Memory) Used() int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.used()
}

func (m *Memory) used() (bytes int64) {
	for _, node := range m.files {
		bytes += node.allocated
	}
	return bytes
}

// Intercept runs hook before each later call; the call fails with any error that it returns.
// The hook may block, and may use the file system.
func (m *Memory) Intercept(hook func(op Op, name string) error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.hook = hook
}

// Kill returns what the death of the process would leave now: everything, but with no locks, and
// what was unsynced still so.
func (m *Memory) Kill() *Memory {
	m.mu.Lock()
	defer m.mu.Unlock()
	after, clones := NewMemory(), map[*inode]*inode{}
	after.files, after.durable, after.capacity = maps.Clone(m.files), maps.Clone(m.durable), m.capacity
	for _, names := range []map[string]*inode{after.files, after.durable} {
		for name, node := range names {
			if clones[node] == nil {
				clones[node] = node.clone()
			}
			names[name] = clones[node]
		}
	}
	return after
}

// Crash returns what a power cut would leave now. With a nil random source nothing unsynced
// survives; otherwise each unsynced name, size and sector may, whatever order they were written in.
func (m *Memory) Crash(random *rand.Rand) *Memory {
	m.mu.Lock()
	defer m.mu.Unlock()
	survives := func() bool { return false }
	if random != nil {
		// Losing very little or nearly everything would be rare at even odds.
		odds := []float64{0.1, 0.5, 0.9}[random.IntN(3)]
		survives = func() bool { return random.Float64() < odds }
	}
	names := maps.Clone(m.durable)
	maps.Copy(names, m.files)
	after := NewMemory()
	for _, name := range slices.Sorted(maps.Keys(names)) {
		node, dir := m.durable[name], filepath.Dir(name)
		if survives() {
			node = m.files[name]
		}
		if node != nil && (names[dir] == nil || after.files[dir] != nil) {
			after.files[name] = node.afterCrash(survives)
		}
	}
	after.durable, after.capacity = maps.Clone(after.files), m.capacity
	return after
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

func (m *Memory) Create(name string) (file File, err error) {
	err = m.call(OpCreate, name, func() error {
		if m.files[name] == nil {
			m.files[name] = new(inode)
		}
		m.files[name].truncate(0)
		file = memoryFile{m, name, m.files[name]}
		return nil
	})
	return file, err
}

func (m *Memory) Open(name string) (file File, err error) {
	err = m.call(OpOpen, name, func() error {
		if m.files[name] == nil {
			return &fs.PathError{Op: string(OpOpen), Path: name, Err: fs.ErrNotExist}
		}
		file = memoryFile{m, name, m.files[name]}
		return nil
	})
	return file, err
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

func (m *Memory) MakeDir(dir string) error {
	return m.call(OpMakeDir, dir, func() error {
		for ; m.files[dir] == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			m.files[dir] = new(inode)
		}
		return nil
	})
}

func (m *Memory) List(dir string) (names []string, err error) {
	err = m.call(OpList, dir, func() error {
		for name := range m.files {
			if filepath.Dir(name) == dir {
				names = append(names, filepath.Base(name))
			}
		}
		return nil
	})
	slices.Sort(names)
	return names, err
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
