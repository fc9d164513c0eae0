package storage

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/logical"
	"github.com/pgcalf/pgcalf/storage/txn"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/storage/wire"
)

const manifestMagic = "pgcalf manifest\n"

// manifest is a checkpoint. It holds its blocks until it is released. Its file is
//
//	"pgcalf manifest\n" | format version (4) | the fields, in order | CRC of all before (4)
//
// where a list is its length and its items. A writer is its id, the ends of its chains, a list of
// what it drops and its prepared state. A database is its id, its last RelID and a list of relations,
// each an id, a persistence, a definition and contents.
type manifest struct {
	salt         uint32  // of the log's checksums
	redo         wal.LSN // where replay begins
	lastXID      uint64
	lastDatabase DatabaseID
	writers      []openWriter
	undo         *txn.UndoImage[undoRecord]
	databases    []*Database
	origins      map[logical.OriginID]Progress
	history      *wal.History
	commitTime   int64

	pins atomic.Int32 // of backups, each of which releases it too
}

// openWriter is what rolling back a transaction takes, besides the undo log.
type openWriter struct {
	id        uint64
	last      chains
	drops     []ref
	prepared  []byte // empty unless it is
	exclusive []ref  // in a section of their own
}

func (m *manifest) blocks() []cache.Blocks {
	blocks := []cache.Blocks{m.undo}
	for _, d := range m.databases {
		for _, r := range d.relations.all() {
			if r.blocks() != nil {
				blocks = append(blocks, r.blocks())
			}
		}
	}
	return blocks
}

func (m *manifest) flush() error {
	for _, blocks := range m.blocks() {
		if err := blocks.Flush(); err != nil {
			return err
		}
	}
	return nil
}

func (m *manifest) release() {
	if m.pins.Add(-1) >= 0 {
		return
	}
	for _, blocks := range m.blocks() {
		blocks.Release()
	}
}

func (m *manifest) encode() []byte {
	dst := binary.LittleEndian.AppendUint32([]byte(manifestMagic), wire.Version)
	for _, n := range []uint64{uint64(m.salt), m.redo, m.lastXID, m.lastDatabase, uint64(len(m.writers))} {
		dst = wire.Append(dst, n)
	}
	for _, w := range m.writers {
		dst = wire.Append(wire.Append(wire.Append(wire.Append(dst, w.id), w.last[Logged]), w.last[Unlogged]), len(w.drops))
		for _, name := range w.drops {
			dst = name.append(dst)
		}
		dst = wire.AppendBytes(dst, w.prepared)
	}
	dst = wire.Append(m.undo.Append(dst), len(m.databases))
	written := cache.Written{}
	for _, d := range m.databases {
		relations := d.relations.all()
		dst = wire.Append(wire.Append(wire.Append(dst, d.id), d.relations.lastID.Load()), len(relations))
		for _, r := range relations {
			dst = r.appendContents(appendRelation(wire.Append(dst, r.base().id), r), written)
		}
	}
	dst = m.appendSections(dst)
	return binary.LittleEndian.AppendUint32(dst, wire.Checksum(0, dst))
}

// The sections, which end a manifest. Each is its kind and its bytes, and is left out if it has none.
const (
	sectionLocks      = 1 // see appendLocks
	sectionTimeline   = 2 // its number and the text of its history, unless it is the first
	sectionOrigins    = 3 // see appendOrigins
	sectionCommitTime = 4 // of the last commit that had one
)

func (m *manifest) appendSections(dst []byte) []byte {
	add := func(kind int, body []byte) {
		if len(body) > 0 {
			dst = wire.AppendBytes(wire.Append(dst, kind), body)
		}
	}
	add(sectionLocks, m.appendLocks(nil))
	add(sectionOrigins, appendOrigins(nil, m.origins))
	if m.commitTime != 0 {
		add(sectionCommitTime, wire.AppendSigned(nil, m.commitTime))
	}
	if m.history.Timeline != wal.FirstTimeline {
		add(sectionTimeline, append(wire.Append(nil, m.history.Timeline), m.history.Text()...))
	}
	return dst
}

