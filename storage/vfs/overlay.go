package vfs

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"
)

// Overlay shows a file system with changes that stay in memory. Of its base it calls only Open,
// List, ReadLink and Lock, and of the base's files only what reads.
type Overlay struct {
	base FS

	mu     sync.Mutex
	files  map[string]*overlayFile // nil if removed
	made   map[string]bool         // directories
	opened []File
}

// NewOverlay returns an overlay with no changes.
func NewOverlay(base FS) *Overlay {
	return &Overlay{base: base, files: map[string]*overlayFile{}, made: map[string]bool{}}
}

// Close closes the base's files.
func (o *Overlay) Close() (err error) {
	for _, file := range o.opened {
		err = errors.Join(err, file.Close())
	}
	return err
}

func (o *Overlay) find(name string) (*overlayFile, error) {
	if file, known := o.files[name]; file != nil {
		return file, nil
	} else if known {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	base, err := o.base.Open(name)
	if err != nil {
		return nil, err
	}
	o.opened = append(o.opened, base)
	size, err := base.Size()
	if err != nil {
		return nil, err
	}
	o.files[name] = &overlayFile{base: base, shown: size, size: size, pages: map[int64][]byte{}}
	return o.files[name], nil
}

func (o *Overlay) Create(name string) (File, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.files[name] = &overlayFile{pages: map[int64][]byte{}}
	return o.files[name], nil
}

func (o *Overlay) Open(name string) (File, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	file, err := o.find(name)
	if err != nil {
		return nil, err
	}
	return file, nil
}

func (o *Overlay) Remove(name string) error {
	if _, err := o.ReadLink(name); err == nil {
		_ = o.Link("", name) // so that nothing follows it
	}
	return o.Rename(name, name)
}

func (o *Overlay) Rename(from, to string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	file, err := o.find(from)
	if err == nil {
		o.files[to] = file
		o.files[from] = nil
	}
	return err
}

func (o *Overlay) MakeDir(dir string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.made[dir] = true
	return nil
}

func (o *Overlay) List(dir string) ([]string, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	names, err := o.base.List(dir)
	if err != nil && (!o.made[dir] || !errors.Is(err, fs.ErrNotExist)) {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		_, known := o.files[filepath.Join(dir, name)]
		return known
	})
	for name, file := range o.files {
		if file != nil && filepath.Dir(name) == dir {
			names = append(names, filepath.Base(name))
		}
	}
	slices.Sort(names)
	return names, nil
}

func (*Overlay) SyncDir(string) error { return nil }

func (o *Overlay) Lock(name string) (io.Closer, error) { return o.base.Lock(name) }

type overlayFile struct {
	mu     sync.Mutex
	base   File
	shown  int64 // how much of the base no truncation has cut off
	size   int64
	pages  map[int64][]byte // those that were written, by offset
	target string           // of a link
}

// read fills a range that lies in one page.
func (f *overlayFile) read(p []byte, offset int64) (err error) {
	if page := f.pages[offset-offset%pageSize]; page != nil {
		copy(p, page[offset%pageSize:])
	} else if clear(p); offset < f.shown {
		_, err = f.base.ReadAt(p[:min(int64(len(p)), f.shown-offset)], offset)
	}
	return err
}

func (f *overlayFile) write(p []byte, offset int64) error {
	start := offset - offset%pageSize
	if f.pages[start] == nil {
		page := make([]byte, pageSize)
		if err := f.read(page, start); err != nil {
			return err
		}
		f.pages[start] = page
	}
	copy(f.pages[start][offset-start:], p)
	f.size = max(f.size, offset+int64(len(p)))
	return nil
}

func byPage(p []byte, offset int64, transfer func([]byte, int64) error) (done int, err error) {
	for done < len(p) {
		at := offset + int64(done)
		piece := p[done:min(len(p), done+int(pageSize-at%pageSize))]
		if err := transfer(piece, at); err != nil {
			return done, err
		}
		done += len(piece)
	}
	return done, nil
}

func (f *overlayFile) ReadAt(p []byte, offset int64) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	n, err := byPage(p[:min(int64(len(p)), max(f.size-offset, 0))], offset, f.read)
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

func (f *overlayFile) WriteAt(p []byte, offset int64) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return byPage(p, offset, f.write)
}

func (f *overlayFile) Truncate(size int64) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.size, f.shown = size, min(f.shown, size)
	maps.DeleteFunc(f.pages, func(start int64, _ []byte) bool { return start >= size })
	if page := f.pages[size-size%pageSize]; page != nil {
		clear(page[size%pageSize:])
	}
	return nil
}

func (f *overlayFile) Size() (int64, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.size, nil
}

func (*overlayFile) Allocate(_, _ int64) error { return nil }
func (*overlayFile) Sync() error               { return nil }
func (*overlayFile) Close() error              { return nil }
