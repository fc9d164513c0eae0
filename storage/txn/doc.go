// Package txn decides what a snapshot sees and how long undo is kept.
//
// A snapshot is two numbers, published at each commit or abort: the last visible commit,
// and the bound, which is the lowest undo position of any transaction that it does not see. Taking
// one costs the same however many transactions are open.
//
// Invariants:
//   - A change whose undo position is below a snapshot's bound is visible to it.
//   - Bounds never decrease, so the oldest pinned snapshot has the least: the horizon. Undo below
//     the horizon is dropped at once, and nobody may ask for it.
//   - An undo record never changes, and a sealed block of them is evicted like any other.
//   - Writers are listed in the order in which they began, and pins, in a fixed number of stripes, in
//     the order in which they were taken, so each minimum is the head of a list.
//
// This package is internal to pgcalf; its API may change.
package txn
