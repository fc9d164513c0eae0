package catalog

import (
	"math"

	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/wire"
	"github.com/pgcalf/pgcalf/types"
)

// AppendChanges appends the changes of a transaction that is being prepared: each OID, and one more
// than the id of its new row, or zero. Unless its owner is SuperuserOID, a zero and that role come first.
func (tx *Tx) AppendChanges(dst []byte, owner types.OID) []byte {
	if owner != SuperuserOID {
		dst = wire.Append(append(dst, 0), owner)
	}
	for _, c := range tx.changes {
		if dst = wire.Append(dst, c.oid); c.object == nil {
			dst = append(dst, 0)
		} else {
			dst = wire.Append(dst, c.row+1)
		}
	}
	return dst
}

// PreparedBy returns the owner that AppendChanges wrote.
func PreparedBy(changes []byte) types.OID { return readOwner(changes, wire.NewReader(changes)) }

func readOwner(changes []byte, r *wire.Reader) types.OID {
	if len(changes) == 0 || changes[0] != 0 {
		return SuperuserOID
	}
	r.Int(0)
	return types.OID(r.Int(math.MaxUint32))
}

// Resume returns a transaction with the changes that AppendChanges wrote. Their rows are still there,
// since the storage transaction is open.
func (c *Catalog) Resume(changes []byte) (*Tx, error) {
	tx, r := c.NewTx(), wire.NewReader(changes)
	table, snapshot, stored := c.database.Table(storage.CatalogTable), storage.AnyVersion(), types.NewVectors(1)
	for readOwner(changes, r); r.Len() > 0; {
		next := change{oid: types.OID(r.Int(math.MaxUint32))}
		if row := r.Int64() - 1; row >= 0 {
			found, err := table.Fetch(&snapshot, []storage.RowID{row}, []int{1}, stored, nil, nil)
			if err != nil {
				return nil, err
			}
			if !r.Check(len(found) == 1) {
				break
			}
			record, err := decodeRecord(stored[0].Get(0).Str)
			if err != nil {
				return nil, err
			}
			next.entry = entry{object: record.object(), row: row, stored: true}
		}
		tx.changes = append(tx.changes, next)
	}
	return tx, r.Err()
}
