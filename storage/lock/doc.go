// Package lock makes transactions wait for each other: for locks in PostgreSQL's eight modes, and
// for another transaction's end.
//
// Invariants:
//   - Requests are granted in order of arrival, and a release wakes only those that it grants.
//     As in PostgreSQL, a request passes waiters that its owner already blocks.
//   - The three weak modes do not conflict with each other. While nobody holds or wants a strong
//     mode on its tag, a weak lock on a relation is only noted by its owner. A strong request
//     first closes that path and then moves such notes into the shared table.
//   - A session's locks and its transaction's have one Owner, so they never conflict with each other.
//   - A waiter looks for a deadlock once, after a timeout, so the last to join a cycle finds it.
//     One that exists only because of a queue's order is broken by reordering the queue; otherwise
//     the searcher gives up with 40P01.
//
// Lock order: a stripe's mutex, then the Manager's. Neither is held while waiting, nor while a
// Session logs or describes.
//
// This package is internal to pgcalf; its API may change.
package lock
