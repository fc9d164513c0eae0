package toast

import (
	"context"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// CreateTable makes a companion table, for the chunks of another table's values.
func CreateTable(tx *storage.Tx, persistence storage.Persistence) (storage.RelID, error) {
	return tx.CreateTable([]storage.Column{{Kind: types.KindBytes}}, persistence)
}

// Store packs and expands the values of one instance. It is safe for concurrent use.
type Store struct {
	codecs   *Registry
	database *storage.Database
	readers  pool[chunkReader]
}

// NewStore returns a store whose chunks are in the database's tables.
func NewStore(database *storage.Database, codecs *Registry) *Store {
	return &Store{codecs: codecs, database: database}
}

// Codecs returns the instance's codecs.
func (s *Store) Codecs() *Registry { return s.codecs }

// Expand returns the value that packed stands for.
func (s *Store) Expand(packed string) (string, error) {
	h, err := s.load(packed)
	if err != nil {
		return "", err
	}
	return s.codecs.expand(h)
}

// expand returns the value of a header whose data is inline.
func (r *Registry) expand(h header) (string, error) {
	value := h.body
	if h.handler != "" {
		codec, err := r.codec(h.handler)
		if err != nil {
			return "", err
		}
		out := make([]byte, h.size)
		if err := codec.Decompress(out, bytesOf(h.body)); err != nil {
			return "", pgerr.New(pgerr.DataCorrupted, "compressed %s data is corrupt", h.handler).WithDetail("%v", err)
		}
		value = stringOf(out)
	}
	if len(value) != h.size || checksum(value) != h.checksum {
		return "", errDamaged("It does not match its checksum.")
	}
	return value, nil
}

// load takes a packed value apart, and brings its data inline.
func (s *Store) load(packed string) (header, error) {
	h, err := parseHeader(packed)
	if err != nil || h.place == placeInline {
		return h, err
	}
	p, table, err := s.locate(h)
	if err != nil {
		return h, err
	}
	reader := s.readers.get()
	defer s.readers.put(reader)
	h.place = placeInline
	h.body, err = reader.read(table, p)
	return h, err
}

func (s *Store) locate(h header) (pointer, *storage.Table, error) {
	p, err := parsePointer(h.body)
	if err != nil {
		return p, nil, err
	}
	table := s.database.Table(p.table)
	if table == nil {
		return p, nil, errDamaged("The table of its chunks does not exist.")
	}
	return p, table, nil
}

// chunkReader is what reading chunks would otherwise allocate for each value.
type chunkReader struct {
	snapshot storage.Snapshot
	column   [1]int
	chunks   []*types.Vector
	found    []int32
}

func (r *chunkReader) read(table *storage.Table, p pointer) (data string, err error) {
	if r.chunks == nil {
		r.snapshot, r.chunks = storage.AnyVersion(), types.NewVectors(1)
	}
	if r.found, err = table.Fetch(&r.snapshot, p.rows, r.column[:], r.chunks, r.found[:0], nil); err != nil {
		return "", err
	}
	if len(r.found) == len(p.rows) {
		data = strings.Join(types.Values[string](r.chunks[0]), "")
	}
	if len(data) != p.size {
		return "", errMissingChunks()
	}
	return data, nil
}

// Free deletes the chunks of a packed value that is InChunks. The transaction must have deleted or
// changed the row that held it, or never have stored it.
func (s *Store) Free(ctx context.Context, tx *storage.Tx, packed string) error {
	h, err := parseHeader(packed)
	if err != nil {
		return err
	}
	p, table, err := s.locate(h)
	snapshot := storage.AnyVersion()
	for rows := p.rows; err == nil && len(rows) > 0; {
		n := min(len(rows), types.BatchSize)
		_, _, err = table.Delete(ctx, tx, &snapshot, rows, types.All(n))
		rows = rows[n:]
	}
	return err
}
