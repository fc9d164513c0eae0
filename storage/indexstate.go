package storage

import (
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/btree"
	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// Method is a kind of index. Methods are stored in the log and the manifest.
type Method uint8

// The methods.
const (
	BTree Method = iota
	Hash
)

func newIndex(i identity, tree *btree.Tree) *Index {
	x := &Index{tree: tree}
	x.init(i)
	return x
}

// CreateIndex makes an empty index, which a rollback removes.
func (tx *Tx) CreateIndex(method Method, p Persistence) (RelID, error) {
	if method != BTree {
		return 0, pgerr.Unsupported("a hash index")
	}
	return tx.create(p, func(i identity) stored { return newIndex(i, btree.New(i.home())) })
}

func (x *Index) blocks() cache.Blocks      { return x.tree.Blocks() }
func (x *Index) verify(report func(error)) { x.tree.Verify(report) }
func (x *Index) share(i identity) stored   { return newIndex(i, x.tree.Share(i.home())) }

func (x *Index) crashed() stored {
	if x.persistence == Unlogged {
		return newIndex(x.identity, btree.New(x.home()))
	}
	return x
}

func (x *Index) appendDefinition(dst []byte) []byte {
	return wire.Append(wire.Append(dst, indexKind), BTree)
}

func readIndex(r *wire.Reader, i identity) *Index {
	r.Int(int(BTree))
	return newIndex(i, btree.New(i.home()))
}

func (x *Index) appendContents(dst []byte) []byte { return x.tree.Append(dst) }

func (x *Index) restoreContents(r *cache.Manifest) {
	x.blocks().Release()
	x.tree = btree.Restore(x.home(), r)
}

func (x *Index) replay(kind recordKind, run []byte) error {
	switch kind {
	case recordIndexInsert:
		return x.tree.Load(run, nil)
	case recordIndexRemove:
		return x.tree.Remove(run, nil)
	}
	return wire.ErrMalformed
}
