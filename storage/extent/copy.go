package extent

import (
	"cmp"
	"fmt"
	"io"
	"slices"
)

// Set is some extents of one file.
type Set []Extent

// Size is that of a file that has just these.
func (s Set) Size() int64 {
	size := int64(len(fileHeader()))
	for _, e := range s {
		size = max(size, e.offset()+int64(e.size))
	}
	return size
}

// Copy writes a file of s.Size() bytes that has the extents, which must not be freed meanwhile, and
// zeros between them. With verify set it fails with wire.ErrMalformed at one that is damaged.
func (f *File) Copy(w io.Writer, s Set, verify bool) error {
	slices.SortFunc(s, func(a, b Extent) int { return cmp.Compare(a.start, b.start) })
	r, zeros := &Reader{file: f}, make([]byte, readAhead)
	n, err := w.Write(fileHeader())
	at := int64(n)
	for _, e := range s {
		for ; at < e.offset() && err == nil; at += int64(n) {
			n, err = w.Write(zeros[:min(readAhead, e.offset()-at)])
		}
		if err != nil {
			return err
		} else if at > e.offset() { // It is listed twice.
			continue
		}
		if err := r.readWhole(e, verify); err != nil {
			return fmt.Errorf("file %q, byte %d: %w", f.name, e.offset(), err)
		}
		n, err = w.Write(r.window)
		at += int64(n)
	}
	return err
}

// readWhole leaves an extent in the window.
func (r *Reader) readWhole(e Extent, verify bool) error {
	r.extent = e
	if err := r.fill(0, e.size); err != nil || !verify {
		return err
	}
	err := r.readDirectory()
	for _, p := range r.parts {
		if err == nil {
			_, err = r.read(p.at, p.stored, p.checksum)
		}
	}
	return err
}
