package vfs

import (
	"io/fs"
	"os"
	"path/filepath"
)

// OpLink is the call of Link.
const OpLink Op = "link"

// SameDir reports whether two paths lead to one directory.
func SameDir(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return filepath.Clean(a) == filepath.Clean(b) || errX == nil && errY == nil && os.SameFile(x, y)
}

func (OS) Link(target, name string) error       { return os.Symlink(target, name) }
func (OS) ReadLink(name string) (string, error) { return os.Readlink(name) }

func (m *Memory) Link(target, name string) error {
	return m.call(OpLink, name, func() error {
		if m.files[name] != nil {
			return fs.ErrExist
		}
		m.files[name] = &inode{target: target}
		return nil
	})
}

func (m *Memory) ReadLink(name string) (string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if node := m.files[name]; node != nil && node.target != "" {
		return node.target, nil
	}
	return "", fs.ErrInvalid
}

func (o *Overlay) Link(target, name string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.files[name] = &overlayFile{target: target}
	return nil
}

func (o *Overlay) ReadLink(name string) (string, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	file, known := o.files[name]
	switch {
	case !known:
		return o.base.ReadLink(name)
	case file == nil || file.target == "":
		return "", fs.ErrInvalid
	}
	return file.target, nil
}