func (e *Engine) restoreSections(r *wire.Reader) {
	e.disk.history = &wal.History{Timeline: wal.FirstTimeline}
	for r.Len() > 0 && r.Err() == nil {
		var err error
		kind, body := r.Uint(), wire.NewReader(r.Bytes())
		switch kind {
		case sectionLocks:
			e.restoreLocks(body)
		case sectionOrigins:
			e.origins.restore(body)
		case sectionCommitTime:
			e.commitTime.Store(body.Signed())
		case sectionTimeline:
			e.disk.history, err = wal.ParseHistory(wal.Timeline(body.Int(math.MaxUint32)), body.Take(body.Len()))
		}
		r.Check(err == nil && body.Close() == nil)
	}
}

// manifestBody checks a manifest's version and checksum, and returns its fields.
func manifestBody(data []byte) ([]byte, error) {
	body, ok := bytes.CutPrefix(data, []byte(manifestMagic))
	if !ok || len(body) < 8 || wire.Checksum(0, data[:len(data)-4]) != binary.LittleEndian.Uint32(data[len(data)-4:]) {
		return nil, fmt.Errorf("file %q has a wrong checksum: %w", manifestFile, wire.ErrMalformed)
	}
	if version := binary.LittleEndian.Uint32(body); version != wire.Version {
		return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "its format is not one that this build reads").
			WithDetail("It uses format %d; this build reads up to %d.", version, wire.Version).WithHint("Open it with a newer pgcalf.")
	}
	return body[4 : len(body)-4], nil
}

// restore gives a new engine the state in a manifest's body, and returns where replay begins.
func (e *Engine) restore(body []byte) (redo wal.LSN, err error) {
	r := cache.NewManifest(wire.NewReader(body), e.cache)
	e.disk.salt, redo, e.commits.lastID = uint32(r.Int(math.MaxUint32)), r.Uint(), r.Uint()
	e.databases.lastID.Store(r.Uint())
	var writers []*txn.Writer
	prepared := map[*writer][]byte{}
	for range r.Count() {
		w := &writer{id: r.Uint(), last: chains{txn.Position(r.Uint()), txn.Position(r.Uint())}, drops: make([]ref, r.Count())}
		for i := range w.drops {
			w.drops[i] = readRef(r.Reader)
		}
		if state := r.Bytes(); len(state) > 0 {
			prepared[w] = state
		}
		e.commits.open[w.id], writers = w, append(writers, &w.Writer)
	}
	e.undoCodec.restored = e.commits.lastID
	e.txns = txn.Restore(r, e.cache, e.undoCodec, writers)
	for _, w := range e.commits.open {
		// One more, so that a writer that has no undo yet is kept as well.
		e.undoCodec.keep(w, e.txns.Undo.End()+1)
	}
	for range r.Count() {
		if d := e.restoreDatabase(r); d.id == SharedDatabase && r.Err() == nil {
			if err := e.openTablespaces(r); err != nil {
				return 0, err
			}
		}
	}
	e.restoreSections(r.Reader)
	for w, state := range prepared {
		r.Check(e.applyPrepare(w, wire.NewReader(state)) == nil)
	}
	if r.Check(e.Database(SharedDatabase) != nil); r.Close() != nil {
		return 0, fmt.Errorf("file %q: %w", manifestFile, r.Err())
	}
	return redo, nil
}

func (e *Engine) restoreDatabase(r *cache.Manifest) *Database {
	d := &Database{engine: e, id: r.Uint()}
	d.relations.lastID.Store(r.Uint())
	for range r.Count() {
		relation := readRelation(r.Reader, d, r.Uint())
		relation.restoreContents(r)
		d.add(relation)
	}
	r.Check(d.Table(CatalogTable) != nil)
	e.databases.add(d.id, d)
	return d
}
