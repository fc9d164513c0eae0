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
	for readOwner(changes, r); r.Len() > 0; {
		next := change{oid: types.OID(r.Int(math.MaxUint32))}
		if row := r.Int64() - 1; row >= 0 {
			_, data, err := c.readRow(row)
			if err != nil {
				return nil, err
			}
			record, err := decodeRecord(data)
			if err != nil {
				return nil, err
			}
			next.entry = entry{object: record.object(), row: row, stored: true}
		}
		tx.changes = append(tx.changes, next)
	}
	return tx, r.Err()
}

// readRow returns a row that an open transaction has inserted or deleted.
func (c *Catalog) readRow(row storage.RowID) (oid types.OID, data string, err error) {
	snapshot, stored := storage.AnyVersion(), types.NewVectors(2)
	found, err := c.database.Table(storage.CatalogTable).Fetch(&snapshot, []storage.RowID{row}, []int{0, 1}, stored, nil, nil)
	if err == nil && len(found) != 1 {
		err = wire.ErrMalformed
	}
	if err != nil {
		return 0, "", err
	}
	return types.OID(stored[0].Get(0).Int), stored[1].Get(0).Str, nil
}
