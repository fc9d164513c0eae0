package extent

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/pierrec/lz4/v4"

	"github.com/pgcalf/pgcalf/storage/wire"
)

const (
	pieceSize = 4 << 20
	// maxExpansion is the most that lz4 makes of one byte.
	maxExpansion = 255
	// readAhead is the least that is read at once, so that a small extent takes one call.
	readAhead = 16 << 10
)

// Writer collects the parts of an extent.
type Writer struct {
	compressor                      lz4.Compressor
	part, packed, directory, stored []byte
}

// Part adds the part that encode appends.
func (w *Writer) Part(encode func(dst []byte) []byte) {
	w.part = encode(w.part[:0])
	start := len(w.stored)
	for piece := range slices.Chunk(w.part, pieceSize) {
		w.packed = slices.Grow(w.packed[:0], len(piece))[:len(piece)]
		// With no more room than the input takes, lz4 gives up on what it cannot shorten.
		if n, err := w.compressor.CompressBlock(piece, w.packed); err == nil && n > 0 {
			w.stored = wire.AppendBytes(w.stored, w.packed[:n])
		} else {
			w.stored = append(append(w.stored, 0), piece...)
		}
	}
	stored := w.stored[start:]
	w.directory = wire.Append(wire.Append(wire.Append(w.directory, len(stored)), len(w.part)), wire.Checksum(0, stored))
}

// encode returns an extent's bytes, and how many of them are its directory.
func (w *Writer) encode(parts func(*Writer)) (stored []byte, directory int) {
	w.directory, w.stored = w.directory[:0], w.stored[:0]
	parts(w)
	w.stored = slices.Insert(w.stored, 0, w.directory...)
	return w.stored, len(w.directory)
}

// Reader reads the parts of an extent.
type Reader struct {
	file   *File
	extent Extent
	parts  []part
	// window holds the extent's bytes from windowAt on.
	window   []byte
	windowAt int
	decoded  []byte
}

type part struct {
	at, stored, size int
	checksum         uint32
}

func (r *Reader) open(e Extent) error {
	r.extent, r.window, r.windowAt = e, r.window[:0], 0
	return r.readDirectory()
}

func (r *Reader) readDirectory() error {
	e := r.extent
	r.parts = r.parts[:0]
	data, err := r.read(0, int(e.directory), e.checksum)
	if err != nil {
		return err
	}
	directory := wire.NewReader(data)
	for at := len(data); directory.Len() > 0; {
		p := part{at: at, stored: directory.Int(e.size - at)}
		p.size, p.checksum = directory.Int(maxExpansion*p.stored), uint32(directory.Int(math.MaxUint32))
		r.parts, at = append(r.parts, p), at+p.stored
	}
	return directory.Err()
}

func (r *Reader) read(at, n int, checksum uint32) ([]byte, error) {
	if at < r.windowAt || at+n > r.windowAt+len(r.window) {
		if err := r.fill(at, min(max(n, readAhead), r.extent.size-at)); err != nil {
			return nil, err
		}
	}
	data := r.window[at-r.windowAt:][:n]
	if wire.Checksum(0, data) != checksum {
		return nil, fmt.Errorf("wrong checksum: %w", wire.ErrMalformed)
	}
	return data, nil
}

func (r *Reader) fill(at, size int) error {
	r.window, r.windowAt = slices.Grow(r.window[:0], size)[:size], at
	got, err := r.file.file.ReadAt(r.window, r.extent.offset()+int64(at))
	if got == size {
		return nil
	}
	if r.window = r.window[:0]; errors.Is(err, io.EOF) {
		return fmt.Errorf("the file is cut short: %w", wire.ErrMalformed)
	}
	return err
}

// Part returns a part, which is valid until the next call.
func (r *Reader) Part(i int) ([]byte, error) {
	if i >= len(r.parts) {
		return nil, wire.ErrMalformed
	}
	p := r.parts[i]
	stored, err := r.read(p.at, p.stored, p.checksum)
	if err != nil {
		return nil, err
	}
	r.decoded = slices.Grow(r.decoded[:0], p.size)[:p.size]
	return r.decoded, decompress(r.decoded, stored)
}

func decompress(dst, stored []byte) error {
	r := wire.NewReader(stored)
	for piece := range slices.Chunk(dst, pieceSize) {
		if packed := r.Bytes(); len(packed) == 0 {
			copy(piece, r.Take(len(piece)))
		} else {
			n, err := lz4.UncompressBlock(packed, piece)
			r.Check(err == nil && n == len(piece))
		}
	}
	return r.Close()
}
