// Package protocol has what both ends of a replication connection share: the commands, the messages
// that travel inside CopyData, and the connection as a command's handler sees it.
//
// Invariants:
//   - No input makes a parser panic, recurse or allocate more than a multiple of its size.
//   - A parsed message aliases its input.
//
// This package is internal to pgcalf; its API may change.
package protocol
