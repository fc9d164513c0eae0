// Package trigger fires triggers: it decides which, when and with what rows. Its caller writes the
// tables, and its Session runs the functions.
//
// Invariants:
//   - A Statement belongs to one statement at a time, with the actions of its foreign keys. What a trigger
//     function runs has another, so nothing here is entered twice.
//   - No trigger fires for a write outside Begin and End, so DDL fires none.
//   - AFTER triggers fire in the order of their events' serial numbers, and then of their names.
//     The events of constraints take their turns as if they were triggers named RI_ConstraintTrigger.
//   - A packed value is expanded only for a function that may read it. One in an event or a transition table is
//     from a row that the transaction has written, so its chunks stay until the transaction ends.
//
// This package is internal to pgcalf; its API may change.
package trigger
