// Package ssi makes snapshot isolation serializable, by the method of Cahill, Röhm and Fekete with
// the refinements that PostgreSQL uses.
//
// A conflict R → W says that R read something without seeing W's write of it. Every cycle of
// dependencies has a pivot with two of them, In → Pivot → Out, where Out commits first of the three
// and, if In writes nothing, before In's snapshot. One transaction of each such structure fails.
//
// Invariants:
//   - A reader records what it will read before it looks, and a writer looks for readers after it has
//     written. So the writer finds the record, or the reader passes over the write and reports it.
//   - One clock orders starts, prepares and commits. A transaction prepares before it becomes visible
//     and commits afterwards, so whatever a snapshot sees prepared before its start, and whatever it
//     does not see commits after it.
//   - A structure is dangerous if Pivot.firstOut <= In.reach. Only open transactions are linked to each
//     other: a committed one lives on in those two numbers of its neighbours.
//   - A prepared transaction never fails. A doomed one never commits, whatever it rolls back.
//   - A committed transaction is kept while one that started before its commit is open. Past the
//     Limits, reads grow coarser and transactions are merged, which adds conflicts and loses none.
//
// Lock order: the Manager's mutex, then a Txn's. Neither is held while a block is read.
//
// This package is internal to pgcalf; its API may change.
package ssi
