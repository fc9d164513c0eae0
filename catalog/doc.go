// Package catalog holds the schema objects: schemas, relations, functions and access methods.
//
// Each object that DDL made is one row of a storage table, so that it commits, rolls back and
// recovers like any write. In memory the objects form a Snapshot, an immutable persistent map in
// which a change costs O(log n). The first snapshot of every instance is one shared set of built-ins.
//
// Invariants:
//   - Objects and snapshots never change, so readers take no lock and nothing is invalidated.
//     A statement reads the newest snapshot once it holds its locks.
//   - A Tx lays its changes over the newest root. Commit applies them to the root as the commit
//     becomes visible, before its locks go.
//   - A transaction locks each name that it creates or removes and each object that it changes, and
//     share-locks each object that it comes to depend on. So the changes of two open transactions
//     commute, and no object outlives what it refers to.
//   - Objects hold storage ids, never storage, so that instances can share them.
//   - An OID is never given out twice, across restarts too.
//
// This package is internal to pgcalf; its API may change.
package catalog
