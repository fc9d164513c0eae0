package storage

import (
	"context"
	"errors"

	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/txn"
	"github.com/pgcalf/pgcalf/storage/vfs"
)

// WriteDirectory makes a new data directory, with its tablespaces in place, of what was committed at
// one instant. Progress is told how many of how many bytes, before compression, have been written.
// The caller has put IncompleteFile there, and removes it unless this fails.
func (e *Engine) WriteDirectory(ctx context.Context, disk vfs.FS, dir string, progress func(done, total int64)) (err error) {
	fork, err := e.Fork()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, fork.Close()) }()
	out, err := Open(Options{Dir: dir, FS: disk, Fsync: true, Logger: e.logger, exporting: true})
	if err != nil {
		return err
	}
	if err = out.adopt(ctx, fork, progress); err != nil {
		out.failure.Store(new(err)) // so that Close writes no checkpoint
		_ = out.Close()
		return err
	}
	return out.Close()
}

// adopt gives a new engine the contents of a fork that nobody uses.
func (e *Engine) adopt(ctx context.Context, fork *Engine, progress func(done, total int64)) error {
	for _, t := range fork.Database(SharedDatabase).tablespaces() {
		if err := e.createTablespaceFile(t.number, ""); err != nil {
			return diskError(err, "could not create a tablespace")
		}
	}
	for _, d := range e.databases.all() {
		e.databases.take(d.id).release()
	}
	e.txns = txn.NewManager(fork.txns.Undo.End(), e.cache, e.undoCodec)
	e.commits.lastID, e.disk.exact = fork.commits.lastID, false
	e.databases.lastID.Store(fork.databases.lastID.Load())
	var done, total int64
	for _, d := range fork.databases.all() {
		e.databases.add(d.id, d.share(e, d.id))
		total += d.Bytes()
	}
	for _, d := range e.databases.all() {
		for _, r := range d.relations.all() {
			blocks, movable := r.blocks().(cache.Movable)
			for number := 0; movable && number < blocks.Len(); number++ {
				if err := context.Cause(ctx); err != nil {
					return err
				}
				if err := moveBlock(blocks, number); err != nil {
					return err
				}
				progress(done+r.Bytes()/int64(blocks.Len())*int64(number), total)
			}
			done += r.Bytes()
		}
	}
	progress(total, total)
	return nil
}
