package toast

import (
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// LogChunks logs the chunks of a value that is InChunks, for decoding to find them as an old value's.
func (s *Store) LogChunks(tx *storage.Tx, description *storage.Description, packed string) error {
	h, err := parseHeader(packed)
	if err != nil {
		return err
	}
	p, table, err := s.locate(h)
	snapshot, chunk := storage.AnyVersion(), types.NewVectors(1)
	var found []int32
	for i := 0; err == nil && i < len(p.rows); i++ {
		if found, err = table.Fetch(&snapshot, p.rows[i:i+1], []int{0}, chunk, found[:0], nil); err != nil {
			break
		}
		if len(found) == 0 {
			return errMissingChunks()
		}
		err = tx.LogOldChunk(description, p.rows[i], chunk[0].Get(0).Str)
	}
	return err
}

// Assemble is Store.Expand with the chunks that appendChunk finds, by the ids of their rows.
func (r *Registry) Assemble(packed string, appendChunk func(dst []byte, row storage.RowID) ([]byte, error)) (string, error) {
	h, err := parseHeader(packed)
	if err != nil {
		return "", err
	}
	if h.place == placeChunks {
		p, err := parsePointer(h.body)
		data := make([]byte, 0, min(p.size, len(p.rows)*chunkSize))
		for i := 0; err == nil && i < len(p.rows); i++ {
			data, err = appendChunk(data, p.rows[i])
		}
		if err != nil {
			return "", err
		}
		if h.body = stringOf(data); len(data) != p.size {
			return "", errMissingChunks()
		}
	}
	return r.expand(h)
}

func errMissingChunks() error { return errDamaged("Some of its chunks are missing.") }
