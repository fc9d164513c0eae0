// Package event keeps what a write leaves to be done when its statement or its transaction ends.
//
// PostgreSQL has one list, ordered by row and then by trigger. Here each trigger has its own Run of
// rows, so that they can be handled many at a time, and the rows' serial numbers give that order.
//
// Invariants:
//   - The serial numbers of a run ascend. One write of one row has the same number in every run.
//   - A run owns its values: none points into a block, and only those of a trigger may be packed.
//   - Past work_mem, all but the last chunk of each run go to a temporary file.
//   - A deferred event stays until its transaction ends, since a rollback to a savepoint may make
//     it due again.
//
// This package is internal to pgcalf; its API may change.
package event
