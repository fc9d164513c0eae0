package storage

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"iter"
	"math"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/btree"
	"github.com/pgcalf/pgcalf/storage/extent"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/storage/wire"
)

const manifestMagic = "pgcalf manifest\n"

// manifest describes a checkpoint. Its file is
//
//	"pgcalf manifest\n" | format version (4) | the fields, in order | CRC of all before (4)
//
// where a list is its length and its items.
type manifest struct {
	salt           uint32  // of the log's checksums
	redo           wal.LSN // where replay begins
	lastXID        uint64
	lastRelation   RelID
	tables         []tableImage
	indexes        []indexImage
	openUndoChains []byte // see appendOpenUndo
}

// tableImage is stored as its id, its columns and a list of (extent, summary).
type tableImage struct {
	id        RelID
	columns   []Column
	blocks    []extent.Image
	summaries []block.Summary
}

// indexImage is stored as its id, its root, its height and a list of extents.
type indexImage struct {
	id    RelID
	shape btree.Shape
	nodes []extent.Image
}

func (m *manifest) images() iter.Seq[*extent.Image] {
	lists := make([][]extent.Image, 0, len(m.tables)+len(m.indexes))
	for _, t := range m.tables {
		lists = append(lists, t.blocks)
	}
	for _, x := range m.indexes {
		lists = append(lists, x.nodes)
	}
	return func(yield func(*extent.Image) bool) {
		for _, list := range lists {
			for i := range list {
				if !yield(&list[i]) {
					return
				}
			}
		}
	}
}

func (m *manifest) extents() (extents []extent.Extent) {
	for image := range m.images() {
		extents = append(extents, image.Extent)
	}
	return extents
}

func (m *manifest) encode() []byte {
	dst := binary.LittleEndian.AppendUint32([]byte(manifestMagic), wire.Version)
	for _, n := range []uint64{uint64(m.salt), m.redo, m.lastXID, m.lastRelation} {
		dst = wire.Append(dst, n)
	}
	dst = wire.Append(dst, len(m.tables))
	for _, t := range m.tables {
		dst = wire.Append(appendColumns(wire.Append(dst, t.id), t.columns), len(t.blocks))
		for i, s := range t.summaries {
			dst = wire.Append(wire.Append(wire.Append(t.blocks[i].Extent.Append(dst), s.Live), s.Dead), s.Bytes)
		}
	}
	dst = wire.Append(dst, len(m.indexes))
	for _, x := range m.indexes {
		dst = wire.Append(wire.Append(wire.Append(wire.Append(dst, x.id), x.shape.Root), x.shape.Height), len(x.nodes))
		for _, node := range x.nodes {
			dst = node.Extent.Append(dst)
		}
	}
	dst = wire.AppendBytes(dst, m.openUndoChains)
	return binary.LittleEndian.AppendUint32(dst, wire.Checksum(0, dst))
}

func decodeManifest(data []byte) (*manifest, error) {
	body, ok := bytes.CutPrefix(data, []byte(manifestMagic))
	if !ok || len(body) < 8 || wire.Checksum(0, data[:len(data)-4]) != binary.LittleEndian.Uint32(data[len(data)-4:]) {
		return nil, fmt.Errorf("file %q has a wrong checksum: %w", manifestFile, wire.ErrMalformed)
	}
	if version := binary.LittleEndian.Uint32(body); version != wire.Version {
		return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "it has format %d, and this build of pgcalf reads only format %d", version, wire.Version)
	}
	r := wire.NewReader(body[4 : len(body)-4])
	m := &manifest{salt: uint32(r.Int(math.MaxUint32)), redo: r.Uint(), lastXID: r.Uint(), lastRelation: r.Uint()}
	m.tables = make([]tableImage, r.Count())
	for i := range m.tables {
		t := tableImage{id: r.Uint(), columns: readColumns(r), blocks: make([]extent.Image, r.Count())}
		for j := range t.blocks {
			t.blocks[j].Extent = extent.Read(r)
			t.summaries = append(t.summaries, block.Summary{Live: int32(r.Int(block.MaxRows)), Dead: int32(r.Int(block.MaxRows)), Bytes: r.Int64()})
		}
		m.tables[i] = t
	}
	m.indexes = make([]indexImage, r.Count())
	for i := range m.indexes {
		x := indexImage{id: r.Uint(), shape: btree.Shape{Root: r.Int(math.MaxUint32), Height: r.Int(math.MaxUint8)}}
		x.nodes = make([]extent.Image, r.Count())
		for j := range x.nodes {
			x.nodes[j].Extent = extent.Read(r)
		}
		m.indexes[i] = x
	}
	m.openUndoChains = r.Bytes()
	return m, r.Close()
}
