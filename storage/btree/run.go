package btree

import "github.com/pgcalf/pgcalf/storage/wire"

// Run is a list of entries in encoded form, which is short when they are sorted. The zero Run is
// empty.
type Run struct {
	data, key []byte
	row       int64
	count     int
}

// Add appends an entry.
func (r *Run) Add(key []byte, row int64) {
	shared := wire.SharedPrefix(r.key, key)
	r.data = wire.AppendSigned(wire.AppendBytes(wire.Append(r.data, shared), key[shared:]), row-r.row)
	r.key, r.row = append(r.key[:shared], key[shared:]...), row
	r.count++
}

// Len is the number of entries.
func (r *Run) Len() int { return r.count }

// Bytes returns the encoded entries.
func (r *Run) Bytes() []byte { return r.data }

// Reset empties the run.
func (r *Run) Reset() { *r = Run{data: r.data[:0], key: r.key[:0]} }

// readRun calls visit with each entry, until it fails.
func readRun(data []byte, visit func(p *probe) error) error {
	r := wire.NewReader(data)
	var key []byte
	var p probe
	for r.Len() > 0 {
		key = append(key[:r.Int(len(key))], r.Bytes()...)
		if p = newProbe(key, p.row+r.Signed()); !r.Check(len(key) <= MaxKeySize) {
			break
		}
		if err := visit(&p); err != nil {
			return err
		}
	}
	return r.Err()
}
