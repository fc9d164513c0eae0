// Package subscriber runs subscriptions: it copies their tables, and then applies their changes.
//
// Each enabled subscription has a supervisor, which starts its workers and starts them again after a
// failure. A worker is a session: the leader, which follows the subscription's slot; one for each
// table that is being copied; and one for each transaction that is applied while still in progress.
// An instance with no subscription has no goroutine here.
//
// Invariants:
//   - A remote transaction is one local transaction, whose commit carries its origin's progress. A worker
//     starts from that progress, and tells the publisher a position only once it is on disk.
//   - A table's copy commits together with its state and with the position of a slot of its own, from
//     which its worker catches up. That worker then takes the subscription's turn, which the leader holds
//     through each transaction, passes whatever the leader may have passed, and commits how far it came.
//     The leader applies the table's changes from there.
//   - A table's origin is made before its slot and dropped after it, so no slot is forgotten.
//   - The leader waits for a parallel worker's commit before it reads on, which keeps the order of commits.
//     Each waits for the other only through the lock manager, which so finds their deadlocks; the leader
//     never waits to hand changes over, since those spill.
//
// This package is internal to pgcalf; its API may change.
package subscriber
