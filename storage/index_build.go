package storage

import (
	"context"
	"iter"

	"github.com/pgcalf/pgcalf/internal/parallel"
	"github.com/pgcalf/pgcalf/storage/entries"
)

// Build fills an empty index with entries sorted by key and then row id; a key's memory may be
// reused after it is yielded. The caller holds a lock that keeps out other writers, and gives the
// rows seen by a snapshot taken after that lock and a NextCommand. Older versions are not
// needed, because Usable turns older snapshots away.
//
// With more than one goroutine, the entries are stored while the next are produced. Sorted must then
// leave the transaction alone.
func (x *Index) Build(tx *Tx, goroutines int, sorted iter.Seq2[[]byte, RowID]) error {
	x.built.Store(new(tx.Snapshot()))
	if goroutines < 2 {
		return encodeRuns(sorted, func(run *entries.Run) (*entries.Run, error) { return run, x.load(tx, run) })
	}
	const inFlight = 4
	full, spare := make(chan *entries.Run, inFlight+1), make(chan *entries.Run, inFlight+1)
	for range inFlight {
		spare <- new(entries.Run)
	}
	stages := []func() error{
		func() error {
			defer close(full)
			return encodeRuns(sorted, func(run *entries.Run) (*entries.Run, error) {
				full <- run
				return <-spare, nil
			})
		},
		func() error {
			defer close(spare)
			for run := range full {
				if err := x.load(tx, run); err != nil {
					return err
				}
				spare <- run
			}
			return nil
		},
	}
	// Neither stage may be skipped, since the other waits for it. Cancellation ends sorted.
	return parallel.For(context.Background(), len(stages), len(stages), func(_ *struct{}, i int) error { return stages[i]() })
}

// encodeRuns hands the entries to take, a run at a time. That returns the run to fill next, or nil
// to stop.
func encodeRuns(sorted iter.Seq2[[]byte, RowID], take func(*entries.Run) (*entries.Run, error)) (err error) {
	const runSize = 64 << 10
	run := new(entries.Run)
	for key, row := range sorted {
		if err := checkKey(key); err != nil {
			return err
		}
		if run.Add(key, row); len(run.Bytes()) >= runSize {
			if run, err = take(run); run == nil || err != nil {
				return err
			}
			run.Reset()
		}
	}
	_, err = take(run)
	return err
}

func (x *Index) load(tx *Tx, run *entries.Run) (err error) {
	defer x.repay(x.borrow(len(run.Bytes())))
	if err := x.enter(tx); err != nil {
		return err
	}
	defer x.engine.leave(&err)
	if err = x.structure.Load(run.Bytes(), &tx.usage.Blocks); err == nil {
		tx.logRun(recordIndexInsert, x, run)
	}
	return err
}
