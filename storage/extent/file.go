package extent

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/pierrec/lz4/v4"

	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wire"
)

const (
	alignment = 4096
	pieceSize = 4 << 20
	// maxExpansion is the most that lz4 makes of one byte.
	maxExpansion = 255
)

func fileHeader() []byte {
	return binary.LittleEndian.AppendUint32([]byte("pgcalf data\n"), wire.Version)
}

// Extent is the address of a block on disk. The zero Extent is none.
type Extent struct {
	offset, size int64
	checksum     uint32
}

// Append appends the extent's address.
func (e Extent) Append(dst []byte) []byte {
	return wire.Append(wire.Append(wire.Append(dst, e.offset/alignment), e.size), e.checksum)
}

// Read reads what Append wrote.
func Read(r *wire.Reader) Extent {
	const maxOffset = 1 << 60
	return Extent{int64(r.Int(maxOffset/alignment)) * alignment, int64(r.Int(maxOffset)), uint32(r.Int(math.MaxUint32))}
}

func (e Extent) end() int64 { return (e.offset + e.size + alignment - 1) / alignment * alignment }

// File is the file of extents.
type File struct{ file vfs.File }

// Create makes an empty file, whose name the caller syncs.
func Create(fs vfs.FS, name string) error { return vfs.WriteFile(fs, name, fileHeader()) }

// Open opens a file that Create made.
func Open(fs vfs.FS, name string) (*File, error) {
	file, err := fs.Open(name)
	if err != nil {
		return nil, err
	}
	header := make([]byte, len(fileHeader()))
	if _, err = file.ReadAt(header, 0); errors.Is(err, io.EOF) || err == nil && !slices.Equal(header, fileHeader()) {
		err = fmt.Errorf("file %q has a wrong header: %w", name, wire.ErrMalformed)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &File{file}, nil
}

// Sync makes the extents written so far durable.
func (f *File) Sync() error { return f.file.Sync() }

// Close closes the file.
func (f *File) Close() error { return f.file.Close() }

// Load returns the contents of an extent. Damage is reported as wire.ErrMalformed.
func (f *File) Load(e Extent) ([]byte, error) {
	size, err := f.file.Size()
	if err != nil {
		return nil, err
	}
	if e.offset+e.size > size {
		return nil, fmt.Errorf("extent at byte %d lies past the end of the file: %w", e.offset, wire.ErrMalformed)
	}
	stored := make([]byte, e.size)
	if _, err := f.file.ReadAt(stored, e.offset); err != nil {
		return nil, err
	}
	if wire.Checksum(0, stored) != e.checksum {
		return nil, fmt.Errorf("extent at byte %d has a wrong checksum: %w", e.offset, wire.ErrMalformed)
	}
	return decompress(stored)
}

func decompress(stored []byte) ([]byte, error) {
	r := wire.NewReader(stored)
	data := make([]byte, r.Int(maxExpansion*len(stored)))
	for piece := range slices.Chunk(data, pieceSize) {
		if packed := r.Bytes(); len(packed) == 0 {
			copy(piece, r.Take(len(piece)))
		} else {
			n, err := lz4.UncompressBlock(packed, piece)
			r.Check(err == nil && n == len(piece))
		}
	}
	return data, r.Close()
}

// Shrink gives the space after the last extent in use back to the file system.
func (f *File) Shrink(used []Extent) error {
	end := int64(alignment)
	for _, e := range used {
		end = max(end, e.end())
	}
	size, err := f.file.Size()
	if err != nil || size <= end {
		return err
	}
	return f.file.Truncate(end)
}

// Writer puts one checkpoint's extents into free space.
type Writer struct {
	file                    vfs.File
	gaps                    []Extent // by size
	end                     int64
	compressor              lz4.Compressor
	encoded, stored, packed []byte
}

// NewWriter returns a Writer that keeps clear of the extents in use, which it reorders.
func (f *File) NewWriter(used []Extent) *Writer {
	w := &Writer{file: f.file, end: alignment}
	slices.SortFunc(used, func(a, b Extent) int { return cmp.Compare(a.offset, b.offset) })
	for _, e := range used {
		if e.offset > w.end {
			w.gaps = append(w.gaps, Extent{offset: w.end, size: e.offset - w.end})
		}
		w.end = max(w.end, e.end())
	}
	slices.SortStableFunc(w.gaps, func(a, b Extent) int { return cmp.Compare(a.size, b.size) })
	return w
}

// Write stores data as a new extent.
func (w *Writer) Write(data []byte) (Extent, error) {
	stored := w.compress(data)
	e := w.allocate(int64(len(stored)))
	e.checksum = wire.Checksum(0, stored)
	_, err := w.file.WriteAt(stored, e.offset)
	return e, err
}

func (w *Writer) compress(data []byte) []byte {
	w.stored = wire.Append(w.stored[:0], len(data))
	for piece := range slices.Chunk(data, pieceSize) {
		w.packed = slices.Grow(w.packed[:0], len(piece))[:len(piece)]
		// With no more room than the input takes, lz4 gives up on what it cannot shorten.
		if n, err := w.compressor.CompressBlock(piece, w.packed); err == nil && n > 0 {
			w.stored = wire.AppendBytes(w.stored, w.packed[:n])
		} else {
			w.stored = append(append(w.stored, 0), piece...)
		}
	}
	return w.stored
}

// allocate takes the smallest gap that fits, or else the end of the file.
func (w *Writer) allocate(size int64) Extent {
	i := w.firstGapOf(size)
	if i == len(w.gaps) {
		e := Extent{offset: w.end, size: size}
		w.end = e.end()
		return e
	}
	gap := w.gaps[i]
	e := Extent{offset: gap.offset, size: size}
	w.gaps = slices.Delete(w.gaps, i, i+1)
	if rest := gap.end() - e.end(); rest > 0 {
		w.gaps = slices.Insert(w.gaps, w.firstGapOf(rest), Extent{offset: e.end(), size: rest})
	}
	return e
}

func (w *Writer) firstGapOf(size int64) int {
	i, _ := slices.BinarySearchFunc(w.gaps, size, func(gap Extent, size int64) int { return cmp.Compare(gap.size, size) })
	return i
}
