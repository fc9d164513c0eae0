// Package storage keeps tables and indexes under transactions, in memory and optionally in a
// directory. It knows widths and bytes, not SQL.
//
// # Versions
//
// A row is changed in place. Each slot has the position of the undo record of its newest change,
// and each record has the writer, the old values of the changed columns and the row's position
// before. A reader walks that chain until it meets a change that its snapshot sees.
//
//   - The newest undo record is the row's write lock. Writers that find it taken queue in the lock
//     manager, and only the head of the queue waits for the transaction.
//   - Explicit row locks are bitmaps kept with each block (rowlock.go). A Move copies them.
//   - An index entry is right for every version of its row: a change of an indexed value is a Move
//     to a new slot. Entries are not undone; vacuum removes those of dead rows.
//   - A vacuumed slot is not reused, nor its block AllVisible, for a snapshot that was open when
//     its entries were removed.
//   - Read, Fetch, BeginScan, SeekFor and every write report to package ssi on behalf of a
//     serializable transaction (serializable.go). Any other pays a test for nil.
//   - Commits become visible in log order, a synchronous one only once it is flushed.
//
// # Durability
//
// The log is logical (see record.go). Normal work, rollback and recovery change blocks through the
// same functions (apply.go), and each change is logged under its block's latch. No undo position
// is logged: replay extends the checkpoint's undo, and then rolls back unfinished transactions the
// ordinary way.
//
//   - Every change runs as an operation, inside the gate. No operation waits for a lock. It finds
//     its room in the cache and in the log first (space.go), so a full disk fails it whole.
//   - A checkpoint is one instant: it closes the gate, flushes the log, and shares every relation
//     and the undo of open transactions. It then writes the extents, flushes the log again, syncs
//     the extents, and last replaces the manifest (see manifest.go). Fork and a database's template
//     share blocks in the same way.
//   - Only a manifest gives an extent meaning, so evicting a block needs no sync and no log flush.
//   - A failed write of the log, any failed sync, or a panic inside an operation stops the engine:
//     every later call fails, and nothing is retried. Opening the directory again recovers.
//
// With Options.Recover replay goes on beside readers, until a promotion (recovery.go).
//
// A directory holds pgcalf.lock, pgcalf.manifest, pgcalf.data (package extent), pg_wal/ (package
// wal), pg_tblspc/ (package tablespace) and pgsql_tmp/. Without a directory nothing is encoded, evicted or logged.
//
// # Lock order
//
// The gate; a table's insertion mutex; a block's latch or an index's locks; the commit queue; and
// last the mutexes of the registries and of packages ssi, lock, txn, cache and wal. Only the holder of a
// table's insertion mutex takes two of its latches.
//
// This package is internal to pgcalf; its API may change.
package storage
