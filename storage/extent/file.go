package extent

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"sync"

	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// unit is the granule of space.
const unit = 4096

func fileHeader() []byte {
	return binary.LittleEndian.AppendUint32([]byte("pgcalf data\n"), wire.Version)
}

// Extent is the address of a block on disk. The zero Extent is none.
type Extent struct {
	start, size         int // in units, and in bytes
	directory, checksum uint32
}

// Append appends the extent's address.
func (e Extent) Append(dst []byte) []byte {
	return wire.Append(wire.Append(wire.Append(wire.Append(dst, e.start), e.size), e.directory), e.checksum)
}

// Read reads what Append wrote.
func Read(r *wire.Reader) Extent {
	const maxOffset = 1 << 46
	e := Extent{start: r.Int(maxOffset / unit), size: r.Int(maxOffset)}
	e.directory, e.checksum = uint32(r.Int(min(e.size, math.MaxUint32))), uint32(r.Int(math.MaxUint32))
	return e
}

func (e Extent) offset() int64 { return int64(e.start) * unit }
func (e Extent) units() int    { return (e.size + unit - 1) / unit }

// File is the file of extents. Its methods may be called concurrently.
type File struct {
	file             vfs.File
	name             string
	readers, writers sync.Pool

	mu    sync.Mutex
	space space
}

// Create makes an empty file, whose name the caller syncs. It fails with fs.ErrExist rather than
// replace one that has extents.
func Create(disk vfs.FS, name string) error {
	file, err := disk.Open(name)
	if err == nil {
		var size int64
		if size, err = file.Size(); size > unit {
			err = fs.ErrExist
		}
		err = errors.Join(err, file.Close())
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return vfs.WriteFile(disk, name, fileHeader())
}

// Open opens a file that Create made. All of its space is free.
func Open(disk vfs.FS, name string) (*File, error) {
	file, err := disk.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("file %q is missing: %w", name, wire.ErrMalformed)
	} else if err != nil {
		return nil, err
	}
	header := make([]byte, len(fileHeader()))
	if _, err = file.ReadAt(header, 0); errors.Is(err, io.EOF) || err == nil && !slices.Equal(header, fileHeader()) {
		err = fmt.Errorf("file %q has a wrong header: %w", name, wire.ErrMalformed)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	f := &File{file: file, name: name}
	f.readers.New, f.writers.New = func() any { return &Reader{file: f} }, func() any { return new(Writer) }
	f.space.take(0, 1)
	return f, nil
}

// Claim marks an extent as in use. It reports false if part of it already is.
func (f *File) Claim(e Extent) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	free := e.size > 0 && f.space.isFree(e.start, e.units())
	if free {
		f.space.take(e.start, e.units())
	}
	return free
}

// Free lets an extent, unless it is none, be overwritten.
func (f *File) Free(e Extent) {
	if e.size == 0 {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.space.free(e.start, e.units())
}

// Write stores the parts that encode makes as a new extent.
func (f *File) Write(encode func(*Writer)) (Extent, error) {
	w := f.writers.Get().(*Writer)
	defer f.writers.Put(w)
	stored, directory := w.encode(encode)
	e := Extent{size: len(stored), directory: uint32(directory), checksum: wire.Checksum(0, stored[:directory])}
	f.mu.Lock()
	e.start = f.space.allocate(e.units())
	f.mu.Unlock()
	if _, err := f.file.WriteAt(stored, e.offset()); err != nil {
		f.Free(e)
		return Extent{}, fmt.Errorf("file %q: %w", f.name, err)
	}
	return e, nil
}

// Read lets decode read the parts of an extent. Damage is reported as wire.ErrMalformed.
func (f *File) Read(e Extent, decode func(*Reader) error) error {
	r := f.readers.Get().(*Reader)
	defer f.readers.Put(r)
	err := r.open(e)
	if err == nil {
		err = decode(r)
	}
	if err != nil {
		return fmt.Errorf("file %q, byte %d: %w", f.name, e.offset(), err)
	}
	return nil
}

// Shrink gives the space after the last extent in use back to the file system.
func (f *File) Shrink() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	end := int64(f.space.end()) * unit
	size, err := f.file.Size()
	if err != nil || size <= end {
		return err
	}
	return f.file.Truncate(end)
}

// Sync makes the extents written so far durable.
func (f *File) Sync() error { return f.file.Sync() }

// Close closes the file.
func (f *File) Close() error { return f.file.Close() }
