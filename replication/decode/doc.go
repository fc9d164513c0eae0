// Package decode turns the log into transactions, which it gives to an output plugin in the order of
// their commits. It reads nothing but the log, whose formats are in storage/logical.
//
// Invariants:
//   - A change that the plugin does not want is dropped before it is taken apart or buffered. Others
//     are buffered as the log has them, and become vectors only on their way to the plugin.
//   - Past the memory limit, the largest transaction is streamed or spilled. It is not streamed while it
//     ends in chunks or in tentative changes, nor before the position at which output starts.
//   - A transaction is sent if its commit record starts at or after that position, and then all of it lies
//     after the restart position: one is offered only when the transactions open there are confirmed.
//   - Damaged bytes give XX001, never a panic.
//
// This package is internal to pgcalf; its API may change.
package decode
