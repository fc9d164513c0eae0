package storage

import (
	"context"

	"github.com/pgcalf/pgcalf/storage/btree"
	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/hash"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// Method is a kind of index. Methods are stored in the log and the manifest.
type Method uint8

// The methods.
const (
	BTree Method = iota
	Hash
)

// structure is a *btree.Tree or a *hash.Table.
type structure interface {
	Insert(key []byte, row RowID, usage *Usage) error
	Load(run []byte, usage *Usage) error
	Remove(run []byte, usage *Usage) error
	Bytes() int64
	Check(ctx context.Context) error

	Blocks() cache.Blocks
	Verify(report func(error))
	Append(dst []byte, written cache.Written) []byte
}

func newIndex(i identity, s structure) *Index {
	x := &Index{structure: s}
	x.init(i)
	return x
}

func emptyIndex(i identity, method Method) *Index {
	if method == Hash {
		return newIndex(i, hash.New(i.home()))
	}
	return newIndex(i, btree.New(i.home()))
}

// CreateIndex makes an empty index, which a rollback removes.
func (tx *Tx) CreateIndex(method Method, p Persistence) (RelID, error) {
	return tx.create(p, func(i identity) stored { return emptyIndex(i, method) })
}

func (x *Index) method() Method {
	if _, ok := x.structure.(*hash.Table); ok {
		return Hash
	}
	return BTree
}

func (x *Index) blocks() cache.Blocks      { return x.structure.Blocks() }
func (x *Index) verify(report func(error)) { x.structure.Verify(report) }

func (x *Index) share(i identity) stored {
	if table, ok := x.structure.(*hash.Table); ok {
		return newIndex(i, table.Share(i.home()))
	}
	return newIndex(i, x.structure.(*btree.Tree).Share(i.home()))
}

func (x *Index) crashed() stored {
	if x.persistence == Unlogged {
		return emptyIndex(x.in(x.database), x.method())
	}
	return x
}

func (x *Index) appendDefinition(dst []byte) []byte {
	return wire.Append(wire.Append(dst, indexKind), x.method())
}

func readIndex(r *wire.Reader, i identity) *Index { return emptyIndex(i, Method(r.Int(int(Hash)))) }

func (x *Index) appendContents(dst []byte, written cache.Written) []byte {
	return x.structure.Append(dst, written)
}

func (x *Index) restoreContents(r *cache.Manifest) {
	if x.blocks().Release(); x.method() == Hash {
		x.structure = hash.Restore(x.home(), r)
	} else {
		x.structure = btree.Restore(x.home(), r)
	}
}
