// Package foreignkey checks foreign keys and takes their actions, for the events that writes queue.
//
// Invariants:
//   - A row that comes to be referred to is locked FOR KEY SHARE, so whoever deletes it or changes
//     its key waits for the referrer's transaction.
//   - That writer then looks for referrers in the newest snapshot, at every isolation level. Under
//     REPEATABLE READ it writes them in its own, which fails if they are newer than that.
//   - Events are handled many at a time, with the outcome of handling them singly in their order.
//     See maxRetries for the exception.
//   - An action only queues further events, so a cascade of any depth takes no stack.
//
// This package is internal to pgcalf; its API may change.
package foreignkey
