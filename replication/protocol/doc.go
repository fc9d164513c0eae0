// Package protocol is the replication protocol as a server sees it: the commands, the messages that
// travel inside CopyData, and the connection that a command's handler is given.
//
// Invariants:
//   - No input makes a parser panic, recurse or allocate more than a multiple of its size.
//
// This package is internal to pgcalf; its API may change.
package protocol
